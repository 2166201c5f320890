import * as fc from "fast-check";
import { deepStrictEqual as same, ok } from "node:assert";
import { clusters, sequences, stateOf, styles, words } from "../../tests/support/emulator.ts";
import { between, listOf, property } from "../../tests/support/fuzz.ts";
import { concatBytes, toBytes } from "../bytes.ts";
import { Transcript } from "../history/transcript.ts";
import { Terminal } from "../terminal.ts";
import { printLines } from "./flood.ts";

const line = fc.oneof(
  { weight: 40, arbitrary: fc.oneof(words, clusters).map(toBytes) },
  { weight: 20, arbitrary: fc.constant(toBytes("\r\n")) },
  {
    weight: 8,
    arbitrary: fc.constantFrom("\t", "\x1b[K", "\x1b[m", "\x1b[1;31m", "\x7f").map(toBytes),
  },
  { weight: 3, arbitrary: styles.map(toBytes) },
  { weight: 1, arbitrary: sequences.map(toBytes) },
  { weight: 1, arbitrary: fc.uint8Array({ maxLength: 4 }) },
);

property(
  "a flood leaves a terminal exactly as the same output in small writes does",
  fc.record({
    cols: between(1, 30),
    rows: between(1, 9),
    history: fc.constantFrom(0, 3, 50, 10_000),
    parts: listOf(line, 60),
  }),
  ({ cols, rows, history, parts }) => {
    const round = concatBytes([...parts, toBytes("\x1b[m\r\n")]);
    const flood = concatBytes(new Array(Math.ceil(5000 / round.length)).fill(round));
    const whole = new Terminal({ cols, rows }, history),
      dripped = new Terminal({ cols, rows }, history);
    whole.write(flood);
    for (let at = 0; at < flood.length; at += 1000) dripped.write(flood.subarray(at, at + 1000));
    same(stateOf(whole), stateOf(dripped));
  },
  150,
);

Deno.test("the fast lane takes text, colours, tabs and emoji, and stops before a cursor move", () => {
  const { screen } = new Terminal({ cols: 10, rows: 1 });
  const ordinary = "plain and wrapped\r\n\x1b[31mred\x1b[m\x1b[K\tx\r\n漢 ❤\ufe0f 👩‍💻 e\u0301\r\n";
  const bytes = toBytes(`${ordinary}up\x1b[A\r\nmore\r\n`);
  same(printLines(screen, bytes, 0, bytes.length), toBytes(ordinary).length);
  same(new Transcript(screen.history.blocks(), screen.cols).length, 4);
});

Deno.test("a write that runs late stops early, and the rest can follow", () => {
  const bytes = toBytes("\x1b#8".repeat(2000) + "\x1b[Hend");
  const hurried = new Terminal({ cols: 9, rows: 3 }), patient = new Terminal({ cols: 9, rows: 3 });
  const taken = hurried.write(bytes, () => true);
  ok(taken > 0 && taken < 300, `${taken}`);
  hurried.write(bytes.subarray(taken));
  patient.write(bytes);
  same(stateOf(hurried), stateOf(patient));
});
