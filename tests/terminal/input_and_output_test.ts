/** Faults that people have met in other multiplexers: keys, pastes, queries and the clipboard. */

import {
  deepStrictEqual as same,
  doesNotMatch,
  match,
  ok,
  strictEqual as equal,
} from "node:assert";
import { toBytes } from "../../term/bytes.ts";
import { Desk } from "../support/desk.ts";
import { until } from "../support/laptop.ts";
import { focusedOn, shows } from "../support/panes.ts";
import { PREFIX } from "../support/remote.ts";

const MEGABYTE = Array.from({ length: 50_000 }, (_, i) => `line ${i} é界`.padEnd(20) + "\r").join(
  "",
);

Deno.test("a new terminal gets the paste and cursor-key modes that a program set earlier", async () => {
  await using box = new Desk();
  const probe = await box.probe("a");
  const first = await box.wall(["a"]);
  first.paste("plain");
  first.type("\x1b[A");
  await probe.receives("plain\x1b[A");
  await probe.print("\x1b[?2004h\x1b[?1hset");
  await first.waitFor("set");
  await first.close();
  const second = box.open([]);
  await second.waitFor(() => second.terminal.modes.applicationCursorKeysMode);
  second.paste("one\rtwo");
  second.type("\x1bOA");
  await probe.receives("\x1b[200~one\rtwo\x1b[201~\x1bOA");
  // This one was on its way before the terminal had changed modes.
  second.type("\x1b[A");
  await probe.receives("\x1bOA");
});

Deno.test("the terminal's answers reach no pane, and are passed on to programs that ask", async () => {
  await using box = new Desk();
  const probe = await box.probe("a");
  const wall = await box.wall(["a"], { mute: true });
  wall.type("\x1b]11;rgb:1111/2222/3333\x1b\\\x1b]10;rgb:aa/bb/cc\x07\x1b[?62;4ctyped");
  await probe.receives("typed");
  await probe.print("\x1b]11;?\x07");
  await probe.receives("\x1b]11;rgb:1111/2222/3333\x07");
});

