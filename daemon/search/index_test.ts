import { deepStrictEqual as same, ok, strictEqual as equal } from "node:assert";
import { toBytes } from "../../term/bytes.ts";
import { Terminal } from "../../term/terminal.ts";
import { TextIndex } from "./index.ts";

function indexOf(line: string, count: number) {
  const terminal = new Terminal({ cols: 200, rows: 2 }, 2 * count);
  terminal.write(toBytes(`${line}\r\n`.repeat(count)));
  return new TextIndex(terminal.transcript(true).blocks);
}

Deno.test("a search gives the matches around the one found, and wraps at both ends", () => {
  const index = indexOf("ab ab ab\r\nnone", 500);
  const nth = (n: number) => ({ row: 2 * Math.floor(n / 3), offset: 3 * (n % 3) });
  const total = 1500;
  const cases = [[0, true, total - 1], [total, false, 0], [401, false, 401], [402, true, 401]];
  for (const [from, backward, found] of cases as [number, boolean, number][]) {
    const first = Math.max(0, found - 400), length = Math.min(total, found + 400) - first;
    const matches = Array.from({ length }, (_, i) => nth(first + i))
      .map((start) => ({ start, last: { ...start, offset: start.offset + 1 } }));
    same(index.seek(/(ab)?/g, nth(from), backward), { total, index: found, first, matches });
  }
});

Deno.test("ten million matches cost no memory each", () => {
  const index = indexOf("x".repeat(200), 50_000), before = Deno.memoryUsage().heapUsed;
  equal(index.seek(/x/g, { row: 0, offset: 0 }, true).total, 10_000_000);
  ok(Deno.memoryUsage().heapUsed - before < 64 * 1024 * 1024);
});
