import { deepStrictEqual as same } from "node:assert";
import * as fc from "fast-check";
import { counted, paired, Probe, styles, switched, words } from "../tests/support/emulator.ts";
import { between, listOf, property } from "../tests/support/fuzz.ts";
import { describeRows, Oracle } from "../tests/support/oracle.ts";
import { UNDERLINE_MASK } from "./screen/cell.ts";
import { AUTOWRAP, NEWLINE, ORIGIN } from "./screen/modes.ts";
import { defaultTabs, type Screen } from "./screen/screen.ts";

const sequence = fc.oneof(
  { weight: 5, arbitrary: words },
  { weight: 2, arbitrary: fc.constantFrom("é", "漢", "漢字", "e\u0301", "漢\u0301", "x\x1b[3b") },
  { weight: 3, arbitrary: fc.constantFrom("\r\n", "\n", "\r", "\b", "\t", "\v", "\x0e", "\x0f") },
  { weight: 6, arbitrary: counted("@ABCDEFGIJKLMPSTXZ`adeg") },
  { weight: 2, arbitrary: styles },
  { weight: 2, arbitrary: paired("H") },
  fc.constantFrom(..."DEHM", "(0", "(B", ")0", "(A", "#8", "c", "[!p").map((rest) => `\x1b${rest}`),
  // xterm.js saves a row of its scrollback rather than of the screen, so nothing scrolls in between.
  fc.tuple(paired("H"), styles).map((between) => `\x1b7${between.join("")}\x1b8`),
  paired("r"),
  switched("4", "20", "?6", "?7", "?1049"),
);

function hasRegion({ top, bottom, rows }: Screen): boolean {
  return bottom - top < rows;
}

/** Where xterm.js departs from xterm, which we follow: a pattern, and the states in which it does. */
const DEPARTURES: [RegExp, (screen: Screen) => unknown][] = [
  // Without autowrap it splits wide characters at the right edge.
  [/^[^\x1b]/, (s) => !(s.modes & AUTOWRAP) && s.lines[s.y].isTail(s.cols - 1)],
  [/漢/, (s) => !(s.modes & AUTOWRAP)],
  // It scrolls in the default background, and aligns with the pen and within the old region.
  [/\[\d*T/, (s) => s.pen.bg],
  [/#8/, (s) => s.pen.fg || s.pen.bg || hasRegion(s)],
  // It has a region and tabs for each screen, and saves no pending wrap, shift or underline style.
  [/1049/, (s) => hasRegion(s) || String(s.tabs) !== String(defaultTabs(0, s.cols))],
  [/\x1bH|\[\d*[gr]/, (s) => s.page === 1],
  [/1049l/, (s) => s.page === 0],
  [/1049h/, (s) => s.page === 1],
  [/1049h|\x1b7/, (s) => s.x === s.cols || s.pen.bg & UNDERLINE_MASK],
  [/[\x0e\x0f]|\x1b[()]|\[!p|\[\?6/, (s) => s.page === 1],
  // In origin mode it adds the top margin again on each relative move.
  [/\[\d*[A-G`ade]/, (s) => s.modes & ORIGIN && s.top > 0],
  // It ignores CBT at a pending wrap, throws on ED 1 in the last cell, and keeps LNM through RIS.
  [/\[\d*Z/, (s) => s.x === s.cols],
  [/\[1J/, (s) => s.column === s.cols - 1],
  [/\x1bc/, (s) => s.modes & NEWLINE],
];

/** The two differ on the style of what is left of a wide character, so such blanks compare as plain. */
function visible(rows: string[][], hasWide: boolean): string[] {
  return rows.map((row) => row.map((cell) => cell[0] === " " && hasWide ? " " : cell).join());
}

property(
  "the emulator agrees with xterm.js on text, attributes and the cursor",
  fc.tuple(fc.record({ cols: between(2, 12), rows: between(2, 7) }), listOf(sequence, 60)),
  ([size, sequences]) => {
    const ours = new Probe(size), { screen } = ours;
    using oracle = new Oracle(size);
    let hasWide = false;
    for (const text of sequences) {
      if (DEPARTURES.some(([pattern, applies]) => pattern.test(text) && applies(screen))) continue;
      hasWide ||= text.includes("漢");
      ours.feed(text);
      oracle.write(text);
      same(
        [visible(describeRows(screen.lines), hasWide), { x: screen.x, y: screen.y }],
        [visible(oracle.rows(), hasWide), oracle.cursor],
      );
    }
  },
);
