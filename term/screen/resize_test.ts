import { deepStrictEqual as same } from "node:assert";
import * as fc from "fast-check";
import { allRows, dump, Probe, styles, words } from "../../tests/support/emulator.ts";
import { between, listOf, property } from "../../tests/support/fuzz.ts";
import type { Terminal } from "../terminal.ts";

function linesOf(terminal: Terminal): string[] {
  const text = allRows(terminal).map((row) => row.text() + (row.wrapped ? "" : "\n")).join("");
  return text.trimEnd().split("\n").map((line) => line.trimEnd());
}

const size = fc.record({ cols: between(2, 12), rows: between(1, 7) });
const piece = fc.oneof(
  words,
  styles,
  fc.constantFrom("\r\n", "\r\n", "漢", "e\u0301", "👩\u200d💻"),
);

property(
  "text reads the same whatever resizes came while it was printed",
  fc.tuple(size, listOf(fc.oneof({ weight: 4, arbitrary: piece }, size), 60)),
  ([first, steps]) => {
    const terminal = new Probe(first);
    for (const step of steps) {
      if (typeof step === "string") terminal.feed(step);
      else terminal.resize(step);
    }
    const printed = steps.filter((step) => typeof step === "string").join("");
    const text = printed.replace(/\x1b.*?m/g, "").trimEnd();
    same(linesOf(terminal), text.split("\r\n").map((line) => line.trimEnd()));
  },
);

const CASES: [name: string, before: string, sizes: string, after: string, expected: string][] = [
  ["narrowing wraps a line", "abcdef", "4x4", "", "abcd\\ef"],
  ["widening joins a wrapped line", "abcdefgh", "9x4", "!", "abcdefgh!"],
  ["widening keeps a line break", "abcdef\r\ngh", "9x4", "", "abcdef|gh"],
  ["a wide character moves down whole", "abc漢", "4x4", "", "abc\\漢"],
  ["the gap before a wrapped wide character closes", "abcde漢", "9x4", "", "abcde漢"],
  ["the cursor stays on its character", "abcdef\x1b[5G", "3x4", "X", "abc\\dXf"],
  ["a pending wrap becomes the next column", "abcdef", "9x4", "g", "abcdefg"],
  ["shrinking drops blank rows before text", "a\r\nb", "6x2", "", "a|b"],
  ["growing brings rows back from the history", "a\r\nb\r\nc\r\nd", "6x2 6x4", "", "a|b|c|d"],
  ["a cleared screen stays clear", "a\n\n\n\n\n\x1b[H\x1b[Jb", "6x6", "", "b"],
  ["the alternate screen is cropped", "\x1b[?1049habcdef", "3x4", "", "abc"],
  ["the covered screen reflows", "abcde\x1b[?1049h", "3x4", "\x1b[?1049l!", "abc\\de!"],
  [
    "the covered screen keeps a pending wrap",
    "abcdef\x1b[?1049h",
    "3x4",
    "\x1b[?1049l!",
    "abc\\def\\!",
  ],
  ["the region is reset", "\x1b[1;2r", "6x3", "a\r\nb\r\nc", "a|b|c"],
  ["new columns get tab stops", "", "12x4", "\ta", "        a"],
];

for (const [name, before, sizes, after, expected] of CASES) {
  Deno.test(`resize: ${name}`, () => {
    const terminal = new Probe().feed(before);
    for (const [cols, rows] of sizes.split(" ").map((size) => size.split("x").map(Number))) {
      terminal.resize({ cols, rows });
    }
    same(dump(terminal.feed(after).screen.lines), expected);
  });
}
