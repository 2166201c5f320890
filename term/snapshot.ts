/** A terminal's whole state as bytes, and back: JSON for the small parts, then the packed rows. */

import { type ByteReader, type ByteWriter, toBytes, toText } from "./bytes.ts";
import type { ParserState } from "./parser.ts";
import type { Screen } from "./screen.ts";
import { Terminal } from "./terminal.ts";
import { packBlock, unpackRows } from "./transcript.ts";

// deno-fmt-ignore
const SCREEN_FIELDS = [
  "cols", "rows", "x", "y", "pen", "modes", "top", "bottom", "tabs", "charsets", "shift", "saved",
] as const;
// deno-fmt-ignore
const TERMINAL_FIELDS = [
  "title", "titleStack", "cursorShape", "otherKeys", "keyboardStacks", "colours",
] as const;

interface Header {
  screen: Pick<Screen, typeof SCREEN_FIELDS[number]>;
  terminal: Pick<Terminal, typeof TERMINAL_FIELDS[number]>;
  parser: ParserState;
  history: { limit: number; pushed: number; blocks: number; cols?: number };
}

function pick<T, K extends keyof T>(source: T, keys: readonly K[]): Pick<T, K> {
  return Object.fromEntries(keys.map((key) => [key, source[key]])) as Pick<T, K>;
}

/** Appends everything that {@link readTerminal} needs to `out`. */
export function writeTerminal(terminal: Terminal, out: ByteWriter): void {
  const { history, lines, covered } = terminal.screen;
  const blocks = history.blocks();
  const header: Header = {
    screen: pick(terminal.screen, SCREEN_FIELDS),
    terminal: pick(terminal, TERMINAL_FIELDS),
    parser: terminal.parser.save(),
    history: {
      limit: history.limit,
      pushed: history.pushed,
      blocks: blocks.length,
      cols: history.cols,
    },
  };
  out.block(toBytes(JSON.stringify(header)));
  out.block(packBlock(lines).bytes);
  out.block(packBlock(covered).bytes);
  for (const { bytes, ends, from, to } of blocks) {
    const start = from === 0 ? 0 : ends[from - 1];
    out.block(bytes.subarray(start));
    out.i32(to - from);
    for (let i = from; i < to; i++) out.i32(ends[i] - start);
  }
}

/** A terminal that carries on exactly where the written one stood, even within a sequence. */
export function readTerminal(from: ByteReader): Terminal {
  const header: Header = JSON.parse(toText(from.block()));
  const { cols, rows } = header.screen;
  const terminal = new Terminal({ cols, rows }, header.history.limit);
  const screen = Object.assign(terminal.screen, pick(header.screen, SCREEN_FIELDS));
  Object.assign(terminal, pick(header.terminal, TERMINAL_FIELDS));
  terminal.parser.restore(header.parser);
  screen.lines = unpackRows(from.block(), cols, rows);
  screen.covered = unpackRows(from.block(), cols, rows);
  if (screen.lines.length !== rows) throw new RangeError("a screen has rows missing");
  for (let i = 0; i < header.history.blocks; i++) {
    const bytes = from.block().slice();
    screen.history.pushBlock(bytes, Array.from({ length: from.i32() }, () => from.i32()));
  }
  screen.history.pushed = header.history.pushed;
  screen.history.cols = header.history.cols ?? 0;
  return terminal;
}
