import { deepStrictEqual as same, ok, throws } from "node:assert";
import { ByteReader, concatBytes } from "../../term/bytes.ts";
import type { Block } from "../../term/history/block.ts";
import { between, property } from "../../tests/support/fuzz.ts";
import { readHandover, writeHandover } from "./handover.ts";

const RECORDED = Deno.readFileSync(
  new URL("../../tests/compatibility/0.1.0/handover", import.meta.url),
);

const spool: Block[] = [];

function read(bytes: Uint8Array) {
  return readHandover(new ByteReader(bytes), { blockAt: (_, place) => spool[place] });
}

function written(bytes: Uint8Array) {
  const placeOf = (block: Block) =>
    spool.includes(block) ? spool.indexOf(block) : spool.push(block) - 1;
  return concatBytes([...writeHandover(read(bytes), placeOf)]);
}

Deno.test("a hand-over that is read and written again stays the same", () => {
  const once = written(RECORDED);
  ok(once.length > 500);
  same(written(once), once);
});

property("a hand-over that is cut short is refused", between(0, RECORDED.length - 1), (length) => {
  throws(() => read(RECORDED.subarray(0, length)), RangeError);
});
