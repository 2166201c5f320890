/**
 * A row as bytes, for history, the wire and snapshots: its text in UTF-8, with the control bytes
 * below as marks. A plain row costs one byte more than its text.
 */

import { type ByteReader, type ByteWriter, toBytes, toText } from "../bytes.ts";
import {
  CELL_WORDS,
  CODE_MASK,
  EXTRA_SHIFT,
  FIRST_CLUSTER,
  type Pen,
  plainPen,
  TAIL,
  WIDE,
} from "../screen/cell.ts";
import type { Row } from "../screen/row.ts";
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
export const END = 10;
/** Ends a row whose line continues on the next. */
export const END_WRAPPED = 11;

/** Marks from here up have a 16-bit length after them, so that a reader can skip those it does not know. */
const FIRST_ADDED_MARK = 12;

/** A style mark, a wide mark and four bytes of UTF-8. */
const MAX_CELL_BYTES = 14;
/** Link bytes kept per row: eight links of the longest kind, or hundreds of usual ones. */
const EXTRA_BUDGET = 32 * 1024;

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

/** Appends `row` to `out`. */
export function packRow(row: Row, out: ByteWriter): void {
  const cells = row.cells;
  const end = row.used * CELL_WORDS;
  const room = row.used * MAX_CELL_BYTES + row.clusters.length * MAX_CLUSTER_LENGTH * 3 + 1;
  let bytes = out.reserve(room);
  let at = out.length;
  let fg = 0, bg = 0, extra = 0, budget = EXTRA_BUDGET;
  for (let i = 0; i < end; i += CELL_WORDS) {
    const content = cells[i];
    if (cells[i + 1] !== fg || cells[i + 2] !== bg) {
      bytes[at] = STYLE;
      putWord(bytes, at + 1, fg = cells[i + 1]);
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
      const text = toBytes(budget > 0 ? row.extraAt(i / CELL_WORDS) : "");
      budget -= text.length;
      out.length = at;
      out.u8(EXTRA);
      out.u16(text.length);
      out.raw(text);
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

function takeCode(lead: number, from: ByteReader): number {
  let more = lead >= 0xf0 ? 3 : lead >= 0xe0 ? 2 : lead >= 0xc0 ? 1 : 0;
  let code = more === 0 ? 0 : lead & 63 >> more;
  while (more-- > 0) code = code << 6 | from.u8() & 63;
  return code < 0xa0 || code >= FIRST_CLUSTER || (code & ~0x7ff) === 0xd800 ? 0xfffd : code;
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
    if (!wide && pen.extra === "") x = takeAscii(from, row, x, pen);
    const byte = from.u8();
    let code = byte;
    if (byte >= 0x7f) code = takeCode(byte, from);
    else if (byte < 0x20) {
      switch (byte) {
        case BLANK:
          wide = 0;
          break;
        case STYLE:
          pen.fg = takeWord(from);
          pen.bg = takeWord(from);
          continue;
        case EXTRA:
          pen.extra = printable(toText(from.raw(from.u16())));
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

/** Appends the UTF-8 text of the packed rows in `bytes` to `out`, with a newline after each line. */
export function unpackText(bytes: Uint8Array, out: ByteWriter): void {
  const text = out.reserve(bytes.length);
  let at = out.length;
  for (let i = 0; i < bytes.length; i++) {
    const byte = bytes[i];
    if (byte >= 0x20 || byte === END) text[at++] = byte;
    else if (byte === BLANK) text[at++] = 0x20;
    else if (byte === STYLE) i += 8;
    else if (byte === CLUSTER) i += 1;
    else if (byte === EXTRA || byte >= FIRST_ADDED_MARK) {
      i += 2 + (bytes[i + 1] << 8 | bytes[i + 2]);
    }
  }
  out.length = at;
}
