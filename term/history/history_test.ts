import { deepStrictEqual as same, ok } from "node:assert";
import { allRows, dump, Probe } from "../../tests/support/emulator.ts";
import { concatBytes, toText } from "../bytes.ts";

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
  const { history } = new Probe(SIZE, 2).feed("x".repeat(100_000)).screen;
  ok(history.length > 100 && history.length < 1000);
});

Deno.test("a transcript is unchanged by later output and resizes", () => {
  const terminal = new Probe(SIZE, 50).feed(numbers(0, 50)), transcript = terminal.transcript(true);
  terminal.resize({ cols: 6, rows: 5 });
  terminal.feed(numbers(100, 40_000));
  same(toText(concatBytes([...transcript.packedRows(0, 50)])), numbers(0, 50).replaceAll("\r", ""));
});
