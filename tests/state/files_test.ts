import {
  deepStrictEqual as same,
  doesNotMatch,
  match,
  ok,
  strictEqual as equal,
} from "node:assert";
import { existsSync } from "node:fs";
import { Desk } from "../support/desk.ts";
import type { Screen } from "../support/laptop.ts";
import { arranged, becomes, panesOf, shows } from "../support/panes.ts";
import {
  answers,
  ESCAPE,
  PREFIX,
  saveWall,
  script,
  stateFile,
  untilLive,
} from "../support/remote.ts";

async function detach(wall: Screen): Promise<void> {
  wall.type(`${PREFIX}d`);
  equal(await wall.exited(), 0);
}

function sessionsOn(wall: Screen): string[] {
  return panesOf(wall).map((pane) => pane.session);
}

Deno.test("a bad hosts line stops mux with its path, number, text and cause", async () => {
  await using box = new Desk();
  const causes = {
    [`${box.other}#main`]: "#SESSION",
    "-v": "cannot start with `-`",
    "two words": "no spaces",
    "--sock": "needs a path",
  };
  for (const [line, cause] of Object.entries(causes)) {
    const text = `# mine\n${box.local}\n${line}\n`;
    box.write(box.hostsPath, text);
    const wall = box.open([], { size: { cols: 250, rows: 10 } });
    equal(await wall.exited(), 2);
    match(wall.text(), RegExp(`^mux: ${box.hostsPath}:3: ${line}: .*${cause}`));
    equal(stateFile(box, "hosts"), text);
  }
  await box.refuses(["ls"], 2, /hosts:3/);
  ok(!existsSync(box.socket));
});

