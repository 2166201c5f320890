/**
 * Turns ordinary lines of output straight into packed rows, without ever making cells of them. It
 * knows text, tabs, SGR and CR LF, and stops before the first line that holds anything else.
 */

import { ByteWriter } from "./bytes.ts";
import { COLOUR_MASK, type Pen, plainPen } from "./cell.ts";
import { Params } from "./parser.ts";
import { BLANK, CLUSTER, END, END_WRAPPED, NEXT_WIDE, STYLE } from "./row_codec.ts";
import { applySgr } from "./sgr.ts";
import { joins, MAX_CLUSTER_LENGTH, MAY_JOIN, traitsOf, widens, WIDTH_MASK } from "./unicode.ts";

/** What a step returns, in place of a position, for something that the packer does not know. */
const UNKNOWN = -1;
/** One step writes at most a row of text or of blanks, and these marks. */
const STEP_MARKS = 32;

/** One packer serves any number of screens, one call at a time. */
export class LinePacker {
  readonly out: ByteWriter = new ByteWriter(0);
  /** Where each of the first `count` rows ends in `out`. */
  readonly ends: number[] = [];
  count = 0;
  #output: DataView = new DataView(this.out.bytes.buffer);
  readonly #params = new Params();
  readonly #pen = plainPen();
  #cols = 0;
  #x = 0;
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
    const input = new DataView(bytes.buffer, bytes.byteOffset), out = this.out;
    const room = tabs.length + STEP_MARKS;
    let done = at, rows = 0;
    Object.assign(this.#pen, pen);
    this.#cols = tabs.length;
    this.count =
      out.length =
      this.#x =
      this.#fg =
      this.#bg =
      this.#first =
        0;
    // No step looks more than four bytes ahead without checking.
    while (at !== UNKNOWN && at + 4 <= end) {
      if (out.length + room > out.bytes.length) {
        this.#output = new DataView(out.reserve(room).buffer);
      }
      const byte = bytes[at];
      if (byte >= 0x80) at = this.#character(bytes, at);
      else if (byte >= 0x20 && byte < 0x7f) at = this.#ascii(input, at, end);
      else if (byte === 0x1b) at = this.#sequence(bytes, at, end);
      else if (byte === 0x09) at = this.#tab(tabs) ? at + 1 : UNKNOWN;
      else if (byte === 0x0d && bytes[at + 1] === 0x0a && this.#endRow(END)) {
        done = at += 2;
        rows = this.count;
        pen.fg = this.#pen.fg;
        pen.bg = this.#pen.bg;
      } else break;
    }
    this.count = rows;
    return done;
  }

  /** False if the next row would not start blank, because a background is set. */
  #endRow(mark: number): boolean {
    this.out.bytes[this.out.length++] = mark;
    this.ends[this.count++] = this.out.length;
    this.#x =
      this.#fg =
      this.#bg =
      this.#first =
        0;
    return (this.#pen.bg & COLOUR_MASK) === 0;
  }

  #style(fg: number, bg: number): void {
    if (fg === this.#fg && bg === this.#bg) return;
    const at = this.out.length;
    this.out.bytes[at] = STYLE;
    this.#output.setInt32(at + 1, this.#fg = fg, true);
    this.#output.setInt32(at + 5, this.#bg = bg, true);
    this.out.length += 9;
  }

  #ascii(input: DataView, start: number, end: number): number {
    if (this.#x === this.#cols && !this.#endRow(END_WRAPPED)) return UNKNOWN;
    this.#style(this.#pen.fg, this.#pen.bg);
    const output = this.#output, shift = this.out.length - start;
    const stop = Math.min(end, start + this.#cols - this.#x);
    let at = start;
    for (; at + 4 <= stop; at += 4) {
      const four = input.getInt32(at, true);
      // A byte below 0x20 or above 0x7e sets its high bit in one of these.
      if ((four - 0x20202020 | four + 0x01010101) & 0x80808080) break;
      output.setInt32(at + shift, four, true);
    }
    for (let byte; at < stop && (byte = input.getUint8(at)) >= 0x20 && byte < 0x7f; at++) {
      output.setUint8(at + shift, byte);
    }
    this.#x += at - start;
    this.#cell = (this.out.length = at + shift) - 1;
    this.#first = this.#last = input.getUint8(at - 1);
    this.#units = 1;
    return at;
  }

  #tab(tabs: readonly boolean[]): boolean {
    if (this.#x >= this.#cols - 1) return false;
    this.#style(0, 0);
    do this.out.bytes[this.out.length++] = BLANK; while (
      !tabs[++this.#x] && this.#x < this.#cols - 1
    );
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
    return pen.extra === "" ? at + 1 : UNKNOWN;
  }

  #character(bytes: Uint8Array, at: number): number {
    const lead = bytes[at], size = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    let code = lead & 0xff >> size + 1;
    for (let i = 1; i < size; i++) {
      if ((bytes[at + i] & 0xc0) !== 0x80) return UNKNOWN;
      code = code << 6 | bytes[at + i] & 63;
    }
    const least = size === 2 ? 0xa0 : size === 3 ? 0x800 : 0x10000;
    if (lead < 0xc2 || lead > 0xf4 || code < least || code > 0x10ffff) return UNKNOWN;
    if ((code & ~0x7ff) === 0xd800) return UNKNOWN;
    const traits = traitsOf(code), width = traits & WIDTH_MASK, out = this.out;
    const mayJoin = width === 0 || (traits & MAY_JOIN) !== 0, isAlone = this.#isAlone();
    if (mayJoin && this.#first !== 0 && joins(this.#first, this.#last, isAlone, code)) {
      if (!this.#join(code, size, isAlone)) return UNKNOWN;
    } else {
      if (width === 0) return UNKNOWN;
      if (this.#x + width > this.#cols && !this.#endRow(END_WRAPPED)) return UNKNOWN;
      this.#style(this.#pen.fg, this.#pen.bg);
      this.#cell = out.length;
      if (width === 2) out.bytes[out.length++] = NEXT_WIDE;
      this.#x += width;
      this.#first = code;
      this.#units = 0;
    }
    for (let i = 0; i < size; i++) out.bytes[out.length++] = bytes[at + i];
    this.#last = code;
    this.#units += size === 4 ? 2 : 1;
    return at + size;
  }

  #isAlone(): boolean {
    return this.#units === (this.#first > 0xffff ? 2 : 1);
  }

  /** Makes the last cell a cluster that has room for `size` more bytes, those of `code`. */
  #join(code: number, size: number, isAlone: boolean): boolean {
    const out = this.out, pen = this.#pen;
    if (this.#units + 2 > MAX_CLUSTER_LENGTH) return false;
    if (out.bytes[this.#cell] !== NEXT_WIDE && widens(this.#first, code)) {
      if (this.#x === this.#cols || pen.fg !== this.#fg || pen.bg !== this.#bg) return false;
      this.#insert(this.#cell, NEXT_WIDE);
      this.#x++;
    }
    const start = out.bytes[this.#cell] === NEXT_WIDE ? this.#cell + 1 : this.#cell;
    if (isAlone) {
      this.#insert(start, out.length - start);
      this.#insert(start, CLUSTER);
    }
    out.bytes[start + 1] += size;
    return true;
  }

  #insert(at: number, byte: number): void {
    const { bytes } = this.out;
    for (let i = this.out.length++; i > at; i--) bytes[i] = bytes[i - 1];
    bytes[at] = byte;
  }
}
