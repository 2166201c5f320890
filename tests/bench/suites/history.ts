/** How much the daemon grows when a session's history fills with plain text. */

import type { Bench } from "../bench.ts";
import { plainLines } from "../corpus.ts";
import { megabytesOf } from "../processes.ts";
import type { Row } from "../report.ts";
import type { Outcome } from "../samples.ts";
import { createSessions } from "../sessions.ts";
import { EXECUTABLE, MUX } from "../subjects.ts";
import { atMost, timesOwn } from "../targets.ts";

/** Several sessions are filled, so that their growth stands out from the heap's own. */
async function costOf(bench: Bench, history: number): Promise<Outcome> {
  const names = Array.from({ length: bench.size(10, 3) }, (_, i) => `s${i}`);
  const path = bench.file("history", plainLines(history).join(""));
  const samples = await bench.race({ subjects: [MUX], history, rounds: 3 }, async (rig, record) => {
    const daemon = rig.family.multiplexer().filter((pid) => pid !== rig.client.pid);
    await createSessions(rig, names);
    // The first fill also pays for compiling the emulator.
    await rig.run(`cat ${path}`);
    const before = megabytesOf(daemon);
    const fills = names.map((name) =>
      `'${EXECUTABLE}' a send ${name} 'cat ${path}; echo FULL$?' --key Enter\n` +
      `'${EXECUTABLE}' a wait ${name} --text FULL0\n`
    );
    await rig.run(`sh -e ${bench.file("fill", fills.join(""))}`);
    record("cost", (megabytesOf(daemon) - before) / names.length);
  });
  return samples.median("cost");
}

export async function measure(bench: Bench): Promise<Row[]> {
  const lines = bench.size(10_000, 1000);
  const short = await costOf(bench, lines), long = await costOf(bench, 10 * lines);
  return [{
    measure: `${lines} lines of 80 characters, MB`,
    figures: short,
    targets: [atMost(4)],
  }, {
    measure: `${10 * lines} lines, MB`,
    figures: long,
    targets: [timesOwn(10, `${lines} lines`, short)],
  }];
}