Deno.test("mux hosts shows and removes a refused line, and keeps comments", async () => {
  await using box = new Desk();
  saveWall(box, [`${box.local}#a`, `${box.other}#b`]);
  box.write(box.hostsPath, `# near\n${box.local}\n-bad line\n# far\n${box.other}`);
  equal(await box.mux("hosts"), `${box.local}\n-bad line\n${box.other}\n`);
  await box.mux("hosts", "rm", "-bad line");
  await box.mux("hosts", "rm", box.other);
  await box.mux("hosts", "add", "--sock", "third.sock");
  await box.mux("hosts", "add", box.local);
  await box.refuses(["hosts", "add", `${box.other}#b`], 2, /#SESSION/);
  await box.refuses(["hosts", "rm", box.other], 1, /has no line/);
  equal(stateFile(box, "hosts"), `# near\n${box.local}\n# far\n--sock ${box.home}/third.sock\n`);
  same(box.saved(), ["a"]);
});

Deno.test("the state folder is under the home unless XDG_STATE_HOME is absolute", async () => {
  await using box = new Desk();
  await box.run(["hosts", "add", box.local], { env: { XDG_STATE_HOME: "" } });
  await box.run(["hosts", "add", box.other], { env: { XDG_STATE_HOME: "relative" } });
  const folder = `${box.home}/.local/state/mux`;
  equal(Deno.readTextFileSync(`${folder}/hosts`), `${box.local}\n${box.other}\n`);
  equal(Deno.statSync(folder).mode! & 0o777, 0o700);
});

Deno.test("files from any editor load, and their comments survive a save", async () => {
  await using box = new Desk();
  for (const name of "abc") await box.create(name);
  box.write(box.hostsPath, `\ufeff# hosts\r\n\r\n  ${box.local}  \r\n${box.local}`);
  const lines = [
    "\ufeff# top",
    "mux-layout 1",
    "",
    "beside",
    "\t# editor",
    `\tpane 2 ${box.local}#a `,
    "\tstacked",
    `\t\tpane ${box.local}#b`,
    `\t\tpane ${box.local}#c`,
    "focus 7",
  ];
  box.write(box.layoutPath, lines.join("\r\n"));
  const wall = box.open([]);
  await arranged(wall, "*a 99x29", "b 50x14", "c 50x14");
  wall.type(`${PREFIX}3${PREFIX}x`);
  await detach(wall);
  match(
    box.shape(),
    /^# top\nmux-layout 3\ntab main\n +beside\n +# editor\n.*#a\n.*#b\n +focus 1\n$/,
  );
});

Deno.test("a bad layout is named with its line and cause, and kept before it is replaced", async () => {
  await using box = new Desk();
  const pane = (name: string | number): string => `pane ${box.local}#${name}`;
  const cases: [lines: string[], cause: string][] = [
    [[pane("a"), `pane ${box.other}#b`], "the hosts file has no line"],
    [[pane("a"), `pane ${box.local}`], "no #SESSION"],
    [[pane("a"), pane("-b")], "bad session name"],
    [[pane("new"), pane("new")], "twice"],
    [Array.from({ length: 65 }, (_, i) => pane(i)), "more than 64 panes"],
    [[pane("a"), "sideways"], "expected"],
  ];
  saveWall(box, [], [box.local]);
  for (const [i, [lines, cause]] of cases.entries()) {
    const text = `mux-layout 1\r\nbeside\r\n${lines.map((line) => `  ${line}\r\n`).join("")}`;
    box.write(box.layoutPath, text);
    const wall = box.open(["-s", "new"], { size: { cols: 300, rows: 10 } });
    const message = `layout ignored (${box.layoutPath}): ${lines.at(-1)}`;
    await wall.waitFor(`[${message}`);
    await arranged(wall, "*new 300x8");
    await detach(wall);
    const [first, second] = wall.text().split("\n");
    equal(first, `mux: ${message}`);
    ok(second.includes(cause), second);
    equal(stateFile(box, `layout.rejected${i > 0 ? `.${i}` : ""}`), text);
    same(box.saved(), ["new"]);
  }
});

Deno.test("a layout of a newer version is never replaced", async () => {
  await using box = new Desk();
  box.write(box.layoutPath, "mux-layout 4\ngrid 3x3\n");
  const wall = box.open(["-s", "a"]);
  await wall.waitFor(`[layout ignored (${box.layoutPath}): mux-layout 4`);
  wall.type(`${PREFIX}|`);
  await untilLive(wall, 2);
  await detach(wall);
  same([box.layout(), stateFile(box, "layout.rejected")], ["mux-layout 4\ngrid 3x3\n", ""]);
});

Deno.test("a blank layout is no layout, and hosts alone give an empty wall and the picker", async () => {
  await using box = new Desk();
  box.write(box.layoutPath, " \n\t\r\n");
  const first = box.open([]);
  await arranged(first, "*0 150x29");
  await detach(first);
  Deno.removeSync(box.layoutPath);
  const second = box.open([]);
  await second.waitFor("1 session");
  second.type(ESCAPE);
  await second.waitFor((text) => /^\s*The wall is empty\..*\s*Ctrl.*$/.test(text));
  await detach(second);
  doesNotMatch(first.written() + second.written(), /ignored/);
  same([box.saved(), stateFile(box, "layout.rejected")], [[], ""]);
});

Deno.test("two walls that split at once keep both changes, and see each other's", async () => {
  await using box = new Desk();
  const first = await box.wall(["a", "b"]), second = box.open([]);
  await untilLive(second, 2);
  first.type(`${PREFIX}1${PREFIX}-`);
  second.type(`${PREFIX}2${PREFIX}-`);
  await becomes(() => box.names(), ["0", "1", "a", "b"]);
  await Promise.all([untilLive(first, 4), untilLive(second, 4)]);
  match(box.saved().join(), /^a,[01],b,[01]$/);
  first.type(`${PREFIX}1${PREFIX}x`);
  await detach(first);
  await detach(second);
  match(box.saved().join(), /^[01],b,[01]$/);
});

Deno.test("an open wall takes in outside edits, and leaves an invalid file alone", async () => {
  await using box = new Desk();
  await box.create("c");
  const wall = await box.wall(["a", "b"]);
  const edited = `mux-layout 1\nstacked\n  pane ${box.local}#c\n  pane 2 ${box.local}#a\n`;
  box.write(box.layoutPath, edited);
  await arranged(wall, "c 150x9", "*a 150x19");
  box.write(box.layoutPath, `${edited}oops\n`);
  await wall.waitFor(": oops");
  wall.type(`${PREFIX}|`);
  await wall.waitFor(/\[layout not saved: .*oops/);
  await untilLive(wall, 3);
  equal(box.layout(), `${edited}oops\n`);
  box.write(box.layoutPath, edited);
  await becomes(() => box.saved(), ["c", "a", "0"]);
  await box.mux("hosts", "rm", box.local);
  await becomes(() => sessionsOn(wall), []);
  same(await box.names(), ["0", "a", "b", "c"]);
});

Deno.test("a pane that no tab has room for is refused before anything is dialled", async () => {
  await using box = new Desk();
  saveWall(box, [], [box.other]);
  const full = `tab main\nbeside\n${
    Array.from({ length: 64 }, (_, i) => ` pane ${box.other}#${i}\n`).join("")
  }`;
  const others = Array.from({ length: 63 }, (_, i) => `tab t${i}\npane ${box.other}#0\n`);
  box.write(box.layoutPath, `mux-layout 2\n${full}${others.join("")}`);
  const size = { cols: 400, rows: 10 }, entry = box.open(["-s", "more"], { size });
  equal(await entry.exited(), 1);
  match(entry.text(), /^mux: the wall is full/);
  const wall = box.open([], { size });
  await wall.waitFor("─");
  wall.type(`${PREFIX}-`);
  await wall.waitFor("[the wall is full");
  same([box.saved().length, existsSync(box.socket), existsSync(box.otherSocket)], [
    127,
    false,
    false,
  ]);
});

Deno.test("a save that fails is a notice, and the wall carries on", async () => {
  await using box = new Desk();
  const wall = await box.wall(["a"]);
  Deno.mkdirSync(`${box.layoutPath}.new`);
  wall.type(`${PREFIX}|`);
  await wall.waitFor("[layout not saved: ");
  await answers(wall);
  same(box.saved(), ["a"]);
  Deno.removeSync(`${box.layoutPath}.new`);
  await detach(wall);
  same(box.saved(), ["a", "0"]);
});

Deno.test("a mistake in the config is reported with its line and the nearest valid word", async () => {
  await using box = new Desk();
  const cases = {
    'mouse = true\nprefx = "C-a"': ":2: unknown key `prefx`; did you mean `prefix`?",
    '# keys\r\n[keys]\r\n\r\nzom = "f"': ":4: unknown command `zom`; did you mean `zoom`?",
    '[colours]\nfocus = "gren"': ":2: unknown colour `gren`; did you mean `green`?",
    '\nhistory = "many"': ":2: `history` must be a whole number",
    '[keys]\nzoom = "f"\nhelp = "f"': ":3: `f` is the prefix, or is bound twice",
    "\n\nprefix = C-a": ":3: ",
  };
  for (const [text, message] of Object.entries(cases)) {
    box.write(box.configPath, text);
    const wall = box.open([]);
    equal(await wall.exited(), 2);
    ok(wall.text().startsWith(`mux: ${box.configPath}${message}`), wall.text());
  }
});

Deno.test("the config sets the prefix, keys, colours, mouse, shell and history", async () => {
  await using box = new Desk();
  const shell = script(box, "seq 200; exec cat -v");
  box.write(
    box.configPath,
    `prefix = "C-a"\nmouse = false\nhistory = 50\nshell = "${shell}"\n` +
      '[keys]\nsplit_beside = "v"\n[colours]\nfocus = "green"\n',
  );
  const wall = box.open([]);
  await wall.waitFor(/200[^]*Ctrl-a \+ +v split/);
  equal(wall.terminal.buffer.active.getLine(0)!.getCell(0)!.getFgColor(), 2);
  equal(wall.terminal.modes.mouseTrackingMode, "none");
  equal((await box.mux("a", "capture", "0", "--scrollback")).split("\n")[0], "123");
  wall.type("\x01|\x01\x01\r");
  await shows(wall, "0", "^A\n^A");
  wall.type("\x01v");
  await arranged(wall, "0 75x29", "*1 74x29");
  wall.type("\x01?");
  await wall.waitFor(/press Ctrl-a[^]* v +new session beside/);
  wall.type("q\x01d");
  equal(await wall.exited(), 0);
});

Deno.test("NO_COLOR leaves the rails plain", async () => {
  await using box = new Desk();
  const wall = await box.wall(["a"], { env: { NO_COLOR: "1" } });
  ok(wall.terminal.buffer.active.getLine(0)!.getCell(0)!.isFgDefault());
});

Deno.test("a wall that leaves with its layout unsaved says so", async () => {
  await using box = new Desk();
  const wall = await box.wall(["a", "b"]);
  Deno.mkdirSync(`${box.layoutPath}.new`);
  wall.type(`${PREFIX}2${PREFIX}d`);
  equal(await wall.exited(), 0);
  await wall.waitFor("mux: layout not saved");
});

Deno.test("a bad config stops `mux ls`, instead of hiding the sessions", async () => {
  await using box = new Desk();
  await box.create("a");
  box.write(box.configPath, "mouse = 3\n");
  await box.refuses(["ls"], 2, /config.toml:1/);
});

Deno.test("`mux ls` says why the local daemon cannot be asked, unless it is not running", async () => {
  await using box = new Desk();
  equal(await box.mux("ls"), "no sessions\n");
  using listener = Deno.listen({ transport: "unix", path: box.socket });
  listener.accept().then((stream) => stream.close());
  match(await box.mux("ls"), /unreachable \(the connection was lost\)/);
});
