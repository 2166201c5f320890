/** Scrolling and searching a long history, and what that does to typing in the next pane. */

import type { Bench } from "../bench.ts";
import type { Client } from "../client.ts";
import { plainLines } from "../corpus.ts";
import type { Row } from "../report.ts";
import type { Rig } from "../rig.ts";
import { MUX, PREFIX } from "../subjects.ts";
import { atMost, unchangedFrom } from "../targets.ts";

/** More than a screen, so that what is this far from the top or from another needle is hidden. */
const APART = 100;
const CANCEL = "\x03", NEXT_PANE = `${PREFIX}n`, SEARCH = `${PREFIX}/`;

/** From the oldest line down, each step brings the next of `markers` into view. */
async function scrollTimes(client: Client, [first, ...markers]: string[]): Promise<number[]> {
  await client.press([`${PREFIX}[`, "g"]);
  for (let steps = 0; !await client.shows(first, 30); steps++) {
    if (steps > 2 * APART) throw new Error("scrolling shows no marked line");
    client.type("J");
  }
  const times = [];
  for (const marker of markers) {
    await client.pause(20);
    times.push(await client.time("J", marker));
  }
  client.type(CANCEL);
  return times;
}

/** Types a few keys in the other pane, straight after `keys` in this one. */
async function echoAfter(rig: Rig, keys: string): Promise<number[]> {
  rig.client.type(keys + NEXT_PANE);
  const times = await rig.echoTimes(4);
  await rig.client.pause(200);
  await rig.client.press([NEXT_PANE, CANCEL]);
  return times;
}

export async function measure(bench: Bench): Promise<Row[]> {
  const history = bench.size(100_000, 5000);
  const samples = await bench.race({ subjects: [MUX], history }, async (rig, record) => {
    const { client, markers } = rig, lines = plainLines(history);
    const steps = Array.from({ length: bench.size(150, 10) }, () => markers.next());
    const needles = Array.from({ length: bench.size(7, 2) }, () => markers.next());
    steps.forEach((marker, i) => lines[APART + i] = marker + lines[APART + i]);
    needles.forEach((marker, i) => lines[(4 + i) * APART] = `NEEDLE${i} ${marker}\n`);
    await rig.split();
    await rig.run(`cat ${bench.file("history", lines.join(""))}`);
    record("step", ...await scrollTimes(client, steps));
    for (const [i, marker] of needles.entries()) {
      // Each search is opened afresh, so its time includes preparing the text.
      await client.pause(100);
      record("search", await client.time(`${SEARCH}NEEDLE${i}`, marker));
      await client.press([CANCEL]);
      record("quiet", ...await echoAfter(rig, ""));
      record("busy", ...await echoAfter(rig, `${SEARCH}NEEDLE${i}`));
    }
  });
  const quiet = samples.median("quiet"), step = `a scroll step in ${history} lines`;
  return [
    { measure: `${step}, median, ms`, figures: samples.median("step"), targets: [atMost(16)] },
    { measure: `${step}, p99, ms`, figures: samples.percentile("step", 99), targets: [atMost(16)] },
    { measure: "a search of them, ms", figures: samples.median("search"), targets: [atMost(200)] },
    { measure: "echo in the next pane, no search, ms", figures: quiet },
    {
      measure: "echo in the next pane, during a search, ms",
      figures: samples.median("busy"),
      targets: [unchangedFrom("no search", quiet)],
    },
  ];
}
