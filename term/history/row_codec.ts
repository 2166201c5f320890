/**
 * A row as bytes, for history, the wire and snapshots: its text in UTF-8, with the control bytes
 * below as marks. A plain row costs one byte more than its text.
 */

import { ByteReader, ByteWriter, toBytes, toText } from "../bytes.ts";
import {
  CELL_WORDS,
  CODE_MASK,
  COLOUR_MASK,
  EXTRA_SHIFT,
  FIRST_CLUSTER,
  FIRST_PICTURE,
  formatExtra,
  LAST_PICTURE,
  makeExtra,
  NO_EXTRA,
  parseExtra,
  type Pen,
  plainPen,
  TAB_END,
  TAIL,
  WIDE,
} from "../screen/cell.ts";
import { MAX_ROW_LINK_LENGTH, Row } from "../screen/row.ts";
import { MAX_CLUSTER_LENGTH, printable } from "../screen/unicode.ts";

export const BLANK = 0;
/** Then the foreground and background words, little-endian. */
export const STYLE = 1;
/** Then a 16-bit length and the pen's extra. */
const EXTRA = 2;
/** The next character takes two cells. */
export const NEXT_WIDE = 3;
/** Then an 8-bit length and the characters of one cell. */
export const CLUSTER = 4;
/** The last blank of a tab. */
export const TAB = 9;
export const END = 10;
/** Ends a row whose line continues on the next. */
export const END_WRAPPED = 11;

/** Marks from here up have a 16-bit length after them, so that a reader can skip those it does not know. */
const FIRST_ADDED_MARK = 12;
/** Then an underline colour, for the link that is in force. */
const UNDERLINE = 12;
/** Then the row's note. It comes first in its row. */
const NOTE = 13;
/** Then a run of a picture's cells, which are blanks or absent in the text. It comes last in its row. */
const PICTURE = 14;

/** A style mark, a wide mark and four bytes of UTF-8. */
const MAX_CELL_BYTES = 14;

function putCode(bytes: Uint8Array, at: number, code: number): number {
  if (code < 0x80) {
    bytes[at++] = code;
    return at;
  }
  if (code < 0x800) bytes[at++] = 0xc0 | code >> 6;
  else {
    if (code < 0x10000) bytes[at++] = 0xe0 | code >> 12;
    else {
      bytes[at++] = 0xf0 | code >> 18;
      bytes[at++] = 0x80 | code >> 12 & 63;
    }
    bytes[at++] = 0x80 | code >> 6 & 63;
  }
  bytes[at++] = 0x80 | code & 63;
  return at;
}

function putWord(bytes: Uint8Array, at: number, word: number): void {
  bytes[at] = word;
  bytes[at + 1] = word >> 8;
  bytes[at + 2] = word >> 16;
  bytes[at + 3] = word >> 24;
}

function putCluster(bytes: Uint8Array, start: number, cluster: string): number {
  let at = start + 2;
  for (let i = 0; i < cluster.length; i++) {
    const code = cluster.codePointAt(i)!;
    if (code > 0xffff) i++;
    at = putCode(bytes, at, code);
  }
  bytes[start] = CLUSTER;
  bytes[start + 1] = at - start - 2;
  return at;
}

function putNumber(out: ByteWriter, mark: number, value: number): void {
  out.u8(mark);
  out.u16(4);
  out.i32(value);
}

