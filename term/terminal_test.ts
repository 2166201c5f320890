import { deepStrictEqual as same, ok } from "node:assert";
import * as fc from "fast-check";
import { output, Probe, sizes, stateOf, steps, take } from "../tests/support/emulator.ts";
import { cuts, cutUp, property } from "../tests/support/fuzz.ts";
import { CELL_WORDS, WIDE } from "./screen/cell.ts";
import type { Screen } from "./screen/screen.ts";

function checkSound({ lines, cols, rows, x, y, top, bottom, tabs }: Screen): void {
  ok(x >= 0 && x <= cols && y >= 0 && y < rows, "the cursor is on the screen");
  ok(top >= 0 && top < bottom && bottom <= rows, "the region is on the screen");
  same([new Set(lines).size, tabs.length], [rows, cols]);
  for (const row of lines) {
    ok(row.cols === cols && row.used <= cols, "a row has the screen's width");
    ok(row.cells.subarray(row.used * CELL_WORDS).every((word) => word === 0), "`used` is true");
    ok(!/[\x00-\x1f\x7f-\x9f]|undefined/.test(row.text()), "cells hold printable text");
    for (let at = 0; at <= cols; at++) {
      const afterWide = (row.cells[(at - 1) * CELL_WORDS] & WIDE) !== 0;
      ok(row.isTail(at) === afterWide, "a wide character has both halves");
    }
  }
}

property("any output and resizes leave a sound screen", fc.tuple(sizes, steps), ([size, steps]) => {
  const terminal = new Probe(size, 5);
  for (const step of steps) {
    take(terminal, step);
    checkSound(terminal.screen);
  }
});

property(
  "random bytes leave a terminal that a reset brings back",
  fc.uint8Array({ maxLength: 2000, size: "max" }),
  (bytes) => {
    const { screen } = new Probe().feed(bytes).feed("\x18\x1bcok");
    same(screen.lines.map((row) => row.text()), ["ok", "", "", ""]);
  },
  100,
);

property(
  "output split anywhere gives the same screen and answers",
  fc.tuple(sizes, output, cuts),
  ([size, bytes, places]) => {
    const whole = new Probe(size).feed(bytes);
    for (const pieces of [cutUp(bytes, places), cutUp(bytes, [...bytes.keys()])]) {
      const split = new Probe(size);
      for (const piece of pieces) split.feed(piece);
      same([stateOf(split), split.said], [stateOf(whole), whole.said]);
    }
  },
);
