/** One server with many idle shells and real clients. zellij has a server for each, so it sits out. */

import type { Bench } from "../bench.ts";
import { type Client, SIZE } from "../client.ts";
import { PROMPT } from "../markers.ts";
import { cpuMsOf, megabytesOf } from "../processes.ts";
import type { Row } from "../report.ts";
import type { Rig } from "../rig.ts";
import { createSessions } from "../sessions.ts";
import { isMux, TMUX, ZELLIJ } from "../subjects.ts";
import { atMost, timesOwn } from "../targets.ts";

async function create(rig: Rig, names: string[], bench: Bench): Promise<void> {
  if (isMux(rig.subject)) return createSessions(rig, names);
  const lines = names.map((name) => `new-session -d -s ${name} -x ${SIZE.cols} -y ${SIZE.rows}\n`);
  const file = bench.file("sessions", lines.join(""));
  await rig.open([...TMUX.command.slice(0, 3), "source-file", file]).exited();
}

/** Each wall has a layout of its own, or all would show every pane. */
function join(rig: Rig, name: string): Client {
  return isMux(rig.subject)
    ? rig.open([...rig.subject.command, "-s", name], { XDG_STATE_HOME: `${rig.home}/${name}` })
    : rig.open([...TMUX.command.slice(0, -1), name]);
}

export async function measure(bench: Bench): Promise<Row[]> {
  const sessions = bench.size(200, 10), clients = bench.size(50, 3), keys = bench.size(150, 20);
  const names = Array.from({ length: sessions - 1 }, (_, i) => `s${i}`);
  const subjects = bench.multiplexers.filter((subject) => subject !== ZELLIJ);
  const samples = await bench.race({ subjects, rounds: 3 }, async (rig, record) => {
    const first = rig.client, all = [first];
    const server = rig.family.multiplexer().filter((pid) => pid !== first.pid);
    record("alone", ...await rig.echoTimes(keys));
    // Before the other clients come, since they take over a share of the server's code pages.
    const before = megabytesOf(server);
    await create(rig, names, bench);
    await first.pause(1000);
    record("memory", (megabytesOf(server) - before) / names.length);

    for (const name of names.slice(0, clients - 1)) {
      all.push(join(rig, name));
      await rig.client.expect(PROMPT);
    }
    for (const client of all) await client.pause(5);
    await first.pause(bench.size(15_000, 500));
    const idleMs = bench.size(6000, 1000);
    const groups = Object.entries({ server, clients: all.map(({ pid }) => pid) })
      .map(([name, pids]) => ({ name, pids, start: cpuMsOf(pids) }));
    await first.pause(idleMs);
    for (const { name, pids, start } of groups) {
      record(name, (cpuMsOf(pids) - start) / idleMs * 100);
    }
    rig.client = first;
    record("crowded", ...await rig.echoTimes(keys));
  });
  const alone = samples.median("alone");
  return [
    { measure: "echo with one session, ms", figures: alone },
    {
      measure: `echo with ${sessions} sessions and ${clients} clients, ms`,
      figures: samples.median("crowded"),
      targets: [timesOwn(2, "one session", alone)],
    },
    { measure: "each idle session, MB", figures: samples.median("memory"), targets: [atMost(1)] },
    {
      measure: "idle server, % of a core",
      figures: samples.median("server"),
      targets: [atMost(1)],
    },
    { measure: "all idle clients, % of a core", figures: samples.median("clients") },
  ];
}
