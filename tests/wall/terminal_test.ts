import { deepStrictEqual as same, match, ok, strictEqual as equal } from "node:assert";
import { existsSync } from "node:fs";
import { Desk } from "../support/desk.ts";
import { MUX, until } from "../support/laptop.ts";
import { arranged, shows } from "../support/panes.ts";
import { answers, ESCAPE, PREFIX, saveWall, script, untilLive } from "../support/remote.ts";

for (const [how, status] of [["detach", 0], ["SIGTERM", 143], ["SIGHUP", 129]] as const) {
  Deno.test(`${how} puts back the terminal's screen, modes and line settings`, async () => {
    await using box = new Desk();
    const probe = await box.probe("a");
    const program = script(
      box,
      `echo earlier text; stty -g; sh -c 'echo $$ > pid; exec mux -s a'; echo status $?; stty -g`,
    );
    const wall = box.open([], { program }), plain = { ...wall.terminal.modes };
    await untilLive(wall, 1);
    await probe.print("\x1b[?1000h\x1b[>1u\x1b[>4;2m\x1b[?1h\x1b=\x1b[5 q\x1b[?25l\x1b[31mset");
    await wall.waitFor(() => wall.terminal.modes.applicationKeypadMode);
    if (how === "detach") wall.type(`${PREFIX}d`);
    else Deno.kill(Number(Deno.readTextFileSync(`${box.home}/pid`)), how);
    await wall.exited();
    match(wall.text(), RegExp(`^earlier text\n(\\S+)\nstatus ${status}\n\\1\n+$`));
    same({ ...wall.terminal.modes }, plain);
    // xterm.js does not show these, so the last word on each is read from the output.
    const all = (pattern: RegExp) => wall.written().match(pattern) ?? [];
    same(all(/(?<=\x1b\[)[<>]\d*u/g), [">1u", "<u"]);
    same([/>4;\dm/g, /\d q/g, /\?25[hl]/g].map((mode) => all(mode).at(-1)), [
      ">4;0m",
      "0 q",
      "?25h",
    ]);
    ok(wall.terminal.buffer.active.getLine(2)!.getCell(0)!.isAttributeDefault());
    same(await box.names(), ["a"]);
  });
}

Deno.test("the terminal has the modes of the focused pane only", async () => {
  await using box = new Desk();
  const [a, b] = [await box.probe("a"), await box.probe("b")];
  const wall = await box.wall(["a", "b"]);
  await a.print("\x1b[?1003h\x1b[?1h\x1b[>1u\x1b[?1004hready");
  await b.print("\x1b=\x1b[>3u\x1b[3 qready");
  await wall.waitFor(/ready.*ready/);
  const modes = (): string => {
    const { mouseTrackingMode, applicationCursorKeysMode, applicationKeypadMode } =
      wall.terminal.modes;
    return `${mouseTrackingMode} ${applicationCursorKeysMode} ${applicationKeypadMode}`;
  };
  await wall.waitFor(() => modes() === "any true false");
  wall.type(`${PREFIX}2`);
  await wall.waitFor(() => modes() === "drag false true");
  match(wall.written(), /\x1b\[<u\x1b\[>3u[^]*\x1b\[3 q/);
  wall.type(`${PREFIX}1\x1b[O`);
  await a.receives("\x1b[O\x1b[I\x1b[O");
  equal(b.input(), "");
});

Deno.test("a 1x1 terminal takes every chord, and shows the wall once it has grown", async () => {
  await using box = new Desk();
  const wall = box.open([], { size: { cols: 1, rows: 1 } });
  await wall.waitFor("[");
  await until(async () => (await box.names()).length === 1, "the session");
  wall.type([..."|-hjLJz{=a[/?s,"].map((key) => PREFIX + key + ESCAPE).join(""));
  wall.type("\x15: > typed\r");
  await until(() => existsSync(`${box.home}/typed`), "the keys to arrive");
  wall.resize({ cols: 80, rows: 24 });
  await arranged(wall, "*0 80x22");
  await answers(wall);
});

Deno.test("a split with no room is a notice, and creates nothing", async () => {
  await using box = new Desk();
  const wall = await box.wall(["a"], { size: { cols: 60, rows: 3 } });
  wall.type(`${PREFIX}-`);
  await wall.waitFor("[no room for another pane]");
  same([box.saved(), await box.names()], [["a"], ["a"]]);
});

Deno.test("shrinking the terminal hides panes and never edits the layout", async () => {
  await using box = new Desk();
  const wall = await box.wall(["a", "b", "c"]), saved = box.layout();
  wall.resize({ cols: 5, rows: 10 });
  await box.sized("a", "2x8");
  wall.resize({ cols: 150, rows: 31 });
  await arranged(wall, "*a 49x29", "b 50x29", "c 49x29");
  wall.type(`${PREFIX}d`);
  await wall.exited();
  equal(box.layout(), saved);
});

Deno.test("a wall that opens too small for its panes saves nothing", async () => {
  await using box = new Desk();
  saveWall(box, [], [box.local]);
  const saved = `mux-layout 1\nstacked\n${
    [..."abc"].map((name) => ` pane ${box.local}#${name}\n`).join("")
  }`;
  box.write(box.layoutPath, saved);
  const wall = box.open([], { size: { cols: 100, rows: 5 } });
  await wall.waitFor(/\[1 hidden\][^]*\[layout not saved: .*\]/);
  wall.type(`${PREFIX}x${PREFIX}d`);
  equal(await wall.exited(), 0);
  equal(box.layout(), saved);
});

Deno.test("a nested mux leaves out its own session, and sets no size until typed in", async () => {
  await using box = new Desk();
  await box.create("b");
  const wall = await box.wall(["a"]);
  Deno.symlinkSync(box.socket, `${box.home}/alias.sock`);
  wall.type("mux --sock alias.sock -s a; echo status $?\r");
  await wall.waitFor(/mux: this mux runs inside session a[^]*status 1/);
  const inner = `${box.home}/inner`,
    layout = `mux-layout 1\nbeside\n pane ${box.local}#a\n pane ${box.local}#b\n`;
  box.write(`${inner}/mux/hosts`, box.local);
  box.write(`${inner}/mux/layout`, layout);
  wall.type(`XDG_STATE_HOME=${inner} mux; echo left $?\r`);
  await wall.waitFor(/#b [^]*\[layout not saved: this mux runs inside a\]/);
  await box.sized("b", "80x24");
  await answers(wall);
  await box.sized("b", "150x27");
  wall.type(`${PREFIX}${PREFIX}d`);
  await shows(wall, "a", "left 0");
  equal(Deno.readTextFileSync(`${inner}/mux/layout`), layout);
});

Deno.test("piped mux passes on all output, gives the status and touches no state file", async () => {
  await using box = new Desk();
  box.write(box.layoutPath, "not a layout");
  const { code, stdout, stderr } = await box.run([], { stdin: "echo; seq 100000; exit 7\n" });
  same([code, stderr], [7, ""]);
  ok(stdout.includes(Array.from({ length: 100000 }, (_, i) => `\n${i + 1}\r`).join("")));
  same([box.layout(), existsSync(box.hostsPath)], ["not a layout", false]);
  equal((await box.run(["-s", "k"], { stdin: "kill -9 $$\n" })).code, 137);
});

Deno.test("the end of a piped mux's input ends nothing, and nor does a closed reader", async () => {
  await using box = new Desk();
  const piped = box.run(["-s", "a"], { stdin: "echo sum$((2*21))\n" });
  await until(async () => (await box.names().catch(() => [])).length === 1, "the session");
  await box.mux("a", "wait", "a", "--text", "sum42");
  await box.mux("a", "send", "a", "exit 5", "--key", "Enter");
  equal((await piped).code, 5);
  const cut = await box.run(["-c", `echo yes | ${MUX} -s b | head -c 9999 | wc -c`], {
    program: "/bin/sh",
  });
  same([cut.stdout.trim(), cut.stderr, await box.names()], ["9999", "", ["b"]]);
});