/** Appends `row` to `out`. */
export function packRow(row: Row, out: ByteWriter): void {
  if (row.hasPicture) return packPictured(row, out);
  if (row.note !== 0) putNumber(out, NOTE, row.note);
  const cells = row.cells;
  const end = row.used * CELL_WORDS;
  const room = row.used * MAX_CELL_BYTES + row.clusters.length * MAX_CLUSTER_LENGTH * 3 + 1;
  let bytes = out.reserve(room);
  let at = out.length;
  let fg = 0, bg = 0, extra = 0, link = "", budget = MAX_ROW_LINK_LENGTH;
  for (let i = 0; i < end; i += CELL_WORDS) {
    let content = cells[i], wanted = cells[i + 1];
    if (wanted === TAB_END) {
      wanted = 0;
      if (content === 0) content = TAB;
    }
    if (wanted !== fg || cells[i + 2] !== bg) {
      bytes[at] = STYLE;
      putWord(bytes, at + 1, fg = wanted);
      putWord(bytes, at + 5, bg = cells[i + 2]);
      at += 9;
    }
    if (content >>> 7 === 0 && extra === 0) {
      bytes[at++] = content;
      continue;
    }
    if (content & TAIL) continue;
    if (content >>> EXTRA_SHIFT !== extra) {
      extra = content >>> EXTRA_SHIFT;
      const wanted = row.extraAt(i / CELL_WORDS);
      out.length = at;
      if (wanted.link === link) putNumber(out, UNDERLINE, wanted.underline);
      else {
        const text = toBytes(budget > 0 ? formatExtra(wanted) : "");
        budget -= text.length;
        out.u8(EXTRA);
        out.u16(text.length);
        out.raw(text);
        link = wanted.link;
      }
      bytes = out.reserve(room);
      at = out.length;
    }
    if (content & WIDE) bytes[at++] = NEXT_WIDE;
    const code = content & CODE_MASK;
    at = code < FIRST_CLUSTER
      ? putCode(bytes, at, code)
      : putCluster(bytes, at, row.clusters[code - FIRST_CLUSTER]);
  }
  bytes[at++] = row.wrapped ? END_WRAPPED : END;
  out.length = at;
}

function packPictured(row: Row, out: ByteWriter): void {
  const runs = row.pictureRuns(), text = row.clone();
  for (const { x, count } of runs.toReversed()) text.erase(x, x + count, 0);
  packRow(Object.assign(text, { hasPicture: false, note: row.note }), out);
  out.length--;
  for (const { x, count, id, row, col } of runs) {
    out.u8(PICTURE);
    for (const value of [12, x, count, row, col]) out.u16(value);
    out.i32(id);
  }
  out.u8(row.wrapped ? END_WRAPPED : END);
}

function takePicture(from: ByteReader, into: Row): void {
  const x = from.u16(), count = from.u16(), row = from.u16() & 1023, col = from.u16();
  into.putPicture({ x, count, row, col, id: Math.max(FIRST_PICTURE, from.i32() & LAST_PICTURE) });
}

function takeCode(lead: number, from: ByteReader): number {
  let more = lead >= 0xf0 ? 3 : lead >= 0xe0 ? 2 : lead >= 0xc0 ? 1 : 0;
  let code = more === 0 ? 0 : lead & 63 >> more;
  while (more-- > 0) code = code << 6 | from.u8() & 63;
  return code < 0xa0 || code >= FIRST_CLUSTER || (code & ~0x7ff) === 0xd800 ? 0xfffd : code;
}

function takeNumber(from: ByteReader): number {
  return new ByteReader(from.raw(from.u16())).i32();
}

function takeWord(from: ByteReader): number {
  return from.u8() | from.u8() << 8 | from.u8() << 16 | from.u8() << 24;
}

/** Puts the run of ASCII that comes next at the end of `row`, from `x`, and returns its end. */
function takeAscii(from: ByteReader, row: Row, x: number, { fg, bg }: Pen): number {
  const { bytes } = from, { cells } = row;
  const stop = Math.min(bytes.length, from.offset + row.cols - x);
  let at = from.offset;
  for (let byte; at < stop && (byte = bytes[at]) >= 0x20 && byte < 0x7f; at++, x++) {
    cells[x * CELL_WORDS] = byte;
    cells[x * CELL_WORDS + 1] = fg;
    cells[x * CELL_WORDS + 2] = bg;
  }
  if (at > from.offset) row.used = x;
  from.offset = at;
  return x;
}

/**
 * Replaces `row` with the next packed row. The bytes may come from a hostile peer: control
 * characters are replaced and whatever does not fit the row is dropped.
 */
