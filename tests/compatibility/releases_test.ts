/** Each release's own executable, built from its commit, beside this one. */

import { deepStrictEqual as same, match, ok, strictEqual as equal } from "node:assert";
import { Attachment } from "../../wire/attachment.ts";
import { buildCommit, hasCommit } from "../support/builds.ts";
import { Desk } from "../support/desk.ts";
import { arranged, shows } from "../support/panes.ts";
import { answers, PREFIX } from "../support/remote.ts";

const RELEASES = { "0.1.0": "33e6312" };

for (const [version, commit] of Object.entries(RELEASES)) {
  // Without the history these cannot exist, and the recorded fixtures are all there is.
  if (!hasCommit(commit)) continue;

  const withRelease = async () => {
    const program = await buildCommit(commit), desk = new Desk();
    const old = async (...args: string[]) => {
      const { code, stdout, stderr } = await desk.run(args, { program });
      equal(code, 0, stderr);
      return stdout;
    };
    return { desk, program, old };
  };

  Deno.test(`this wall and its scripts work with a daemon of ${version}, and go on through its upgrade`, async () => {
    const { desk, old } = await withRelease();
    await using _ = desk;
    await old("a", "new", "a");
    await old("a", "run", "a", "--", "seq 500; kept=yes");
    const wall = await desk.wall(["a"]), pid = await desk.daemonPid();
    wall.type(`${PREFIX}c`);
    await arranged(wall, "*0 150x29");
    await answers(wall);
    wall.resize({ cols: 100, rows: 21 });
    await desk.sized("0", "100x19");
    equal((await desk.session("a")).cols, 150);
    wall.type(`${PREFIX}<`);
    await desk.sized("a", "100x19");
    desk.write(
      `${desk.home}/mux.layout`,
      "mux-layout 2\ntab p\n pane local#made\n  run echo ran-$((1+1))\n",
    );
    await desk.mux("up");
    await desk.mux("a", "wait", "made", "--text", "ran-2");

    await desk.mux("d", "upgrade");
    wall.type("echo kept-$kept\r");
    await wall.waitFor("kept-yes");
    match(await desk.mux("a", "capture", "a", "--scrollback"), /^1\n2\n[^]*^500$/m);
    equal(await desk.daemonPid(), pid);
    wall.type("sleep 77\r");
    await shows(wall, "a", "#a sleep 77");
  });

  Deno.test(`a wall and scripts of ${version} work with this daemon, and stay attached as theirs upgrades to it`, async () => {
    const { desk, program, old } = await withRelease();
    await using _ = desk;
    const wall = desk.open(["-s", "a"], { program });
    await wall.waitFor("[live]");
    await desk.mux("d", "upgrade");
    await answers(wall);
    wall.type(`${PREFIX}|`);
    await wall.waitFor(/\[live\].*\[live\]/);
    equal(await old("a", "run", "0", "--", "seq 3"), "1\n2\n3\n");
    await desk.mux("a", "rename", "0", "named");
    await wall.waitFor("#named [live]");
    wall.type(`${PREFIX}/^2`);
    await wall.waitFor("1/1");
    match(await old("a", "search", "^3$"), /named/);
  });

  Deno.test(`a daemon of ${version} upgrades with full histories of mixed widths, and loses none`, async () => {
    const { desk, old } = await withRelease();
    await using _ = desk;
    const names = ["a", "b", "c"];
    const captures = () =>
      Promise.all(names.map((name) => desk.mux("a", "capture", name, "--scrollback", "--ansi")));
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
    const connection = await desk.connect();
    await new Attachment(connection, { name: "b", output: "none", size: { cols: 57, rows: 9 } })
      .ready;
    connection.close();
    const before = await captures();
    await desk.mux("d", "upgrade");
    same(await captures(), before);
    ok(before[0].split("\n").length > 20_000);
  });

  Deno.test(`${version} leaves a layout with tabs alone`, async () => {
    const { desk, program } = await withRelease();
    await using _ = desk;
    await desk.mux("w", "new-tab", "api");
    const saved = desk.layout(), wall = desk.open(["-s", "b"], { program });
    await wall.waitFor(/\[live\][^]*layout ignored/);
    wall.type(`${PREFIX}|${PREFIX}d`);
    await wall.exited();
    equal(desk.layout(), saved);
  });
}
