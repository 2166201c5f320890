/** A wall with one shell, and its server, that nobody is using. */

import type { Bench } from "../bench.ts";
import { cpuMsOf } from "../processes.ts";
import type { Row } from "../report.ts";
import { TMUX } from "../subjects.ts";
import { timesPeer } from "../targets.ts";

/** The runtime collects its garbage, and gives up its spare threads, for this long after starting. */
const CALMING_MS = 34_000;

export async function measure(bench: Bench): Promise<Row[]> {
  const ms = bench.size(12_000, 1000);
  const samples = await bench.race(
    { subjects: bench.multiplexers, rounds: 3 },
    async (rig, record) => {
      const busy = async (name: string, ms: number) => {
        const pids = rig.family.multiplexer(), before = cpuMsOf(pids);
        await rig.client.pause(ms);
        record(name, (cpuMsOf(pids) - before) / ms * 100);
      };
      await rig.client.pause(bench.size(1500, 0));
      await busy("early", bench.size(5000, 500));
      await rig.client.pause(bench.size(CALMING_MS, 0));
      await busy("idle", ms);
      if (rig.subject.command[0].endsWith("mux") && rig.subject !== TMUX) {
        const titles = "while sleep 0.1; do printf '\\033]2;%s\\007' $((i += 1)); done";
        await rig.mux("a", "new", "titles", "--", titles);
        await rig.client.pause(500);
        const wall = [rig.client.pid], before = cpuMsOf(wall);
        await rig.client.pause(ms / 4);
        record("titles", (cpuMsOf(wall) - before) / ms * 400);
      }
    },
  );
  return [
    {
      measure: "in the first seconds, % of a core",
      figures: samples.median("early"),
      targets: [timesPeer(0.5, "zellij")],
    },
    { measure: "later", figures: samples.median("idle") },
    {
      measure: "the wall, while a title off it changes ten times a second",
      figures: samples.median("titles"),
    },
  ];
}
