/** A wall with one shell, and its server, that nobody is using. */

import type { Bench } from "../bench.ts";
import { cpuMsOf } from "../processes.ts";
import type { Row } from "../report.ts";
import { timesPeer } from "../targets.ts";

/** The runtime collects its garbage, and gives up its spare threads, for this long after starting. */
const CALMING_MS = 40_000;

export async function measure(bench: Bench): Promise<Row[]> {
  const ms = bench.size(12_000, 1000);
  const samples = await bench.race(
    { subjects: bench.multiplexers, rounds: 3 },
    async (rig, record) => {
      await rig.client.pause(bench.size(CALMING_MS, 0));
      const pids = rig.family.multiplexer(), before = cpuMsOf(pids);
      await rig.client.pause(ms);
      record("idle", (cpuMsOf(pids) - before) / ms * 100);
    },
  );
  return [{
    measure: "% of a core",
    figures: samples.median("idle"),
    targets: [timesPeer(0.2, "zellij")],
  }];
}
