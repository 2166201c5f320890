import { deepStrictEqual as same } from "node:assert";
import * as fc from "fast-check";
import { Probe, styles } from "../../tests/support/emulator.ts";
import { property } from "../../tests/support/fuzz.ts";
import { ansiText } from "../painting/dump.ts";
import { INDEXED, type Pen, plainPen } from "../screen/cell.ts";
import { paletteColour, reduceColour } from "../screen/colours.ts";
import { formatPenChange, FULL_SUPPORT, type StyleSupport } from "./sgr.ts";

function penAfter(output: string): Pen {
  return new Probe().feed(output).screen.pen;
}

const SUPPORTS: [string, StyleSupport, [read: string, written: string][]][] = [
  ["a full terminal", FULL_SUPPORT, [
    ["1;2;3;5;7;8;9;53", "1;2;3;5;7;8;9;53"],
    ["1;2;3;22", "3"],
    ["1;;3", "3"],
    ["21", "4:2"],
    ["4:3;4:0;1", "1"],
    ["4:9", "4"],
    ["91;102", "91;102"],
    ["38;5;1;1", "1;38;5;1"],
    ["38:2:1:2:3", "38;2;1;2;3"],
    ["48:2::1:2:3;1", "1;48;2;1;2;3"],
    ["58;2;1;2;3", "58:2::1:2:3"],
    ["58:5:9;59;1", "1"],
    ["38:9:1:1;3", "3"],
    ["999;1", "1"],
  ]],
  ["256 colours", { depth: 8, styledUnderlines: false }, [
    ["38;2;255;0;0", "38;5;196"],
    ["38;2;100;140;170", "38;5;67"],
    ["48;2;30;30;30", "48;5;234"],
    ["31", "31"],
    ["4:3;58;5;1", "4"],
  ]],
  ["16 colours", { depth: 4, styledUnderlines: false }, [
    ["38;2;250;5;5", "91"],
    ["48;5;16", "40"],
    ["38;5;3", "33"],
  ]],
];

for (const [name, support, cases] of SUPPORTS) {
  for (const [read, written] of cases) {
    Deno.test(`SGR ${read} reaches ${name} as ${written}`, () => {
      same(formatPenChange(plainPen(), penAfter(`\x1b[${read}m`), support), `\x1b[${written}m`);
    });
  }
}

Deno.test("a true colour that is in the palette reduces to its own entry", () => {
  for (let index = 16; index < 256; index++) {
    const rgb = paletteColour(index);
    const { fg } = penAfter(`\x1b[38;2;${rgb >> 16};${rgb >> 8 & 255};${rgb & 255}m`);
    same(reduceColour(fg, 8), INDEXED | index);
  }
});

Deno.test("erasing and scrolling leave the background and no other attribute", () => {
  const { lines } = new Probe({ cols: 2, rows: 2 }).feed("\x1b[4;7;31;42m\x1b[K\x1b[T").screen;
  same(lines.map(ansiText), ["\x1b[42m  \x1b[0m", "\x1b[42m  \x1b[0m"]);
});

const rare = fc.constantFrom("\x1b[58;5;3m", "\x1b[58;2;1;2;3m", "\x1b]8;;u:1\x07");
const pens = fc.array(fc.oneof(styles, styles, rare)).map((parts) => parts.join(""));

property("a spelled change takes any pen to any other", fc.tuple(pens, pens), ([from, to]) => {
  same(penAfter(from + formatPenChange(penAfter(from), penAfter(to), FULL_SUPPORT)), penAfter(to));
});
