import { deepStrictEqual as same } from "node:assert";
import { cellsOf, dump, Probe } from "../../tests/support/emulator.ts";
import { MAX_CLUSTER_LENGTH } from "./unicode.ts";

const FAMILY = "👨\u200d👩\u200d👧\u200d👦";

/** `~` is the right half of a wide character. */
const CASES: [name: string, output: string, cells: string][] = [
  ["a mark joins its letter", "e\u0301x", "e\u0301,x"],
  ["a mark joins a wide character", "漢\u0301x", "漢\u0301,~,x"],
  ["a mark joins the last column", "abcdee\u0301", "a,b,c,d,e,e\u0301"],
  ["a mark with nothing before it is dropped", "\u0301x", "x"],
  ["Hangul letters make one syllable", "\u1112\u1161\u11abx", "\u1112\u1161\u11ab,~,x"],
  ["an emoji is wide", "😀😀", "😀,~,😀,~"],
  ["a skin tone joins an emoji", "👍🏽x", "👍🏽,~,x"],
  ["a skin tone does not join a letter", "a🏽", "a,🏽,~"],
  ["joiners make one emoji of several", `${FAMILY}x`, `${FAMILY},~,x`],
  ["a joiner does not glue letters", "a\u200db", "a\u200d,b"],
  ["a text symbol is narrow", "❤x", "❤,x"],
  ["the emoji selector widens it", "❤\ufe0fx", "❤\ufe0f,~,x"],
  ["the emoji selector does not widen a letter", "a\ufe0fx", "a\ufe0f,x"],
  ["a keycap is wide", "1\ufe0f\u20e3x", "1\ufe0f\u20e3,~,x"],
  ["flags are pairs", "🇳🇴🇸🇪🇳", "🇳🇴,~,🇸🇪,~,🇳"],
  ["direction overrides are dropped", "a\u202eb\u2068c\u2069\u2028", "a,b,c"],
  ["REP repeats a whole cluster", "e\u0301\x1b[b", "e\u0301,e\u0301"],
];

for (const [name, output, cells] of CASES) {
  Deno.test(`clusters: ${name}`, () => {
    same(cellsOf(new Probe().feed(output).screen.lines)[0].replace(/,+$/, ""), cells);
  });
}

Deno.test("a symbol that widens in the last column moves to the next row", () => {
  same(dump(new Probe().feed("abcde❤\ufe0fx").screen.lines), "abcde\\❤\ufe0fx");
});

Deno.test("an endless run of marks is cut, and what follows is printed", () => {
  const [row] = new Probe().feed(`e${"\u0301".repeat(10_000)}x`).screen.lines;
  same([row.textAt(0).length, row.textAt(1)], [MAX_CLUSTER_LENGTH - 1, "x"]);
});

Deno.test("rewriting a row for ever does not grow its tables", () => {
  const terminal = new Probe();
  for (let i = 0; i < 1000; i++) terminal.feed(`\r\x1b]8;;u:${i}\x07e\u0301`);
  const [row] = terminal.screen.lines;
  same([row.text(), row.extraAt(0).link], ["e\u0301", ";u:999"]);
  same([row.clusters.length < 20, row.extras.length < 20], [true, true]);
});

Deno.test("a wide character on a screen one column wide is dropped", () => {
  same(dump(new Probe({ cols: 1, rows: 2 }).feed("漢a").screen.lines), "a");
});
