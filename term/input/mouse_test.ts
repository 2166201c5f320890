import { deepStrictEqual as same } from "node:assert";
import { Probe } from "../../tests/support/emulator.ts";
import { encodeMouse, type Mouse, WHEEL_UP } from "./mouse.ts";

/** The modes set, how the event differs from a left press at 1,2, and the report's bytes after CSI. */
const CASES: [name: string, modes: string, mouse: Partial<Mouse>, report: string][] = [
  ["nothing without tracking", "1006", {}, ""],
  ["a press", "1000", {}, 'M "#'],
  ["a release, without its button", "1000", { action: "release" }, 'M#"#'],
  ["a far column as the last that fits a byte", "1000", { x: 300 }, "M \xff#"],
  ["a far column in UTF-8", "1000;1005", { x: 300 }, "M \xc5\x8d#"],
  ["urxvt's form", "1000;1015", {}, "32;2;3M"],
  ["an SGR press with Ctrl", "1000;1006", { mods: 16 }, "<16;2;3M"],
  ["an SGR release", "1000;1006", { action: "release", button: 2 }, "<2;2;3m"],
  ["the wheel", "1000;1006", { button: WHEEL_UP }, "<64;2;3M"],
  ["no drag in click mode", "1000;1006", { action: "move" }, ""],
  ["a drag in drag mode", "1002;1006", { action: "move" }, "<32;2;3M"],
  ["no hover in drag mode", "1002;1006", { action: "move", button: 3 }, ""],
  ["a hover in motion mode", "1003;1006", { action: "move", button: 3 }, "<35;2;3M"],
  ["no modifiers in X10 mode", "9", { mods: 16 }, 'M "#'],
  ["no release in X10 mode", "9", { action: "release" }, ""],
];

for (const [name, modes, change, report] of CASES) {
  Deno.test(`the mouse reports ${name}`, () => {
    const mouse: Mouse = { action: "press", button: 0, mods: 0, x: 1, y: 2, ...change };
    const bytes = encodeMouse(mouse, new Probe().feed(`\x1b[?${modes}h`).modes);
    same(String.fromCharCode(...bytes), report && `\x1b[${report}`);
  });
}
