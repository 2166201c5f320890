/** Each release's own executable, built from its commit, beside this one. */

import { deepStrictEqual as same, equal, match, ok } from "node:assert";
import { buildCommit, hasCommit } from "../support/builds.ts";
import { Desk } from "../support/desk.ts";
import { Laptop, until } from "../support/laptop.ts";
import { becomes } from "../support/panes.ts";
import { copyProgram } from "../support/programs.ts";
import { PREFIX, saveWall, untilLive } from "../support/remote.ts";
import { Sshd } from "../support/sshd.ts";

const RELEASES = { "0.1.0": "33e6312", "0.2.0": "b662e41" };

for (const [version, commit] of Object.entries(RELEASES)) {
  const ignore = !hasCommit(commit);
  const test = (name: string, fn: (program: string) => Promise<void>) =>
    Deno.test({
      name: name + (ignore ? ` (needs commit ${commit} in the git history)` : ""),
      ignore,
      fn: async () => fn(await buildCommit(commit)),
    });

  const runner = (box: Laptop, program: string) => async (...args: string[]) => {
    const { code, stdout, stderr } = await box.run(args, { program });
    equal(code, 0, stderr);
    return stdout;
  };

  test(`a script upgrades a daemon of ${version} in place, and its wall opens whole`, async (program) => {
    await using desk = new Desk();
    const old = runner(desk, program), before = desk.open(["-s", "a"], { program });
    await before.waitFor("#a");
    await old("a", "run", "a", "--", "seq 500; kept=yes");
    before.type(`${PREFIX}|`);
    await until(() => desk.saved().length === 2, "the split");
    await old("a", "wait", "0", "--idle", "50");
    before.type(`${PREFIX}d`);
    await before.exited();
    await old("a", "rename", "a", "renamed");
    const pid = await desk.daemonPid();

    match(await desk.mux("a", "list"), /renamed/);
    equal(await desk.daemonPid(), pid);
    const wall = desk.open([]);
    await untilLive(wall, 2);
    wall.type(`${PREFIX}1echo kept-$kept; mux w rename own\r`);
    await wall.waitFor("kept-yes");
    await becomes(() => desk.saved(), ["own", "0"]);
    match(await desk.mux("a", "capture", "own", "--scrollback"), /^1\n2\n[^]*^500$/m);
  });

  test(`a client of ${version} is told to start the new mux, and can still look at the daemon and stop it`, async (program) => {
    await using desk = new Desk();
    const old = runner(desk, program), wall = desk.open(["-s", "a"], { program });
    await wall.waitFor(/\ba\b/);
    await old("a", "wait", "a", "--idle", "50");
    await desk.mux("a", "new", "b");
    await wall.waitFor("start the new `mux`");
    const { code, stderr } = await desk.run(["a", "send", "a", "x"], { program });
    same([code, /start the new `mux`/.test(stderr)], [1, true]);
    match(await old("d", "status"), /2 session/);
    await old("d", "stop", "--force");
  });

  test(`a daemon of ${version} upgrades with full histories of mixed widths, and loses none`, async (program) => {
    await using desk = new Desk();
    const old = runner(desk, program), names = ["a", "b", "c"];
    const captures = (mux: typeof old) =>
      Promise.all(names.map((name) => mux("a", "capture", name, "--scrollback", "--ansi")));
    for (const name of names) {
      await old("a", "new", name);
      await old(
        "a",
        "run",
        name,
        "--",
        String.raw`printf '\033[3%sm漢é\033[m %099d\n' $(seq 24000)`,
      );
    }
    const wall = desk.open(["-s", "b"], { program, size: { cols: 57, rows: 11 } });
    await wall.waitFor("24000");
    await wall.close();
    await old("a", "wait", "b", "--idle", "50");
    const before = await captures(old);
    same(await captures((...args) => desk.mux(...args)), before);
    ok(before[0].split("\n").length > 20_000);
  });

  test(`a host that has ${version} says so, a poll leaves it, and one key upgrades it with its sessions alive`, async (program) => {
    await using far = await Sshd.start({ mux: false, login: 'PATH="$PATH:$HOME/old"' });
    await using box = new Laptop(far.clientConfig());
    Deno.mkdirSync(`${far.home}/old`);
    copyProgram(program, `${far.home}/old/mux`);
    const old = runner(box, program);
    await old("a", "new", "job", "--host", "box");
    await old("a", "run", "job", "--host", "box", "--", "kept=yes");
    saveWall(box, ["box#job"]);
    match((await box.run(["a", "capture", "box#job"])).stderr, /older mux.*`mux install box`/);
    const wall = box.open([]);
    await wall.waitFor(/box has an older mux[^]*Enter upgrades it/);
    match(await old("d", "status", "--sock", far.socket), RegExp(version));
    wall.type("\r");
    await untilLive(wall, 1);
    wall.type("echo kept-$kept\r");
    await wall.waitFor("kept-yes");
  });

  test(`${version} leaves this version's layout alone`, async (program) => {
    await using desk = new Desk();
    await desk.mux("w", "new-tab", "api");
    await desk.mux("d", "stop", "--force");
    const saved = desk.layout(), wall = desk.open(["-s", "b"], { program });
    await wall.waitFor(/#b[^]*layout ignored/);
    wall.type(`${PREFIX}|${PREFIX}d`);
    await wall.exited();
    equal(desk.layout(), saved);
  });
}
