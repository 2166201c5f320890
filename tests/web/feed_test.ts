import { deepStrictEqual as same } from "node:assert";
import xterm from "@xterm/headless";
import * as fc from "fast-check";
import { ByteWriter } from "../../term/bytes.ts";
import type { Size } from "../../term/screen/cell.ts";
import { Mirror, ScreenSender } from "../../term/sync/screen_sync.ts";
import { Feed, textWithin } from "../../web/feed.ts";
import { daemonWidths } from "../../web/page/widths.ts";
import {
  counted,
  output,
  paired,
  Probe,
  sequences,
  styles,
  take,
  words,
} from "../support/emulator.ts";
import { between, listOf, property } from "../support/fuzz.ts";
import { describeRows, Oracle } from "../support/oracle.ts";

/** A session as the hub sees it. */
class Watched {
  readonly mirror = new Mirror();
  readonly feed = new Feed();
  readonly #session: Probe;
  readonly #sender = new ScreenSender();

  constructor(size: Size) {
    this.#session = new Probe(size);
  }

  take(step: string | Uint8Array | Size): void {
    if (typeof step === "string") this.#session.feed(step);
    else take(this.#session, step);
    const out = new ByteWriter();
    this.#sender.write(this.#session, out);
    this.mirror.apply(out.view());
    this.mirror.settle();
  }
}

// xterm.js has no terminal of one column.
const size = fc.record({ cols: between(2, 12), rows: between(1, 6) });

/** Steps, and whether a paint follows each: a tab that is behind misses some. */
function runsOf<T>(step: fc.Arbitrary<T>): fc.Arbitrary<[T, boolean][]> {
  return listOf(fc.tuple(step, fc.boolean()), 16);
}

function joined(sequence: fc.Arbitrary<string>): fc.Arbitrary<string> {
  return listOf(sequence, 8).map((parts) => parts.join(""));
}

property(
  "after any output, resizes and paints, the page's terminal has each character in its cell",
  fc.tuple(size, runsOf(fc.oneof(output, joined(sequences), size))),
  ([size, run]) => {
    const watched = new Watched(size), { mirror, feed } = watched;
    const terminal = new xterm.Terminal({ allowProposedApi: true, scrollback: 0, logLevel: "off" });
    terminal.unicode.register(daemonWidths());
    terminal.unicode.activeVersion = "mux";
    const core = (terminal as unknown as { _core: { writeSync(text: string): void } })._core;
    for (const [step, isPainted] of run) {
      watched.take(step);
      if (!isPainted) continue;
      const { cols, rows, output, beforeResize } = feed.paint(mirror);
      if (beforeResize) {
        core.writeSync(beforeResize);
        terminal.resize(cols, rows);
      }
      core.writeSync(output);
      const shown = terminal.buffer.active;
      const cells = (textAt: (x: number, y: number) => string) =>
        mirror.lines.map((row, y) =>
          Array.from({ length: cols }, (_, x) => row.isTail(x) ? "~" : textAt(x, y) || " ").join()
        );
      same(
        cells((x, y) => shown.getLine(shown.baseY + y)!.getCell(x)!.getChars()),
        // xterm.js drops byte order marks, which take no room.
        cells((x, y) => textWithin(mirror.lines[y], x).replaceAll("\ufeff", "")),
      );
      same([shown.cursorX, shown.cursorY], [mirror.x, mirror.y]);
    }
    terminal.dispose();
  },
  200,
);

const styled = fc.oneof(
  words,
  styles,
  fc.constantFrom("\r\n", "\x1bM", "─", "漢字", "e\u0301"),
  counted("@JKLMPSTX"),
  paired("H"),
);

property(
  "after any paints, the page's terminal has each cell's colours and style",
  fc.tuple(size, runsOf(joined(styled))),
  ([size, run]) => {
    const watched = new Watched(size), { mirror, feed } = watched;
    using oracle = new Oracle(size);
    for (const [step, isPainted] of run) {
      watched.take(step);
      if (!isPainted) continue;
      oracle.write(feed.paint(mirror).output);
      same(oracle.rows().map(String), describeRows(mirror.lines).map(String));
    }
  },
  200,
);
