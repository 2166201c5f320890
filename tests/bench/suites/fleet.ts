/** Sessions in worktrees, a full inbox, and a branch's figures in a large repository. */

import { PREFIX } from "../../support/remote.ts";
import type { Bench } from "../bench.ts";
import { cpuMsOf } from "../processes.ts";
import type { Row } from "../report.ts";
import { createSessions } from "../sessions.ts";
import { MUX } from "../subjects.ts";
import { atMost, timesOwn } from "../targets.ts";

const GIT = "git -c user.name=b -c user.email=b@example.test -c gc.auto=0";

export async function measure(bench: Bench): Promise<Row[]> {
  const trees = bench.size(50, 2), outcomes = bench.size(200, 3), files = bench.size(100_000, 100);
  const named = (start: string, length: number) => Array.from({ length }, (_, i) => `${start}${i}`);
  const samples = await bench.race({ subjects: [MUX], rounds: 1 }, async (rig, record) => {
    const { client, home, family } = rig, keys = bench.size(100, 10);
    const sh = async (line: string) => {
      const { success } = await new Deno.Command("sh", { args: ["-ec", line], cwd: home }).output();
      if (!success) throw new Error(`${line} failed`);
    };
    const idle = async (name: string) => {
      await client.pause(bench.size(5000, 200));
      const pids = family.multiplexer(), start = cpuMsOf(pids), ms = bench.size(5000, 200);
      await client.pause(ms);
      record(`${name} cpu`, (cpuMsOf(pids) - start) / ms * 100);
      record(`${name} processes`, family.multiplexer().length);
    };
    await idle("one");
    await sh(`git init -q app; cd app; ${GIT} commit -q --allow-empty -m a
      for name in ${named("w", trees).join(" ")}; do git worktree add -q ../$name; done`);
    await createSessions(rig, named("w", trees), (name) => ({ cwd: `${home}/${name}` }));
    await idle("many");

    await sh(
      `git init -q big; cd big; seq ${files} | xargs touch; git add .; ${GIT} commit -qm a; sync`,
    );
    await createSessions(rig, ["big"], () => ({ cwd: `${home}/big` }));
    record("echo", ...await rig.echoTimes(keys));
    for (let i = 0; i < 5; i++) {
      for (const state of ["working", "done"]) await rig.mux("a", "mark", "big", "--state", state);
      record("echo in git", ...await rig.echoTimes(keys / 5));
    }

    await createSessions(rig, named("f", outcomes), () => ({ command: ["false"] }));
    await client.pause(2000);
    for (let i = 0; i < 6; i++) {
      client.type(PREFIX);
      await client.pause(30);
      record(i === 0 ? "first inbox" : "inbox", await client.time("i", "Inbox"));
      client.type("\x03");
      await client.pause(300);
    }
  });
  const echo = samples.median("echo");
  return [
    ...[["cpu", "% of a core"], ["processes", "mux's processes"]].flatMap(([name, unit]) => [
      { measure: `idle with one session, ${unit}`, figures: samples.median(`one ${name}`) },
      { measure: `with ${trees} more in worktrees`, figures: samples.median(`many ${name}`) },
    ]),
    { measure: "echo, ms", figures: echo },
    {
      measure: `echo while the changes of ${files} files are counted, ms`,
      figures: samples.median("echo in git"),
      targets: [timesOwn(1.25, "at rest", echo)],
    },
    ...["first inbox", "inbox"].map((name) => ({
      measure: `${name} with ${outcomes} outcomes, ms`,
      figures: samples.median(name),
      targets: [atMost(100)],
    })),
  ];
}
