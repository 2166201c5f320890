/**
 * Turns ordinary lines of output straight into packed rows, without ever making cells of them. It
 * knows text, tabs, SGR and CR LF, and stops before the first line that holds anything else.
 * Throughout, `four` is the next four bytes of input, with the first in the lowest bits.
 */

import { ByteWriter } from "../bytes.ts";
import { HAS_WIDE, WIDTH_SHIFT, WRAPS } from "../history/block.ts";
import { BLANK, CLUSTER, END, END_WRAPPED, NEXT_WIDE, STYLE, TAB } from "../history/row_codec.ts";
import { PLACEHOLDER } from "../images/picture.ts";
import { COLOUR_MASK, NO_EXTRA, type Pen, plainPen } from "../screen/cell.ts";
import {
  joins,
  LEAST_PICTOGRAPH,
  MAX_CLUSTER_LENGTH,
  MAY_JOIN,
  traitsOf,
  widens,
  WIDTH_MASK,
} from "../screen/unicode.ts";
import { Params } from "./parser.ts";
import { applySgr } from "./sgr.ts";

/** What a step returns, in place of a position, for something that the packer does not know. */
const UNKNOWN = -1;
/** One step writes at most a row, of four bytes a cell, and these marks. */
const STEP_MARKS = 32;

/** Zero if all of `four` is printable ASCII. Else the first byte that is not has its high bit set. */
function unprintables(four: number): number {
  return (four - 0x20202020 | four + 0x01010101) & 0x80808080;
}

function firstSetByte(bits: number): number {
  const lowestBit = bits & (~bits + 1);
  return (31 - Math.clz32(lowestBit)) >> 3;
}

/** The character from U+00A0 up that `four` starts with. */
function decode(four: number): number {
  const second = four >> 8 & 63;
  let code = UNKNOWN;
  if ((four & 0xc0c0f0) === 0x8080e0) {
    code = (four & 15) << 12 | second << 6 | four >> 16 & 63;
    if (code < 0x800 || (code & ~0x7ff) === 0xd800) return UNKNOWN;
  } else if ((four & 0xc0e0) === 0x80c0) {
    code = (four & 31) << 6 | second;
    if (code < 0xa0) return UNKNOWN;
  } else if ((four & 0xc0c0c0f8) === (0x808080f0 | 0)) {
    code = (four & 7) << 18 | second << 12 | (four >> 16 & 63) << 6 | four >> 24 & 63;
    if (code < 0x10000 || code > 0x10ffff || code === PLACEHOLDER) return UNKNOWN;
  }
  return code;
}

/** Whether a character of `traits` could continue the cell that starts with `first`. */
function mayJoin(first: number, traits: number): boolean {
  return (traits & WIDTH_MASK) === 0 || ((traits & MAY_JOIN) !== 0 && first >= LEAST_PICTOGRAPH);
}

/** In UTF-8. */
function sizeOf(code: number): number {
  return code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
}

/** One packer serves any number of screens, one call at a time. */
export class LinePacker {
  readonly out: ByteWriter = new ByteWriter(0);
  /** Where each of the first `count` rows ends in `out`. */
  readonly ends: number[] = [];
  /** The rest of what a block keeps of each. */
  readonly words: number[] = [];
  count = 0;
  #output: DataView = new DataView(this.out.bytes.buffer);
  readonly #params = new Params();
  readonly #pen = plainPen();
  /** The rows so far, with those of a line that may yet be given up. */
  #rows = 0;
  #cols = 0;
  #x = 0;
  /** Where the row's text ends, and whether any of it is wide. */
  #textEnd = 0;
  #wide = 0;
  /** The style that the row has been written in so far. */
  #fg = 0;
  #bg = 0;
  /** The last cell: where its bytes start, its first and last characters, and its UTF-16 length. */
  #cell = 0;
  #first = 0;
  #last = 0;
  #units = 0;

