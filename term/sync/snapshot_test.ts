import * as fc from "fast-check";
import { deepStrictEqual as same, throws } from "node:assert";
import { output, Probe, sizes, stateOf, steps, take } from "../../tests/support/emulator.ts";
import { cutUp, property } from "../../tests/support/fuzz.ts";
import { ByteReader, ByteWriter, toBytes } from "../bytes.ts";
import type { Terminal } from "../terminal.ts";
import { readTerminal, writeTerminal } from "./snapshot.ts";

function written(terminal: Terminal): Uint8Array {
  const out = new ByteWriter();
  writeTerminal(terminal, out);
  return out.view();
}

/** Checks that a copy made now and `original` behave alike through `rest`. */
function checkCopy(original: Probe, rest: Parameters<typeof take>[1][]): void {
  const copy = readTerminal(new ByteReader(written(original))), listener = new Probe();
  copy.host = listener.host;
  copy.screen.history.adopt(original.screen.history.wholeBlocks());
  original.said.length = 0;
  for (const step of rest) for (const terminal of [original, copy]) take(terminal, step);
  same([stateOf(copy), listener.said], [stateOf(original), original.said]);
}

property(
  "a terminal written out at any byte and read back carries on the same",
  fc.tuple(sizes, steps, output, fc.nat(), steps),
  ([size, before, bytes, place, after]) => {
    const terminal = new Probe(size, 6);
    const [head, tail] = cutUp(bytes, [place]);
    for (const step of [...before, head]) take(terminal, step);
    checkCopy(terminal, [tail, ...after]);
  },
  200,
);

Deno.test("a snapshot may fall inside every kind of sequence", () => {
  const bytes = toBytes(
    "😀\x1b[38:2::1:2:3ma\x1b(0q\x1b]2;é\x1b\\\x1bP$qm\x1b\\\x1b_x\x1b\\\x1b[?6$p",
  );
  for (const at of bytes.keys()) checkCopy(new Probe().feed(bytes.slice(0, at)), [bytes.slice(at)]);
});

Deno.test("a snapshot keeps a history of many chunks", () => {
  const lines = Array.from({ length: 3000 }, (_, i) => `\x1b[3${i % 8}m${i} `.repeat(6) + "\r\n");
  const terminal = new Probe({ cols: 20, rows: 3 }, 1500).feed(lines.join(""));
  checkCopy(terminal, [toBytes(lines.slice(0, 700).join(""))]);
});

Deno.test("a snapshot that is cut short is refused", () => {
  const bytes = written(new Probe().feed("a\n".repeat(9)));
  for (const end of bytes.keys()) throws(() => readTerminal(new ByteReader(bytes.slice(0, end))));
});
