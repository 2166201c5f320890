/** A terminal's whole state as bytes, and back: JSON for the small parts, then the packed rows. */

import * as v from "valibot";
import { type ByteWriter, type PieceSource, toBytes, toText } from "../bytes.ts";
import { packRows, unpackRows } from "../history/row_codec.ts";
import { between, Integer } from "../numbers.ts";
import { formatExtra, MAX_SIZE, parseExtra } from "../screen/cell.ts";
import { SHELL_PHASES } from "../screen/prompt.ts";
import { Terminal } from "../terminal.ts";

const Pen = v.object({
  fg: Integer,
  bg: Integer,
  extra: v.pipe(v.string(), v.transform(parseExtra)),
});
const Charsets = v.pipe(v.array(v.string()), v.length(4));

/**
 * A field that is optional keeps the value of a new terminal when it is missing. Every field that is
 * added must be, because an older daemon's snapshot lacks it.
 */
const ScreenFields = v.object({
  cols: between(1, MAX_SIZE.cols),
  rows: between(1, MAX_SIZE.rows),
  ...v.partial(v.object({
    x: between(0, MAX_SIZE.cols),
    y: between(0, MAX_SIZE.rows - 1),
    pen: Pen,
    modes: Integer,
    top: between(0, MAX_SIZE.rows),
    bottom: between(0, MAX_SIZE.rows),
    left: between(0, MAX_SIZE.cols),
    right: between(0, MAX_SIZE.cols),
    edge: between(0, MAX_SIZE.cols),
    phase: v.picklist(SHELL_PHASES),
    forgets: v.boolean(),
    redrawsLast: v.boolean(),
    tabs: v.array(v.boolean()),
    charsets: Charsets,
    shift: between(0, 3),
    saved: v.array(v.object({
      x: Integer,
      y: Integer,
      pen: Pen,
      origin: v.boolean(),
      charsets: Charsets,
      shift: between(0, 3),
    })),
  })).entries,
});

const TerminalFields = v.partial(v.object({
  title: v.string(),
  titleStack: v.array(v.string()),
  cursorShape: Integer,
  otherKeys: Integer,
  keyboardStacks: v.array(v.array(Integer)),
  colours: v.record(v.string(), v.string()),
  palette: v.record(v.string(), Integer),
  savedModes: v.record(v.string(), v.boolean()),
  inputColumn: Integer,
  cellSize: v.object({ width: Integer, height: Integer }),
}));

const Header = v.object({
  screen: ScreenFields,
  terminal: TerminalFields,
  parser: v.optional(v.object({
    state: Integer,
    marks: Integer,
    params: v.array(Integer),
    colons: Integer,
    text: v.string(),
    utf8: v.tuple([Integer, Integer, Integer]),
  })),
  history: v.object({ limit: Integer, pushed: v.optional(Integer, 0) }),
});

/** The fields of `source` that `schema` names. */
function pick<E extends v.ObjectEntries, T extends Record<keyof E, unknown>>(
  source: T,
  schema: { entries: E },
): Pick<T, keyof E> {
  const entries = Object.keys(schema.entries).map((key) => [key, source[key]]);
  return Object.fromEntries(entries);
}

/** Appends all that {@link readTerminal} needs to `out`, but for the history, which is stored apart. */
export function writeTerminal(terminal: Terminal, out: ByteWriter): void {
  const { history: { limit, pushed }, lines, covered } = terminal.screen;
  const header = {
    screen: pick(terminal.screen, ScreenFields),
    terminal: pick(terminal, TerminalFields),
    parser: terminal.parser.save(),
    history: { limit, pushed },
  };
  const json = JSON.stringify(header, (key, value) => key === "extra" ? formatExtra(value) : value);
  out.block(toBytes(json));
  out.block(packRows(lines));
  out.block(packRows(covered));
}

/** A terminal that carries on exactly where the written one stood, even within a sequence. */
export function readTerminal(from: PieceSource): Terminal {
  const header = v.parse(Header, JSON.parse(toText(from.block())));
  const { cols, rows } = header.screen;
  const terminal = new Terminal({ cols, rows }, header.history.limit);
  const screen = Object.assign(terminal.screen, header.screen);
  Object.assign(terminal, header.terminal);
  if (header.parser) terminal.parser.restore(header.parser);
  screen.lines = unpackRows(from.block(), cols, rows);
  screen.covered = unpackRows(from.block(), cols, rows);
  if (screen.lines.length !== rows) throw new RangeError("a screen has rows missing");

  screen.history.pushed = header.history.pushed;

  return terminal;
}
