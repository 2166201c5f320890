/** From a key to its character, in a quiet wall and beside a flood. */

import type { Bench } from "../bench.ts";
import { corpus, LINES } from "../corpus.ts";
import type { Row } from "../report.ts";
import { timesBestPeer, timesPeer } from "../targets.ts";

export async function measure(bench: Bench): Promise<Row[]> {
  const keys = bench.size(300, 20), flood = bench.file("endless", corpus(LINES.ASCII, 4));
  const quiet = await bench.race({}, async (rig, record) => {
    record("echo", ...await rig.echoTimes(keys));
  });
  const busy = await bench.race({ subjects: bench.multiplexers }, async (rig, record) => {
    rig.client.type(`while cat ${flood}; do :; done\r`);
    await rig.split();
    record("echo", ...await rig.echoTimes(keys));
  });

  return [
    {
      measure: "median, ms",
      figures: quiet.median("echo"),
      targets: [timesPeer(1.6, "tmux")],
    },
    {
      measure: "p99, ms",
      figures: quiet.percentile("echo", 99),
      targets: [timesPeer(2, "tmux")],
    },
    { measure: "beside a flood, median, ms", figures: busy.median("echo") },
    {
      measure: "beside a flood, p99, ms",
      figures: busy.percentile("echo", 99),
      targets: [timesBestPeer(1)],
    },
  ];
}
