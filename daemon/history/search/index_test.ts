import { deepStrictEqual as same, ok, strictEqual as equal } from "node:assert";
import { toBytes } from "../../../term/bytes.ts";
import { Transcript } from "../../../term/history/transcript.ts";
import { Terminal } from "../../../term/terminal.ts";
import { answer } from "./index.ts";
import { type Ask, grep, seek } from "./queries.ts";

function indexOf(line: string, count: number) {
  const terminal = new Terminal({ cols: 200, rows: 2 }, 2 * count);
  terminal.write(toBytes(`${line}\r\n`.repeat(count)));
  return terminal.transcript(true);
}

const ask = ((...query) => Promise.resolve(answer(...query))) as Ask;

Deno.test("a search gives the matches around the one found, and wraps at both ends", async () => {
  const index = indexOf("ab ab ab\r\nnone", 500);
  const nth = (n: number) => ({ row: 2 * Math.floor(n / 3), offset: 3 * (n % 3) });
  const total = 1500;
  const cases = [[0, true, total - 1], [total, false, 0], [401, false, 401], [402, true, 401]];
  for (const [from, backward, found] of cases as [number, boolean, number][]) {
    const first = Math.max(0, found - 400), length = Math.min(total, found + 400) - first;
    const matches = Array.from({ length }, (_, i) => nth(first + i))
      .map((start) => ({ start, last: { ...start, offset: start.offset + 1 } }));
    same(await seek(ask, index, /(ab)?/g, nth(from), backward), {
      total,
      index: found,
      first,
      matches,
    });
  }
});

Deno.test("ten million matches cost no memory each", async () => {
  const index = indexOf("x".repeat(200), 50_000), before = Deno.memoryUsage().heapUsed;
  equal((await seek(ask, index, /x/g, { row: 0, offset: 0 }, true)).total, 10_000_000);
  ok(Deno.memoryUsage().heapUsed - before < 64 * 1024 * 1024);
});

Deno.test("matches are placed in the rows of the width that is looked at, across parts", async () => {
  const narrow = new Transcript(indexOf(`${"-".repeat(96)}mark`, 20_000).blocks, 49);
  const { total, matches, index, first } = await seek(ask, narrow, /mark/g, {
    row: 45_002,
    offset: 0,
  }, false);
  same([total, matches[index - first]], [20_000, {
    start: { row: 45_004, offset: 47 },
    last: { row: 45_005, offset: 1 },
  }]);
  const rows: number[] = [];
  for (let from: number | undefined = 0; from !== undefined;) {
    const { lines, next } = await grep(ask, narrow, /mark$/g, from);
    rows.push(...lines.map(({ row }) => row));
    from = next;
  }
  same(rows, Array.from({ length: 20_000 }, (_, i) => 3 * i));
});
