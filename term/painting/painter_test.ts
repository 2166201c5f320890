import { deepStrictEqual as same, ok } from "node:assert";
import * as fc from "fast-check";
import { counted, paired, Probe, sequences, styles, words } from "../../tests/support/emulator.ts";
import { between, listOf, property } from "../../tests/support/fuzz.ts";
import { describeRows, Oracle } from "../../tests/support/oracle.ts";
import { ByteWriter } from "../bytes.ts";
import type { Size } from "../screen/cell.ts";
import type { Row } from "../screen/row.ts";
import { Mirror, ScreenSender } from "../sync/screen_sync.ts";
import { Painter } from "./painter.ts";

const NO_AUTOWRAP = "\x1b[?7l";

/** A pane that fills the painter's terminal, drawn the way the wall draws it. */
class Pane {
  readonly terminal: Probe;
  readonly painter: Painter;
  readonly mirror = new Mirror();
  readonly #sender = new ScreenSender();

  constructor(size: Size) {
    this.terminal = new Probe(size);
    this.painter = new Painter(size);
  }

  /** The frame that shows the effect of `output`. */
  paint(output: string): string {
    const { mirror, painter } = this, out = new ByteWriter();
    this.#sender.write(this.terminal.feed(output), out);
    mirror.apply(out.view());
    for (const scroll of mirror.scrolls) painter.scroll(scroll, 0, mirror.cols);
    for (let y = mirror.changedTop; y < Math.min(mirror.changedBottom, mirror.lines.length); y++) {
      painter.edit(y).copy(0, mirror.lines[y], 0, mirror.cols);
    }
    mirror.settle();
    return painter.flush({ x: mirror.x, y: mirror.y });
  }
}

const size = fc.record({ cols: between(2, 16), rows: between(1, 6) });

function framesOf(sequence: fc.Arbitrary<string>): fc.Arbitrary<string[]> {
  return listOf(listOf(sequence, 8).map((parts) => parts.join("")), 12);
}

// Emoji are left to the next property: xterm.js counts their cells by an older Unicode.
const agreed = fc.oneof(
  words,
  styles,
  fc.constantFrom("\r\n", "\r\n", "\x1bM", "é", "─", "漢字", "e\u0301", "→"),
  counted("@JKLMPSTX"),
  fc.oneof(paired("H"), paired("r")),
);

property(
  "xterm.js shows what the painter drew",
  fc.tuple(size, framesOf(agreed)),
  ([size, frames]) => {
    const pane = new Pane(size), { mirror } = pane;
    using oracle = new Oracle(size);
    oracle.write(NO_AUTOWRAP);
    for (const frame of frames) {
      oracle.write(pane.paint(frame));
      same(oracle.rows().map(String), describeRows(mirror.lines).map(String));
      same(oracle.cursor, { x: mirror.x, y: mirror.y });
    }
  },
  200,
);

// Two cells that would make one emoji if printed in turn are joined by any such terminal.
const whole = sequences.filter((text) => !/^[\u{1f3fd}\u{1f1f3}\u200d]$/u.test(text));

function withLinks(rows: Row[]): string[] {
  return describeRows(rows).map((row, y) => row.map((cell, x) => cell + rows[y].extraAt(x)).join());
}

property(
  "a terminal that knows clusters and links shows what the painter drew",
  fc.tuple(size, framesOf(whole)),
  ([size, frames]) => {
    const pane = new Pane(size), outer = new Probe(size).feed(NO_AUTOWRAP);
    for (const frame of frames) {
      outer.feed(pane.paint(frame));
      same(withLinks(outer.screen.lines), withLinks(pane.mirror.lines));
    }
  },
);

const SIZE = { cols: 20, rows: 3 };

Deno.test("an unchanged picture paints nothing, and an echo only its character", () => {
  const pane = new Pane(SIZE);
  pane.paint("$ ");
  same([pane.paint("\r$ "), pane.paint("a")], ["", "a"]);
});

Deno.test("the painter erases only with ECH", () => {
  const pane = new Pane(SIZE);
  pane.paint("0123456789");
  same(pane.paint("\x1b[2J"), "\r\x1b[10X\x1b[11G");
});

Deno.test("the cursor is placed anew after a character of disputed width", () => {
  ok(new Pane(SIZE).paint("😀a").includes("😀\x1b[1;3Ha"));
});

Deno.test("a narrow pane scrolls only on a terminal with side margins", () => {
  const painter = new Painter(SIZE), scroll = { top: 0, bottom: 3, count: 1 };
  painter.scroll(scroll, 5, 10);
  same(painter.flush(), "");
  painter.sideMargins = true;
  painter.scroll(scroll, 5, 10);
  same(painter.flush(), "\x1b[?69h\x1b[6;15s\x1b[1;3r\x1b[1S\x1b[r\x1b[?69l");
});