export function unpackRow(from: ByteReader, row: Row): void {
  row.clear(0);
  const pen = plainPen();
  let x = 0, wide = 0;
  for (;;) {
    if (!wide && pen.extra === NO_EXTRA) x = takeAscii(from, row, x, pen);
    const byte = from.u8();
    let code = byte;
    if (byte >= 0x7f) code = takeCode(byte, from);
    else if (byte < 0x20) {
      switch (byte) {
        case BLANK:
          wide = 0;
          break;
        case TAB:
          if (++x <= row.cols) row.markTab(x - 1, x);
          continue;
        case STYLE:
          pen.fg = takeWord(from);
          pen.bg = takeWord(from);
          continue;
        case EXTRA:
          pen.extra = parseExtra(printable(toText(from.raw(from.u16()))));
          continue;
        case UNDERLINE:
          pen.extra = makeExtra(takeNumber(from) & COLOUR_MASK, pen.extra.link);
          continue;
        case NOTE:
          row.note = takeNumber(from);
          continue;
        case PICTURE:
          takePicture(new ByteReader(from.raw(from.u16())), row);
          continue;
        case NEXT_WIDE:
          wide = WIDE;
          continue;
        case CLUSTER:
          code = row.clusterCode(cleanCluster(toText(from.raw(from.u8()))));
          break;
        case END:
        case END_WRAPPED:
          row.wrapped = byte === END_WRAPPED;
          return;
        default:
          if (byte < FIRST_ADDED_MARK) throw new RangeError(`unknown row mark ${byte}`);
          from.raw(from.u16());
          continue;
      }
    }
    const next = wide ? x + 2 : x + 1;
    if (next <= row.cols) row.put(x, code | wide, pen);
    x = next;
    wide = 0;
  }
}

function cleanCluster(cluster: string): string {
  return printable(cluster.slice(0, MAX_CLUSTER_LENGTH).toWellFormed()) || " ";
}

/** `rows`, one after another. */
export function packRows(rows: readonly Row[]): Uint8Array {
  const out = new ByteWriter();
  for (const row of rows) packRow(row, out);
  return out.view();
}

/** Every packed row in `bytes`, as rows of `cols` cells. */
export function unpackRows(bytes: Uint8Array, cols: number, limit: number): Row[] {
  const rows: Row[] = [];
  for (const reader = new ByteReader(bytes); !reader.done && rows.length < limit;) {
    const row = new Row(cols);
    unpackRow(reader, row);
    rows.push(row);
  }
  return rows;
}

/** The bytes that follow the mark at `at`, and are neither text nor further marks. */
function operandLength(bytes: Uint8Array, at: number): number {
  const mark = bytes[at];
  if (mark === EXTRA || mark >= FIRST_ADDED_MARK) return 2 + (bytes[at + 1] << 8 | bytes[at + 2]);
  return mark === STYLE ? 8 : mark === CLUSTER ? 1 : 0;
}

/** Tells `visit` the width of each character of the packed row at `at`. Returns where the row ends. */
export function walkRow(
  bytes: Uint8Array,
  at: number,
  visit: (span: number, isText: boolean) => void,
): number {
  for (let span = 1; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === END || byte === END_WRAPPED) return at + 1;
    if (byte === NEXT_WIDE) span = 2;
    else if (byte === BLANK || byte === TAB) visit(1, false);
    else if (byte < 0x20 && byte !== CLUSTER) at += operandLength(bytes, at);
    else if ((byte & 0xc0) !== 0x80) {
      visit(span, true);
      span = 1;
      if (byte === CLUSTER) at += 1 + bytes[at + 1];
    }
  }
  throw new RangeError("a row has no end");
}

/** Appends the UTF-8 text of the packed rows in `bytes` to `out`, with a newline after each line. */
export function unpackText(bytes: Uint8Array, out: ByteWriter): void {
  const text = out.reserve(bytes.length);
  // Blanks after a row's last character are only padding.
  let at = out.length, padding = 0, paddedTo = -1;
  for (let i = 0; i < bytes.length; i++) {
    const byte = bytes[i];
    if (byte >= 0x20) text[at++] = byte;
    else if (byte === BLANK || byte === TAB) {
      if (paddedTo !== at) padding = at;
      text[at++] = 0x20;
      paddedTo = at;
    } else if (byte === END || byte === END_WRAPPED) {
      if (paddedTo === at) at = padding;
      paddedTo = -1;
      if (byte === END) text[at++] = byte;
    } else i += operandLength(bytes, i);
  }
  out.length = at;
}

/** The note of the packed row that `bytes` start with. */
export function noteOf(bytes: Uint8Array, at = 0): number {
  return bytes[at] === NOTE ? takeNumber(new ByteReader(bytes, at + 1)) : 0;
}
