/** A terminal's whole state as bytes, and back: JSON for the small parts, then the packed rows. */

import { type ByteReader, type ByteWriter, toBytes, toText } from "../bytes.ts";
import { packBlock, type RowBlock, unpackRows } from "../history/transcript.ts";
import type { ParserState } from "../parsing/parser.ts";
import type { Screen } from "../screen/screen.ts";
import { Terminal } from "../terminal.ts";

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
  history: { limit: number; pushed: number; cols: number };
}

function pick<T, K extends keyof T>(source: T, keys: readonly K[]): Pick<T, K> {
  return Object.fromEntries(keys.map((key) => [key, source[key]])) as Pick<T, K>;
}

/** Appends everything that {@link readTerminal} needs to `out`. */
export function writeTerminal(terminal: Terminal, out: ByteWriter): void {
  const { history, lines, covered } = terminal.screen;
  const header: Header = {
    screen: pick(terminal.screen, SCREEN_FIELDS),
    terminal: pick(terminal, TERMINAL_FIELDS),
    parser: terminal.parser.save(),
    history: {
      limit: history.limit,
      pushed: history.pushed,
      cols: history.cols,
    },
  };
  out.block(toBytes(JSON.stringify(header)));
  out.block(packBlock(lines).bytes);
  out.block(packBlock(covered).bytes);
  writeBlocks(history.blocks(), out);
}

/** Appends packed rows, for {@link readBlocks}. */
export function writeBlocks(blocks: readonly RowBlock[], out: ByteWriter): void {
  out.i32(blocks.length);
  for (const { bytes, ends, from, to } of blocks) {
    const start = from === 0 ? 0 : ends[from - 1];
    out.block(bytes.subarray(start));
    out.i32(to - from);
    for (let i = from; i < to; i++) out.i32(ends[i] - start);
  }
}

/** The rows that {@link writeBlocks} wrote, in memory of their own. */
export function readBlocks(from: ByteReader): (RowBlock & { ends: number[] })[] {
  return Array.from({ length: from.i32() }, () => {
    const bytes = from.block().slice(), ends: number[] = [];
    for (let left = from.i32(); left > 0; left--) ends.push(from.i32());
    return { bytes, ends, from: 0, to: ends.length };
  });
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
  for (const { bytes, ends } of readBlocks(from)) screen.history.pushBlock(bytes, ends);
  screen.history.pushed = header.history.pushed;
  screen.history.cols = header.history.cols;
  return terminal;
}
