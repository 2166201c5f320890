/** The server and its client together. */

import type { Bench } from "../bench.ts";
import { corpus, LINES } from "../corpus.ts";
import { megabytesOf } from "../processes.ts";
import type { Row } from "../report.ts";
import { timesPeer } from "../targets.ts";

export async function measure(bench: Bench): Promise<Row[]> {
  const megabytes = bench.size(32, 1), kinds = Object.entries(LINES);
  const paths = kinds.map(([kind, line]) =>
    bench.file(kind, corpus(line, megabytes / kinds.length))
  );
  const samples = await bench.race({ subjects: bench.multiplexers }, async (rig, record) => {
    await rig.client.pause(bench.size(1500, 0));
    record("idle", megabytesOf(rig.family.multiplexer()));
    await rig.run(`cat ${paths.join(" ")}`);
    await rig.client.pause(300);
    record("after", megabytesOf(rig.family.multiplexer()));
  });
  const target = timesPeer(0.8, "zellij");
  return [{
    measure: "idle, MB of PSS",
    figures: samples.median("idle"),
    targets: [target],
  }, {
    measure: `after ${megabytes} MB of mixed floods, MB of PSS`,
    figures: samples.median("after"),
    targets: [target],
  }];
}