Deno.test("a query gets exactly one answer, with no client, one or two", async () => {
  await using box = new Desk();
  const probe = await box.probe("a");
  for (const clients of [0, 1, 2]) {
    if (clients > 0) await box.wall(["a"]);
    // The second answer shows where a repeat of the first would have had to come.
    await probe.print("\x1b[c\x1b[5n");
    await until(() => probe.input().split("\x1b[0n").length === clients + 2, "the answers");
  }
  (await box.wall(["a"])).type("end");
  await until(() => probe.input().endsWith("end"), "the typing");
  match(probe.input(), /^(\x1b\[\?[\d;]+c\x1b\[0n){3}end$/);
});

Deno.test("Shift+Enter arrives in the encoding that the program asked for", async () => {
  await using box = new Desk();
  const probe = await box.probe("a");
  const wall = await box.wall(["a"]);
  const steps = [["", "\r"], ["\x1b[>1u", "\x1b[13;2u"], ["\x1b[<u\x1b[>4;2m", "\x1b[27;2;13~"], [
    "\x1b[>4;0m",
    "\r",
  ]];
  for (const [i, [request, wanted]] of steps.entries()) {
    await probe.print(`${request}step${i}`);
    await wall.waitFor(`step${i}`);
    wall.type("\x1b[13;2u\x1b[27;2;13~");
    await probe.receives(wanted + wanted);
  }
});

Deno.test("the prefix works in every encoding, and none of it reaches the program", async () => {
  await using box = new Desk();
  const probes = [await box.probe("a"), await box.probe("b")];
  const wall = await box.wall(["a", "b"]);
  for (const probe of probes) await probe.print("\x1b[>11uready");
  await wall.waitFor(/ready.*ready/);
  const chords = [
    `${PREFIX}n`,
    "\x1b[92;5un",
    "\x1b[27;5;92~n",
    // With Num Lock on, and then with repeats and releases reported.
    "\x1b[92;133u\x1b[110;129u",
    "\x1b[92;5:1u\x1b[92;5:3u\x1b[110;1:1u\x1b[110;1:3u",
  ];
  for (const [i, chord] of chords.entries()) {
    wall.type(`${chord}\x1b[120u`);
    await focusedOn(wall, "ba"[i % 2]);
    await probes[1 - i % 2].receives("\x1b[120u");
  }
});

Deno.test("a lone Escape is delivered with nothing after it", async () => {
  await using box = new Desk();
  const probe = await box.probe("a");
  (await box.wall(["a"])).type("\x1b");
  await probe.receives("\x1b");
});

Deno.test("a program's copy happens once, and no program can read the clipboard", async () => {
  await using box = new Desk();
  const probe = await box.probe("a");
  const first = await box.wall(["a"]);
  for (const selection of ["c", ""]) {
    await probe.print(`\x1b]52;${selection};aGVsbG8=\x07`);
    await first.waitFor(() => first.copies.length === (selection ? 1 : 2));
  }
  await probe.print("\x1b]52;c;?\x07\x1b[5nasked");
  await first.waitFor("asked");
  const second = await box.wall(["a"]);
  second.type("\x1b]52;c;c2VjcmV0\x07end");
  await probe.receives("\x1b]52;c;\x07\x1b[0nend");
  await probe.print("more");
  for (const wall of [first, second]) await wall.waitFor("askedmore");
  same([first.copies, second.copies], [["hello", "hello"], []]);
  doesNotMatch(first.written(), /\x1b\]52;\w*;\?/);
});

Deno.test("every byte of a 1 MB paste reaches a program that echoes it", async () => {
  await using box = new Desk();
  await box.create("a", ["sh", "-c", "stty raw -echo; echo ready; exec tee pasted"]);
  const wall = await box.wall(["a"]), path = `${box.home}/pasted`;
  await wall.waitFor("ready");
  wall.paste(MEGABYTE);
  await wall.waitFor("line 49999");
  await until(() => Deno.statSync(path).size >= toBytes(MEGABYTE).length, "all of it");
  ok(Deno.readTextFileSync(path) === MEGABYTE);
});

Deno.test("detach works behind a 1 MB paste that is not being read, and the paste is kept", async () => {
  await using box = new Desk();
  const program =
    "stty raw -echo; mkfifo gate; : > pasted; echo ready; read go < gate; exec cat > pasted";
  await box.create("a", ["sh", "-c", program]);
  const wall = await box.wall(["a"]), path = `${box.home}/pasted`;
  await wall.waitFor("ready");
  wall.paste(MEGABYTE);
  wall.type(`${PREFIX}d`);
  equal(await wall.exited(), 0);
  await Deno.writeTextFile(`${box.home}/gate`, "\n");
  await until(() => Deno.statSync(path).size >= toBytes(MEGABYTE).length, "all of it");
  ok(Deno.readTextFileSync(path) === MEGABYTE);
});

Deno.test("a prefix inside a paste is text", async () => {
  await using box = new Desk();
  const probe = await box.probe("a");
  const wall = await box.wall(["a"]), text = `a${PREFIX}d${PREFIX}x\x1b[92;5uX${PREFIX}`;
  wall.paste(text);
  wall.type("d");
  await probe.receives(`${text}d`);
});

for (const width of [1, 2] as const) {
  Deno.test(`a rail stays put on a terminal that gives U+26A0 U+FE0F ${width} cell(s)`, async () => {
    await using box = new Desk();
    const probe = await box.probe("a");
    const wall = await box.wall(["a", "b"], { size: { cols: 61, rows: 9 } });
    const { unicode, buffer } = wall.terminal;
    // The properties are a width, shifted once, and a bit for joining the cell before.
    unicode.register({
      version: "test",
      wcwidth: (code) => code === 0xfe0f ? 0 : 1,
      charProperties: (code) => code === 0xfe0f ? width << 1 | 1 : 1 << 1,
    });
    unicode.activeVersion = "test";
    const sign = "\u26a0\ufe0f";
    await probe.print(
      `${sign}x\r\n\x1b[29G${sign}\r\n\x1b[30G${sign}\r\n${sign.repeat(15)}\r\nend`,
    );
    await shows(wall, "a", "end");
    await wall.waitFor("$");
    const cell = (x: number, y: number): string => buffer.active.getLine(y)!.getCell(x)!.getChars();
    same([1, 2, 3, 4, 5, 6, 7].map((y) => cell(30, y)), [..."│││││││"]);
    same([cell(0, 1), cell(2, 1), cell(31, 1)], [sign, "x", "$"]);
  });
}

Deno.test("styles, links and true colour pass through, or are reduced for the terminal", async () => {
  await using box = new Desk();
  const probe = await box.probe("a");
  await probe.print(
    "\x1b[38;2;255;0;0mR\x1b[0;4:3;58:5:2mU\x1b[0m\x1b]8;;https://example.test/\x1b\\L\x1b]8;;\x1b\\",
  );
  const reds = [[{ COLORTERM: "truecolor" }, 0xff0000], [{}, 196], [{ TERM: "xterm" }, 9]] as const;
  for (const [env, red] of reds) {
    const wall = await box.wall(["a"], { env });
    await wall.waitFor("RUL");
    equal(wall.terminal.buffer.active.getLine(1)!.getCell(0)!.getFgColor(), red);
    if ("COLORTERM" in env) {
      match(wall.written(), /4:3.*58[:;]5[:;]2.*U.*\x1b\]8;[^;]*;https:\/\/example\.test\//);
    }
    wall.type(`${PREFIX}d`);
    await wall.exited();
  }
});

Deno.test("when the terminal turns dark, a subscriber is told and gets the new colour", async () => {
  await using box = new Desk();
  const probe = await box.probe("a"), wall = await box.wall(["a"], { mute: true });
  wall.type("\x1b]11;rgb:ffff/ffff/ffff\x07.");
  await probe.receives(".");
  await probe.print("\x1b[?2031h\x1b[?996n");
  await probe.receives("\x1b[?997;2n");
  const asked = (): number => wall.written().split("\x1b]11;?").length, before = asked();
  wall.type("\x1b[?997;1n");
  await until(() => asked() > before, "the wall to ask again");
  wall.type("\x1b]11;rgb:0000/0000/0000\x07");
  await probe.receives("\x1b[?997;1n");
  await probe.print("\x1b]11;?\x07");
  await probe.receives("\x1b]11;rgb:0000/0000/0000\x07");
});

Deno.test("a program's copy to the primary selection keeps its target", async () => {
  await using box = new Desk();
  const probe = await box.probe("a"), wall = await box.wall(["a"]);
  await probe.print("\x1b]52;p;aGk=\x07");
  await until(() => wall.written().includes("\x1b]52;p;aGk="), "the copy");
});
