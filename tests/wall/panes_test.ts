import {
  deepStrictEqual as same,
  doesNotMatch,
  match,
  ok,
  strictEqual as equal,
} from "node:assert";
import { Desk } from "../support/desk.ts";
import { until } from "../support/laptop.ts";
import { arranged, becomes, focusedOn, paneOf, panesOf, shows } from "../support/panes.ts";
import { testWith } from "../support/programs.ts";
import { answers, PREFIX, stateFile, untilLive } from "../support/remote.ts";

testWith(["vim", "htop"], "vim, htop and a build on two daemons outlive the terminal", async () => {
  await using box = new Desk();
  const first = box.open([]);
  await first.waitFor(/Ctrl-\\ \+ +\| split +c tab +d leave/);
  // Without -N, vim takes a report from the terminal for Escape, and leaves insert mode.
  first.type("vim -N -u NONE notes\r");
  await shows(first, "0", /"notes" \[New/);
  first.type(`inot saved yet${PREFIX}|`);
  await untilLive(first, 2);
  first.type("htop\r");
  await shows(first, "1", "Tasks:");
  first.type(`${PREFIX}d`);
  equal(await first.exited(), 0);

  const second = box.open(["--sock", box.otherSocket, "-s", "build"]);
  await shows(second, "build", "[zoom]");
  second.type(
    `${PREFIX}zecho step $((1)); until [ -e go ]; do sleep .1; done; seq 2 3; : > built\r`,
  );
  await shows(second, "build", "step 1");
  await shows(second, "0", /#0 vim[^]*not saved yet(\n~){27}\n-- INSERT --/);
  await shows(second, "1", "#1 htop");
  const before = panesOf(second), sessions = await box.list();
  await second.close();
  box.write(`${box.home}/go`, "");
  await until(() => Deno.stat(`${box.home}/built`).then(Boolean, () => false), "the build to end");

  const third = box.open([]);
  await shows(third, "build", /other\.sock#build[^]*step 1\n2\n3\n/);
  await shows(third, "1", "Tasks:");
  await becomes(() => paneOf(third, "0"), before[0]);
  const places = (panes: typeof before) => panes.map((pane) => ({ ...pane, text: "", rail: "" }));
  same(places(panesOf(third)), places(before));
  same((await box.list()).map(({ pid }) => pid), sessions.map(({ pid }) => pid));
  third.type(`${PREFIX}1, but now\x1b:wq\r`);
  await becomes(
    () => Deno.readTextFile(`${box.home}/notes`).catch(() => ""),
    "not saved yet, but now\n",
  );
  equal(stateFile(box, "hosts"), `${box.local}\n${box.other}\n`);
});

Deno.test("splits halve the focused pane, size their sessions and are saved", async () => {
  await using box = new Desk();
  const wall = box.open([]);
  await arranged(wall, "*0 150x29");
  wall.type(`${PREFIX}|${PREFIX}-`);
  await arranged(wall, "0 75x29", "1 74x14", "*2 74x14");
  wall.type("stty size\r");
  await shows(wall, "2", "14 74");
  await box.sized("0", "75x29");
  await box.sized("1", "74x14");
  equal(
    box.shape(),
    "mux-layout 3\ntab main\n  beside\n    pane local#0\n    stacked\n      pane local#1\n      pane local#2\n  focus 2\n",
  );
  wall.resize({ cols: 101, rows: 21 });
  await arranged(wall, "0 50x19", "1 50x9", "*2 50x9");
  await box.sized("0", "50x19");
});

Deno.test("every focus key moves the focus, and typing follows it", async () => {
  await using box = new Desk();
  const wall = await box.wall(["a", "b"]);
  wall.type(`${PREFIX}2${PREFIX}-`);
  await focusedOn(wall, "0");
  // deno-fmt-ignore
  const moves = [
    ["h", "a"], ["l", "0"], ["k", "b"], ["j", "0"], ["\x1b[D", "a"], ["\x1b[C", "0"], ["\x1bOA", "b"],
    ["\x1b[B", "0"], ["n", "a"], ["p", "0"], ["p", "b"], ["1", "a"], ["h", "a"], ["9", "a"], ["3", "0"],
  ];
  for (const [step, [key, session]] of moves.entries()) {
    wall.type(`${PREFIX}${key}echo step$((${step})).\r`);
    await shows(wall, session, `step${step}.`);
    await focusedOn(wall, session);
  }
});

Deno.test("the prefix twice sends itself, and an unbound chord only says so", async () => {
  await using box = new Desk();
  const probe = await box.probe("a");
  const wall = await box.wall(["a"]);
  wall.type(`x${PREFIX}${PREFIX}y${PREFIX}~z`);
  await probe.receives(`x${PREFIX}yz`);
  await wall.waitFor("[~ is not bound - Ctrl-\\ ? lists the keys]");
  const shownAt = performance.now();
  await until(() => (wall.type("."), !wall.text().includes("not bound")), "typing to clear it");
  ok(performance.now() - shownAt < 5000, "it only timed out");
});

Deno.test("resize keys repeat without the prefix, and panes swap and even out", async () => {
  await using box = new Desk();
  const wall = await box.wall(["a", "b"]);
  wall.type(`${PREFIX}LLL`);
  await arranged(wall, "*a 81x29", "b 68x29");
  wall.type(`${PREFIX}H${PREFIX}-${PREFIX}JJJ${PREFIX}K`);
  await arranged(wall, "a 79x12", "*0 79x16", "b 70x29");
  await box.sized("b", "70x29");
  wall.type(`${PREFIX}}`);
  await arranged(wall, "a 79x12", "b 79x16", "*0 70x29");
  wall.type(`${PREFIX}{${PREFIX}{${PREFIX}d`);
  await wall.exited();
  const again = box.open([]);
  await arranged(again, "*0 79x12", "a 79x16", "b 70x29");
  again.type(`${PREFIX}=`);
  await arranged(again, "*0 75x14", "a 75x14", "b 74x29");
  again.type(`${PREFIX}${"L".repeat(60)}`);
  await box.sized("b", "2x29");
});

Deno.test("zoom covers the other panes, lists them, and leaves their sizes alone", async () => {
  await using box = new Desk();
  const wall = await box.wall(["a", "b"]), saved = box.layout();
  await answers(wall, 2);
  const hidden = paneOf(wall, "b")!.text.trim();
  wall.type(`${PREFIX}1${PREFIX}z`);
  await box.sized("a", "150x29");
  await wall.waitFor(/#a \[zoom\][^]*\n 1 main │ 2 local#b /);
  doesNotMatch(wall.text(), /sum/);
  await box.sized("b", "74x29");
  wall.type(`${PREFIX}z`);
  await arranged(wall, "*a 75x29", "b 74x29");
  await shows(wall, "b", hidden);
  equal(box.layout(), saved);
});

Deno.test("an entry is zoomed to if the file has it, and else added beside the focus", async () => {
  await using box = new Desk();
  await (await box.wall(["a", "b"])).close();
  await box.create("unlisted");
  const added = box.open(["-s", "fresh"]);
  await shows(added, "fresh", "[zoom]");
  await added.close();
  const known = box.open(["--sock", "mux.sock", "-s", "b"]);
  await shows(known, "b", "[zoom]");
  await becomes(() => box.saved(), ["a", "fresh", "b"]);
});

Deno.test("entries and the picker share the row out, and never squeeze a covered pane", async () => {
  await using box = new Desk();
  await box.create("a", ["sh", "-c", "trap 'stty size >> sizes' WINCH; while :; do read x; done"]);
  await (await box.wall(["a", "b"])).close();
  const wall = box.open(["-s", "c"]);
  await shows(wall, "c", "[zoom]");
  wall.type(`${PREFIX}1${PREFIX}z`);
  await arranged(wall, "*a 49x29", "c 50x29", "b 49x29");
  await box.sized("a", "49x29");
  wall.type(`${PREFIX}sc`);
  await shows(wall, "0", "[zoom]");
  wall.type(`${PREFIX}z`);
  await arranged(wall, "a 37x29", "*0 37x29", "c 36x29", "b 37x29");
  await becomes(() => Deno.readTextFileSync(`${box.home}/sizes`).endsWith("29 37\n"), true);
  doesNotMatch(Deno.readTextFileSync(`${box.home}/sizes`), / 2\d\n/);
  wall.resize({ cols: 51, rows: 30 });
  await wall.waitFor(/1 loc…#a .* 2 loc…#0 .* 3 loc…#c .* 4 loc…#b /);
});

Deno.test("a pane leaves with its shell, and the last one leaves an empty wall", async () => {
  await using box = new Desk();
  const wall = await box.wall(["a", "b", "c"]);
  wall.type(`${PREFIX}3${PREFIX}x`);
  await shows(wall, "b", "[pane removed - the session is still on its daemon]");
  wall.type("exit 3\r");
  await arranged(wall, "*a 150x29");
  await becomes(() => box.saved(), ["a"]);
  wall.type("\x04");
  await wall.waitFor("1 session");
  wall.type("\x1b");
  await wall.waitFor((text) => text.includes("The wall is empty.") && !text.includes("1 session"));
  wall.type(`${PREFIX}d`);
  equal(await wall.exited(), 0);
  same([box.saved(), await box.names()], [[], ["c"]]);
});

Deno.test("a split opens on the focused pane's daemon, in its working directory", async () => {
  await using box = new Desk();
  Deno.mkdirSync(`${box.home}/it's é`);
  const wall = box.open(["--sock", box.otherSocket]);
  await untilLive(wall, 1);
  wall.type("cd it*\r");
  await answers(wall);
  wall.type(`${PREFIX}|pwd\r`);
  await shows(wall, "1", `${box.home}/it's é\n`);
  await becomes(() => /\$$/.test(paneOf(wall, "1")!.text.trim()), true);
  wall.type('rmdir "$PWD"\r');
  await answers(wall);
  wall.type(`${PREFIX}-pwd\r`);
  await shows(wall, "2", `${box.home}\n`);
  same(await box.names(box.otherSocket), ["0", "1", "2"]);
});

Deno.test("a session is a login shell with its creator's folder and variables", async () => {
  await using box = new Desk();
  await box.mux("d", "start");
  const env = { MINE: "kept", TMUX: "x", TMUX_PANE: "%1", ZELLIJ: "0", TERM: "xterm-kitty" };
  Deno.mkdirSync(`${box.home}/work`);
  const wall = box.open(["-s", "main"], { env, cwd: `${box.home}/work` });
  await untilLive(wall, 1);
  wall.type('env > seen; echo "<$0>"\r');
  await wall.waitFor("<-sh>");
  const seen = Deno.readTextFileSync(`${box.home}/work/seen`);
  for (
    const line of ["MINE=kept", "MUX_SESSION=main", `MUX_SOCK=${box.socket}`, "TERM=xterm-256color"]
  ) {
    ok(seen.split("\n").includes(line), line);
  }
  doesNotMatch(seen, /^(TMUX|ZELLIJ|DENO_|MUX_LAUNCHER|MUX_SAVED|NODE_ENV)/m);
});

Deno.test("nothing that a session prints touches a rail or a neighbour", async () => {
  await using box = new Desk();
  const [left, right] = [await box.probe("a"), await box.probe("b")];
  const wall = await box.wall(["a", "b"]);
  await right.print("\x1b#8");
  await shows(wall, "b", /(\nE{74}){29}/);
  const neighbour = paneOf(wall, "b"), start = wall.written().length;
  const outputs = [
    "x".repeat(5000),
    "\x1b[41m\x1b[2J",
    "\x1b[999;999H界界",
    "\x1b[H\x1bM\x1b[9L\x1b[K",
    "\r\ny".repeat(9),
    "\x1bc",
  ];
  for (const [step, output] of outputs.entries()) {
    await left.print(`${output}\r\nstep${step}`);
    await shows(wall, "a", `step${step}`);
    await becomes(() => paneOf(wall, "b"), neighbour);
  }
  doesNotMatch(wall.written().slice(start), /\x1b\[\d?[JK]/);
  await left.print("\x1b]2;my title\x07");
  await shows(wall, "a", "local#a my title");
});

Deno.test("open walls and closed ones follow a rename, even when the name is used again", async () => {
  await using box = new Desk();
  const wall = await box.wall(["a", "b"]), other = box.open([]);
  await untilLive(other, 2);
  wall.type(`${PREFIX},b\r`);
  await wall.waitFor(/\[.*exists.*\]/);
  wall.type(`${PREFIX},no good\r`);
  await wall.waitFor("bad session name");
  wall.type(`${PREFIX},edit\r`);
  for (const screen of [wall, other]) await arranged(screen, "*edit 75x29", "b 74x29");
  await answers(other);
  await Promise.all([wall.close(), other.close()]);
  await becomes(() => box.saved(), ["edit", "b"]);

  await box.mux("a", "rename", "edit", "interim");
  await box.mux("a", "rename", "interim", "final");
  await box.mux("a", "rename", "b", "moved");
  await box.create("b");
  const later = box.open([]);
  await shows(later, "final", "sum");
  await becomes(() => box.saved(), ["final", "moved"]);
});

Deno.test("the focus stays in its place when its leaf is renamed from outside", async () => {
  await using box = new Desk();
  const wall = await box.wall(["a", "b"]);
  await box.create("c");
  wall.type(`${PREFIX}2`);
  await focusedOn(wall, "b");
  box.write(box.layoutPath, box.layout().replace("#b", "#c"));
  await focusedOn(wall, "c");
});

for (const steps of [["b c", "a b"], ["a c", "b a"], ["a t", "b a", "t b"]]) {
  Deno.test(`no pane is lost to renames that pass a name on (${steps.join(", ")})`, async () => {
    await using box = new Desk();
    const wall = await box.wall(["a", "b"]), other = box.open([]);
    await untilLive(other, 2);
    const connection = await box.connect();
    await Promise.all(
      steps.map((step) => step.split(" ")).map(([name, to]) =>
        connection.request("rename", { name, to })
      ),
    ).finally(() => connection.close());
    const names = await box.names();
    for (const name of names) await box.mux("a", "run", name, "--", `echo is-${name}`);
    for (const screen of [wall, other]) {
      for (const name of names) await shows(screen, name, `is-${name}`);
    }
    await becomes(() => box.saved().sort(), names);
  });
}

Deno.test("an unfocused pane that wants attention is marked, and one key goes to it", async () => {
  await using box = new Desk();
  const [a, b, c, d] = [
    await box.probe("a"),
    await box.probe("b"),
    await box.probe("c"),
    await box.probe("d"),
  ];
  const wall = await box.wall(["a", "b", "c", "d"], { size: { cols: 200, rows: 20 } });
  await a.print("\x07rung");
  await b.print("\x1b]133;C\x07\x1b]133;D;0\x07\x1b]9;4;1;50\x07quick");
  await shows(wall, "a", "rung");
  await shows(wall, "b", "quick");
  doesNotMatch(wall.text(), /\[(bell|done|notify)\]/);
  await b.print("\x07");
  await shows(wall, "b", "[bell]");
  await c.print("\x1b]9;tea\x07");
  await shows(wall, "c", /\[notify\].* tea/);
  await c.print("\x1b]777;notify;make;failed\x1b\\");
  await shows(wall, "c", "make: failed");
  await d.print("\x07");
  await shows(wall, "d", "[bell]");
  wall.type(`${PREFIX}s\r`);
  await wall.waitFor(/b +\[bell\].*on this wall/);
  wall.type(`\x1b[27u\x1b[27u${PREFIX}z`);
  await wall.waitFor(/#b \[bell\] .*#c \[notify\] .*#d \[bell\] /);
  for (const session of ["b", "c", "d"]) {
    wall.type(`${PREFIX}a`);
    await focusedOn(wall, session);
  }
  wall.type(`${PREFIX}a`);
  await wall.waitFor("no pane is marked]");
  match(wall.text(), /#a │ 2 local#b │ 3 local#c +Ctrl/);
});
