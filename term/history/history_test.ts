import * as fc from "fast-check";
import { deepStrictEqual as same, ok, strictEqual as equal } from "node:assert";
import {
  allRows,
  dump,
  output,
  Probe,
  sizes,
  styles,
  words,
} from "../../tests/support/emulator.ts";
import { listOf, property } from "../../tests/support/fuzz.ts";
import { concatBytes, toText } from "../bytes.ts";
import { RGB } from "../screen/cell.ts";
import type { Terminal } from "../terminal.ts";
import { measureBlocks, packBlocks } from "./block_writer.ts";

const SIZE = { cols: 6, rows: 1 };

function numbers(from: number, to: number): string {
  return Array.from({ length: to - from }, (_, i) => `${from + i}\r\n`).join("");
}

Deno.test("the history keeps its newest lines, across many chunks", () => {
  same(dump(allRows(new Probe(SIZE, 3).feed(numbers(0, 30_000)))), "29997|29998|29999");
});

Deno.test("a wrapped line counts once", () => {
  same(dump(allRows(new Probe(SIZE, 2).feed("x\r\nabcdefgh\r\ny\r\n"))), "abcdef\\gh|y");
});

Deno.test("a history of no lines keeps nothing", () => {
  same(dump(allRows(new Probe(SIZE, 0).feed("a\r\nbcdefgh"))), "h");
});

Deno.test("an endless line is bounded", () => {
  const { history } = new Probe({ cols: 200, rows: 1 }, 2).feed("x".repeat(12_000_000)).screen;
  ok(history.weight > 0.9 * history.budget && history.weight < 1.1 * history.budget);
});

Deno.test("a transcript is unchanged by later output and resizes", () => {
  const terminal = new Probe(SIZE, 50).feed(numbers(0, 50)), transcript = terminal.transcript(true);
  terminal.resize({ cols: 6, rows: 5 });
  terminal.feed(numbers(100, 40_000));
  same(toText(concatBytes([...transcript.packedRows(0, 50)])), numbers(0, 50).replaceAll("\r", ""));
});

function textOf(terminal: Terminal): string {
  return allRows(terminal).map((row) => row.text() + (row.wrapped ? "" : "\n")).join("").trimEnd();
}

const line = fc.tuple(
  listOf(fc.oneof(words, styles, fc.constantFrom("漢字", "e\u0301", "👍🏽")), 6),
  fc
    .constantFrom(1, 1, 1, 40, 900),
).map(([parts, times]) => `${parts.join("").repeat(times)}.\x1b[m`);

property(
  "any series of resizes keeps every character of the history, wherever the cursor is",
  fc.tuple(listOf(line, 12), fc.boolean(), listOf(sizes, 6)),
  ([lines, isHome, series]) => {
    const terminal = new Probe({ cols: 9, rows: 5 }).feed(
      lines.join("\r\n") + (isHome ? "\x1b[H" : ""),
    );
    for (const size of series) {
      terminal.resize(size);
      equal(terminal.transcript(true).length, allRows(terminal).length);
    }
    terminal.resize({ cols: 11, rows: 4 });
    equal(textOf(terminal), lines.join("\n").replace(/\x1b.*?m/g, ""));
  },
);

property("a block measured from its bytes is the block that was written", output, (bytes) => {
  const [block] = packBlocks(new Probe({ cols: 9, rows: 5 }).feed(bytes).lines);
  same(measureBlocks(block.content.bytes)[0].content, block.content);
});

Deno.test("a line of a megabyte survives a narrow pane, which touches little of it", () => {
  const text = "0123456789".repeat(100_000),
    terminal = new Probe({ cols: 200, rows: 24 }).feed(text);
  const before = terminal.screen.history.wholeBlocks().slice(0, -2);
  for (let cols = 125; cols >= 5; cols--) terminal.resize({ cols, rows: 50 });
  ok(
    before.length > 3 &&
      before.every((block, i) => block === terminal.screen.history.wholeBlocks()[i]),
  );
  equal(textOf(terminal), text);
});

Deno.test("a link is held once, however many underline colours its cells have", () => {
  const cells = Array.from({ length: 200 * 100 }, (_, i) => `\x1b[58;2;${i >> 8};${i & 255};1mx`);
  const link = `;http://x/${"a".repeat(4000)}`;
  const terminal = new Probe({ cols: 200, rows: 50 }).feed(`\x1b]8;${link}\x07${cells.join("")}`);
  ok(terminal.screen.history.weight < 50 * 6000);
  same(allRows(terminal)[1].extraAt(199), { underline: RGB | 1 << 16 | 143 << 8 | 1, link });
});

Deno.test("the links of one row have a budget", () => {
  const links = Array.from({ length: 200 }, (_, i) => `\x1b]8;;a:${i}${"b".repeat(4000)}\x07x`);
  const [row] = new Probe({ cols: 200, rows: 2 }).feed(links.join("")).lines;
  same([row.text().length, row.extras.length], [200, 8]);
});
