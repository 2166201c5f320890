/** What saving costs, and how quickly sessions come back. */

import { cpSync } from "node:fs";
import { namesIn, removeQuietly } from "../../../system/paths.ts";
import type { Bench } from "../bench.ts";
import { corpus, LINES } from "../corpus.ts";
import type { Row } from "../report.ts";
import { HISTORY_LINES } from "../rig.ts";
import { timed } from "../samples.ts";
import { MUX, type Subject } from "../subjects.ts";
import { atMost, timesOwn, timesPeer } from "../targets.ts";

/** Bytes that the processes of `rig` have written to files. */
function bytesStored(pid: number): number {
  return Number(/^write_bytes: (\d+)/m.exec(Deno.readTextFileSync(`/proc/${pid}/io`))![1]);
}

export async function measure(bench: Bench): Promise<Row[]> {
  const flood = bench.file("flood", corpus(LINES.ASCII, bench.size(32, 1)));
  const off: Subject = {
    ...MUX,
    name: "saving off",
    files: () => ({ ".config/mux/config.toml": 'restore = "off"\n' }),
  };
  const on: Subject = {
    ...MUX,
    files: () => ({ ".config/mux/config.toml": 'restore = "history"\n' }),
  };
  const costs = await bench.race({ subjects: [on, off] }, async (rig, record) => {
    record("echo", ...await rig.echoTimes(bench.size(400, 20)));
    await rig.client.pause(4000);
    const { pid } = JSON.parse(await rig.mux("d", "status", "--json")), before = bytesStored(pid);
    record("flood", (await rig.run(`cat ${flood}`)).ms);
    await rig.client.pause(4000);
    const after = bytesStored(pid);
    record(
      "written",
      (after - before) / JSON.parse(await rig.mux("d", "status", "--json")).history_bytes,
    );
    await rig.client.pause(7000);
    record("idle", bytesStored(pid) - after);
  });
  const [many, restored] = [bench.size(200, 10), bench.size(50, 5)];
  const starts = await bench.race({ subjects: [on], rounds: 3 }, async (rig, record) => {
    const restart = async (measure: string): Promise<void> => {
      for (let i = 0; i < 5; i++) {
        await rig.mux("d", "stop", "--force");
        record(measure, await timed(() => rig.mux("d", "start")));
      }
    };
    await rig.run(`tail -n ${HISTORY_LINES} ${flood}`);
    await rig.detach();
    await rig.mux("d", "stop", "--force");
    const sets = `${rig.home}/.local/state/mux/sessions`,
      set = `${sets}/${namesIn(sets)[0]}`,
      model = `${rig.home}/model`;
    Deno.renameSync(`${set}/${namesIn(set)[0]}`, model);
    await rig.mux("d", "start");
    await restart("none");
    for (let i = 0; i < many; i++) cpSync(model, `${set}/s${i}@1`, { recursive: true });
    await restart("many");
    for (let i = restored; i < many; i++) removeQuietly(`${set}/s${i}@1`);
    record("restore", await timed(() => rig.mux("a", "restore", "--all", "--host", "local")));
  });
  const near = [timesPeer(1.05, off.name)],
    none = { measure: "daemon start, nothing saved, ms", figures: starts.median("none") };
  return [
    { measure: "a flood, ms", figures: costs.median("flood"), targets: near },
    { measure: "echo, ms", figures: costs.median("echo"), targets: near },
    {
      measure: "written for that flood, times the history",
      figures: costs.median("written"),
      targets: [atMost(3)],
    },
    { measure: "written while idle, bytes", figures: costs.median("idle"), targets: [atMost(0)] },
    none,
    {
      measure: `with ${many} full records, ms`,
      figures: starts.median("many"),
      targets: [timesOwn(1.2, "none", none.figures)],
    },
    {
      measure: `restoring ${restored} full sessions, ms`,
      figures: starts.median("restore"),
      targets: [atMost(2000)],
    },
  ];
}
