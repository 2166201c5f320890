/**
 * Keeping a copy of a screen up to date with as few bytes as possible.
 *
 * An update is a header (its own length first, so that it can grow), then operations: scroll a
 * range of rows, or replace one row. Any other operation has its length after its code, so that a
 * reader that does not know it can skip it.
 */

import { ByteReader, type ByteWriter } from "../bytes.ts";
import { packRow, unpackRow } from "../history/row_codec.ts";
import { COLOUR_MASK, MAX_SIZE } from "../screen/cell.ts";
import { DEFAULT_MODES, type InputModes } from "../screen/modes.ts";
import { type Palette, recoloured } from "../screen/palette.ts";
import { blankRows, rotate, type Row } from "../screen/row.ts";

const FIRST_HEADER_BYTES = 19;
const SCROLL = 1;
const REPLACE = 2;
/** An update stops growing here, far below the frame limit; the next one brings the other rows. */
const MAX_UPDATE_BYTES = 1024 * 1024;

let lastStamp = 0;

/** What a copy is made from: a terminal, or another copy. */
export interface ScreenSource extends InputModes {
  readonly lines: Row[];
  readonly cols: number;
  /** The cursor. */
  readonly x: number;
  readonly y: number;
  /** How many rows have ever scrolled into the history, modulo 2^32. */
  readonly scrolled: number;
  readonly cursorShape: number;
  /** A colour word. */
  readonly cursorColour: number;
  /** Colours to put in its rows. It is replaced, never changed. */
  readonly palette?: Palette;
}

/** Remembers what one copy holds, and writes what it lacks. */
export class ScreenSender {
  /** The last update was cut short. */
  unfinished = false;
  #held: number[] = [];
  #cols = 0;
  #newest = 0;
  #palette: Palette | undefined;
  #recolours = false;

  /** Appends an update that brings the copy level with `source`. */
  write(source: ScreenSource, out: ByteWriter): void {
    const { lines, cols } = source, rows = lines.length;
    const { cursorColour, palette } = source;
    out.u8(FIRST_HEADER_BYTES + (cursorColour ? 4 : 0));
    out.u16(cols);
    out.u16(rows);
    out.u16(source.x);
    out.u16(source.y);
    out.i32(source.modes);
    out.i32(source.scrolled);
    out.u8(source.kittyFlags);
    out.u8(source.otherKeys);
    out.u8(source.cursorShape);
    if (cursorColour) out.i32(cursorColour);
    if (palette !== this.#palette) {
      const recolours = Object.keys(palette ?? {}).some((key) => key !== "12");
      if (recolours || this.#recolours) this.#held = [];
      [this.#palette, this.#recolours] = [palette, recolours];
    }
    if (cols !== this.#cols || rows !== this.#held.length) this.#held = new Array(rows).fill(-1);
    this.#cols = cols;
    const held = this.#held;
    const limit = out.length + MAX_UPDATE_BYTES;
    this.unfinished = false;
    for (let y = 0; y < rows; y++) {
      const stamp = lines[y].stamp;
      if (stamp !== held[y] && stamp !== 0 && stamp <= this.#newest) this.#scrollTo(lines, y, out);
    }
    for (let y = 0; y < rows; y++) {
      const row = lines[y];
      if (row.stamp === held[y]) continue;
      if ((this.unfinished = out.length > limit)) break;
      held[y] = row.stamp ||= ++lastStamp;
      out.u8(REPLACE);
      out.u16(y);
      packRow(this.#recolours ? recoloured(row, palette!) : row, out);
    }
    this.#newest = lastStamp;
  }

  /** If the copy holds row `y` elsewhere, scrolls it and the rows that follow it into place. */
  #scrollTo(lines: Row[], y: number, out: ByteWriter): void {
    const held = this.#held;
    const from = held.indexOf(lines[y].stamp);
    if (from < 0) return;
    let run = 1;
    while (y + run < lines.length && lines[y + run].stamp === held[from + run]) run++;
    const top = Math.min(y, from), bottom = Math.max(y, from) + run;
    rotate(held, top, bottom, from - y);
    out.u8(SCROLL);
    out.u16(top);
    out.u16(bottom);
    out.u16(from - y);
  }
}

/** Rows `top` up to `bottom` moved up by `count`, or down if it is negative. */
export interface Scroll {
  top: number;
  bottom: number;
  count: number;
}

/** A client's copy of a session's screen. */
export class Mirror implements ScreenSource {
  lines: Row[] = [];
  cols = 0;
  x = 0;
  y = 0;
  modes = DEFAULT_MODES;
  scrolled = 0;
  kittyFlags = 0;
  otherKeys = 0;
  cursorShape = 0;
  cursorColour = 0;
  /** What has changed since {@link settle}: the rows from `changedTop` up to `changedBottom`. */
  changedTop = 0;
  changedBottom = 0;
  /** The scrolls among those changes. A hint for painting, so it may be incomplete. */
  scrolls: Scroll[] = [];

  /** Applies an update. Throws if it is malformed, whoever sent it. */
  apply(update: Uint8Array): void {
    const from = new ByteReader(update);
    const headerEnd = from.u8() + 1;
    const cols = from.u16(), rows = from.u16();
    if (cols < 1 || rows < 1 || cols > MAX_SIZE.cols || rows > MAX_SIZE.rows) {
      throw new RangeError(`a screen of ${cols}x${rows}`);
    }
    if (cols !== this.cols || rows !== this.lines.length) {
      this.lines = blankRows(this.cols = cols, rows);
      this.scrolls = [];
      this.markChanged(0, MAX_SIZE.rows);
    }
    this.x = Math.min(from.u16(), cols - 1);
    this.y = Math.min(from.u16(), rows - 1);
    this.modes = from.i32();
    this.scrolled = from.i32();
    this.kittyFlags = from.u8() & 31;
    this.otherKeys = Math.min(from.u8(), 2);
    this.cursorShape = from.u8() % 7;
    this.cursorColour = from.offset + 4 <= headerEnd ? from.i32() & COLOUR_MASK : 0;
    from.offset = headerEnd;
    for (let left = 2 * rows; !from.done; left--) {
      const operation = from.u8();
      if (operation > REPLACE) {
        from.block();
        left++;
        continue;
      }
      const top = from.u16();
      if (top >= rows || left === 0) throw new RangeError("an update outside the screen");
      if (operation === REPLACE) {
        unpackRow(from, this.lines[top]);
        this.markChanged(top, top + 1);
      } else if (operation === SCROLL) {
        this.#scroll({ top, bottom: from.u16(), count: from.u16() << 16 >> 16 });
      } else throw new RangeError(`unknown screen operation ${operation}`);
    }
  }

  /** Forgets the changes, once they have been painted. */
  settle(): void {
    this.changedTop = this.changedBottom = 0;
    if (this.scrolls.length > 0) this.scrolls = [];
  }

  #scroll(scroll: Scroll): void {
    const { top, bottom, count } = scroll;
    if (bottom > this.lines.length || Math.abs(count) >= bottom - top) {
      throw new RangeError("a scroll outside the screen");
    }
    rotate(this.lines, top, bottom, count);
    this.markChanged(top, bottom);
    if (this.scrolls.length < 8) this.scrolls.push(scroll);
  }

  markChanged(top: number, bottom: number): void {
    this.changedTop = this.changedBottom === 0 ? top : Math.min(this.changedTop, top);
    this.changedBottom = Math.max(this.changedBottom, bottom);
  }
}
