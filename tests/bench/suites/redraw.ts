/** What full-screen programs send, played as fast as it is taken, in one of two panes. */

import type { Bench } from "../bench.ts";
import { anyColour, type Dice, plainLine, seededDice } from "../corpus.ts";
import type { Row } from "../report.ts";
import { timesBestPeer } from "../targets.ts";

/** Fits half of the terminal, inside any subject's borders. */
const COLS = 96, ROWS = 44;

function colouredLine(dice: Dice): string {
  return [0, 1, 2].map(() => anyColour(dice) + plainLine(dice, COLS / 3)).join("");
}

function redraws(dice: Dice, count: number): string {
  const row = (_: unknown, y: number): string => `\x1b[${y + 1}H${colouredLine(dice)}`;
  return Array.from({ length: count }, () => Array.from({ length: ROWS }, row).join("")).join("");
}

/** As a pager does between its header and its footer: a while forwards, then back. */
function regionScrolls(dice: Dice, count: number): string {
  const step = (_: unknown, i: number): string =>
    (i % 300 < 200 ? `\x1b[${ROWS - 2}H\n` : "\x1b[3H\x1bM") + colouredLine(dice);
  return `\x1b[3;${ROWS - 2}r${Array.from({ length: count }, step).join("")}\x1b[r`;
}

export async function measure(bench: Bench): Promise<Row[]> {
  const frames = bench.size(1000, 50), scrolls = bench.size(30_000, 1000), dice = seededDice();
  const plays = [
    [`${frames} full redraws`, redraws(dice, frames)],
    [`${scrolls} scrolls in a region`, regionScrolls(dice, scrolls)],
  ].map(([name, text], i) => ({
    name,
    // It stays on the alternate screen, or a subject could skip the last frame too.
    path: bench.file(`play${i}`, `\x1b[?1049h\x1b[2J${text}\x1b[m\x1b[${ROWS}H`),
  }));
  const samples = await bench.race({}, async (rig, record) => {
    await rig.split();
    for (const { name, path } of plays) {
      const { ms, bytes } = await rig.run(`cat ${path}`);
      record(`${name}, ms`, ms);
      record(`${name}, kB to the terminal`, bytes / 1000);
    }
  });
  return plays.flatMap(({ name }) => [`${name}, ms`, `${name}, kB to the terminal`])
    .map((measure) => ({ measure, figures: samples.median(measure), targets: [timesBestPeer(1)] }));
}
