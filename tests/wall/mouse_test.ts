import { deepStrictEqual as same, strictEqual as equal } from "node:assert";
import { Desk } from "../support/desk.ts";
import { arranged, becomes, focusedOn, isLive, shows } from "../support/panes.ts";
import { PREFIX } from "../support/remote.ts";

type Cell = [x: number, y: number];

const WHEEL_UP = 64, WHEEL_DOWN = 65, MOVED = 32;

/** A report for a cell of the terminal, counted from 0. */
function report(button: number, [x, y]: Cell, final = "M"): string {
  return `\x1b[<${button};${x + 1};${y + 1}${final}`;
}

function click(at: Cell): string {
  return report(0, at) + report(0, at, "m");
}

function drag(from: Cell, to: Cell): string {
  return report(0, from) + report(MOVED, to) + report(0, to, "m");
}

Deno.test("a click moves the focus, and a program that did not ask hears nothing", async () => {
  await using box = new Desk();
  const probes = [await box.probe("a"), await box.probe("b")];
  const wall = await box.wall(["a", "b"]);
  wall.type(`${click([100, 10])}x${click([10, 0])}y`);
  await probes[1].receives("x");
  await probes[0].receives("y");
  await focusedOn(wall, "a");
  same(wall.copies, []);
});

Deno.test("dragging a rail resizes the panes, and is saved", async () => {
  await using box = new Desk();
  const wall = await box.wall(["a", "b"]);
  wall.type(`${PREFIX}2${PREFIX}-`);
  await isLive(wall, "0");
  wall.type(drag([75, 5], [40, 7]) + drag([100, 15], [100, 22]));
  await arranged(wall, "a 40x29", "b 109x21", "*0 109x7");
  await box.sized("b", "109x21");
  await arranged(box.open([]), "a 40x29", "b 109x21", "*0 109x7");
});

Deno.test("a drag copies from one pane only, a double click a word, a triple click a line", async () => {
  await using box = new Desk();
  const [a, b] = [await box.probe("a"), await box.probe("b")];
  const wall = await box.wall(["a", "b"]);
  await a.print("left one\r\nleft two");
  await b.print("see (/usr/lib/é.so) now\r\nright two");
  await wall.waitFor(/left two.*right two/);
  const cases = [
    [drag([5, 1], [120, 2]), "one\nleft two"],
    [drag([78, 2], [3, 1]), "see (/usr/lib/é.so) now\nrig"],
    [click([85, 1]).repeat(2), "/usr/lib/é.so"],
    [click([2, 2]).repeat(3), "left two\n"],
  ];
  for (const [gesture, wanted] of cases) {
    wall.type(gesture);
    await becomes(() => wall.copies.at(-1), wanted);
  }
  // At once, while the line is still lit.
  wall.type("quick");
  await a.receives("quick");
  await wall.waitFor((text) => !text.includes("[scroll"));
});

Deno.test("the wheel scrolls the pane under it, and lets go at the bottom", async () => {
  await using box = new Desk();
  const probe = await box.probe("b");
  const wall = await box.wall(["a", "b"]);
  await probe.print(Array.from({ length: 100 }, (_, i) => `line ${i}`).join("\r\n"));
  await wall.waitFor("line 99");
  wall.type(report(WHEEL_UP, [100, 10]).repeat(2));
  await shows(wall, "b", /\[scroll 6\/71\].*\nline 65\n/);
  await focusedOn(wall, "a");
  wall.type(report(WHEEL_DOWN, [100, 10]).repeat(3));
  await shows(wall, "b", /#b [^[]*\nline 71\n/);
  equal(probe.input(), "");
  await probe.print("\x1b[?1049h\x1b[?1hpager");
  await wall.waitFor("pager");
  wall.type(report(WHEEL_UP, [100, 10]));
  await probe.receives("\x1bOA".repeat(3));
});

Deno.test("a program that asks for the mouse gets it in its own coordinates and encoding", async () => {
  await using box = new Desk();
  const probe = await box.probe("b");
  const wall = await box.wall(["a", "b"]);
  const gesture = drag([80, 3], [10, 4]), hover = report(MOVED + 3, [77, 1]);
  const cases = [
    ["?1000h", gesture + hover, "\x1b[M %#\x1b[M#!$"],
    ["?1006h", gesture + hover, "\x1b[<0;5;3M\x1b[<0;1;4m"],
    ["?1002h", gesture + hover, "\x1b[<0;5;3M\x1b[<32;1;4M\x1b[<0;1;4m"],
    ["?1003h", hover + report(WHEEL_DOWN, [149, 29]), "\x1b[<35;2;1M\x1b[<65;74;29M"],
    ["?1003l", `${click([90, 9])}end`, "end"],
  ];
  for (const [i, [mode, reports, wanted]] of cases.entries()) {
    await probe.print(`\x1b[${mode}step${i}`);
    await wall.waitFor(`step${i}`);
    wall.type(reports);
    await probe.receives(wanted);
  }
});
