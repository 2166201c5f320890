/** `cat` of a large file, until its end is on the screen. */

import type { Bench } from "../bench.ts";
import { corpus, LINES } from "../corpus.ts";
import type { Row } from "../report.ts";
import { timesBestPeer } from "../targets.ts";

export async function measure(bench: Bench): Promise<Row[]> {
  const megabytes = bench.size(32, 1);
  const files = Object.entries(LINES).map(([kind, line]) => ({
    kind,
    path: bench.file(kind, corpus(line, megabytes)),
  }));
  const samples = await bench.race({}, async (rig, record) => {
    for (const { kind, path } of files) record(kind, (await rig.run(`cat ${path}`)).ms / 1000);
  });
  return files.map(({ kind }) => ({
    measure: `${megabytes} MB of ${kind}, s`,
    figures: samples.median(kind),
    targets: [timesBestPeer(kind === "CJK" ? 0.45 : 0.35)],
  }));
}