  /**
   * Packs the whole lines from `at`, as they would print on blank rows with `tabs.length` columns.
   * Returns where they end, and leaves `pen` as it is there.
   */
  pack(bytes: Uint8Array, at: number, end: number, pen: Pen, tabs: readonly boolean[]): number {
    const input = new DataView(bytes.buffer, bytes.byteOffset);
    Object.assign(this.#pen, pen);
    this.#cols = tabs.length;
    this.count = this.#rows = this.out.length = 0;
    this.#startRow();
    for (let next; (next = this.#line(bytes, input, at, end, tabs)) !== UNKNOWN; at = next) {
      this.count = this.#rows;
      pen.fg = this.#pen.fg;
      pen.bg = this.#pen.bg;
    }
    return at;
  }

  #line(
    bytes: Uint8Array,
    input: DataView,
    at: number,
    end: number,
    tabs: readonly boolean[],
  ): number {
    const out = this.out, room = 4 * this.#cols + STEP_MARKS;
    // No step looks more than four bytes ahead without checking.
    while (at !== UNKNOWN && at + 4 <= end) {
      if (out.length + room > out.bytes.length) {
        this.#output = new DataView(out.reserve(room).buffer);
      }
      const byte = bytes[at];
      if (byte >= 0x80) at = this.#characters(input, at, end);
      else if (byte >= 0x20 && byte !== 0x7f) at = this.#ascii(input, at, end);
      else if (byte === 0x1b) at = this.#sequence(bytes, at, end);
      else if (byte === 0x09) at = this.#tab(tabs) ? at + 1 : UNKNOWN;
      else return byte === 0x0d && bytes[at + 1] === 0x0a && this.#endRow(END) ? at + 2 : UNKNOWN;
    }
    return UNKNOWN;
  }

  /** False if the next row would not start blank, because a background is set. */
  #endRow(mark: number): boolean {
    this.out.bytes[this.out.length++] = mark;
    this.words[this.#rows] = this.#textEnd << WIDTH_SHIFT | this.#wide | (mark === END ? 0 : WRAPS);
    this.ends[this.#rows++] = this.out.length;
    this.#startRow();
    return (this.#pen.bg & COLOUR_MASK) === 0;
  }

  #startRow(): void {
    this.#x = this.#textEnd = this.#wide = 0;
    this.#fg = this.#bg = this.#first = 0;
  }

  #style(fg: number, bg: number): void {
    if (fg === this.#fg && bg === this.#bg) return;
    const at = this.out.length;
    this.out.bytes[at] = STYLE;
    this.#output.setInt32(at + 1, this.#fg = fg, true);
    this.#output.setInt32(at + 5, this.#bg = bg, true);
    this.out.length += 9;
  }

  /** Packs as much printable ASCII as fits the row, four bytes at a time. */
  #ascii(input: DataView, at: number, end: number): number {
    const most = Math.min(this.#cols - this.#x, end - at - 3);
    if (most === 0) return this.#endRow(END_WRAPPED) ? at : UNKNOWN;
    this.#style(this.#pen.fg, this.#pen.bg);
    const output = this.#output, to = this.out.length;
    let size = 0;
    for (; size < most; size += 4) {
      const four = input.getInt32(at + size, true), marks = unprintables(four);
      output.setInt32(to + size, four, true);
      if (marks === 0) continue;
      size += firstSetByte(marks);
      break;
    }
    size = Math.min(size, most);
    this.#textEnd = this.#x += size;
    this.out.length = to + size;
    this.#noteCell(to + size - 1, input.getUint8(at + size - 1));
    return at + size;
  }

  /** Packs a character that is not ASCII, then any more that join nothing, and the spaces between. */
  #characters(input: DataView, at: number, end: number): number {
    let four = input.getInt32(at, true), code = decode(four);
    if (code === UNKNOWN) return UNKNOWN;
    const first = this.#first;
    let traits = traitsOf(code), width = traits & WIDTH_MASK;
    if (mayJoin(first, traits)) {
      if (first !== 0 && joins(first, this.#last, this.#isAlone(), code)) {
        return this.#join(code, four, sizeOf(code)) ? at + sizeOf(code) : UNKNOWN;
      }
      if (width === 0) return UNKNOWN;
    }
    const output = this.#output, cols = this.#cols;
    let x = this.#x;
    if (x + width > cols) return this.#endRow(END_WRAPPED) ? at : UNKNOWN;
    this.#style(this.#pen.fg, this.#pen.bg);
    let to = this.out.length, cell = to;
    for (;;) {
      cell = to;
      if (width === 2) {
        output.setUint8(to++, NEXT_WIDE);
        this.#wide = HAS_WIDE;
      }
      output.setInt32(to, four, true);
      const size = sizeOf(code);
      to += size;
      at += size;
      x += width;
      if (at + 4 > end) break;
      four = input.getInt32(at, true);
      const next = (four & 0xff) === 0x20 ? 0x20 : decode(four);
      if (next === UNKNOWN) break;
      traits = traitsOf(next);
      width = traits & WIDTH_MASK;
      if (mayJoin(code, traits) || x + width > cols) break;
      code = next;
    }
    this.#textEnd = this.#x = x;
    this.out.length = to;
    this.#noteCell(cell, code);
    return at;
  }

  #noteCell(start: number, code: number): void {
    this.#cell = start;
    this.#first = this.#last = code;
    this.#units = code > 0xffff ? 2 : 1;
  }

  #tab(tabs: readonly boolean[]): boolean {
    if (this.#x >= this.#cols - 1) return false;
    this.#style(0, 0);
    do this.out.bytes[this.out.length++] = BLANK; while (
      !tabs[++this.#x] && this.#x < this.#cols - 1
    );
    this.out.bytes[this.out.length - 1] = TAB;
    this.#first = 0;
    return true;
  }

  #sequence(bytes: Uint8Array, at: number, end: number): number {
    if (bytes[at + 1] !== 0x5b) return UNKNOWN;
    const params = this.#params, pen = this.#pen;
    params.length = params.colons = 0;
    at = params.read(bytes, at + 2, end);
    if (at === end || params.isOverfull) return UNKNOWN;
    // Erasing to the end of the line, which is blank already.
    if (bytes[at] === 0x4b && params.get(0) === 0 && (pen.bg & COLOUR_MASK) === 0) return at + 1;
    if (bytes[at] !== 0x6d) return UNKNOWN;
    applySgr(pen, params);
    return pen.extra === NO_EXTRA ? at + 1 : UNKNOWN;
  }

  #isAlone(): boolean {
    return this.#units === (this.#first > 0xffff ? 2 : 1);
  }

  /** Adds `code`, which is the first `size` bytes of `four`, to the last cell. */
  #join(code: number, four: number, size: number): boolean {
    const out = this.out, pen = this.#pen;
    if (this.#units + 2 > MAX_CLUSTER_LENGTH) return false;
    if (out.bytes[this.#cell] !== NEXT_WIDE && widens(this.#first, code)) {
      if (this.#x === this.#cols || pen.fg !== this.#fg || pen.bg !== this.#bg) return false;
      this.#insert(this.#cell, NEXT_WIDE);
      this.#textEnd = ++this.#x;
      this.#wide = HAS_WIDE;
    }
    const start = out.bytes[this.#cell] === NEXT_WIDE ? this.#cell + 1 : this.#cell;
    if (this.#isAlone()) {
      this.#insert(start, out.length - start);
      this.#insert(start, CLUSTER);
    }
    out.bytes[start + 1] += size;
    this.#output.setInt32(out.length, four, true);
    out.length += size;
    this.#last = code;
    this.#units += size === 4 ? 2 : 1;
    return true;
  }

  #insert(at: number, byte: number): void {
    const { bytes } = this.out;
    for (let i = this.out.length++; i > at; i--) bytes[i] = bytes[i - 1];
    bytes[at] = byte;
  }
}
