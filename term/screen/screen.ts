/** The grid, the cursor and what can be done to them. Escape sequences are decoded elsewhere. */

import { History } from "../history/history.ts";
import { CELL_WORDS, COLOUR_MASK, type Pen, plainPen, PROTECTED } from "./cell.ts";
import { ALTERNATE_SCREEN, AUTOWRAP, DEFAULT_MODES, ORIGIN, REVERSE_WRAP } from "./modes.ts";
import { blankRows, rotate, Row } from "./row.ts";

/** What DECSC saves. */
export interface SavedCursor {
  x: number;
  y: number;
  pen: Pen;
  origin: boolean;
  charsets: string[];
  shift: number;
}

/** A cursor at home with nothing set. */
export function homeCursor(): SavedCursor {
  return { x: 0, y: 0, pen: plainPen(), origin: false, charsets: [..."BBBB"], shift: 0 };
}

/** A tab stop every eight columns from `from` up to `to`. */
export function defaultTabs(from: number, to: number): boolean[] {
  return Array.from({ length: Math.max(0, to - from) }, (_, i) => (from + i) % 8 === 0);
}

/** A screen. `x` equals `cols` after the last column is written, until the next character wraps. */
export class Screen {
  /** The rows on show. */
  lines: Row[];
  /** The main screen's rows while the alternate screen shows. */
  covered: Row[] = [];
  readonly history: History;
  x = 0;
  y = 0;
  pen: Pen = plainPen();
  modes = DEFAULT_MODES;
  /** The scroll region: `top` up to, but not including, `bottom`. */
  top = 0;
  bottom: number;
  tabs: boolean[];
  /** G0 to G3, and which of them is shifted in. */
  charsets: string[] = [..."BBBB"];
  shift = 0;
  /** One for the main screen and one for the alternate. */
  saved: SavedCursor[] = [homeCursor(), homeCursor()];

  constructor(public cols: number, public rows: number, historyLimit: number) {
    this.lines = blankRows(cols, rows);
    this.history = new History(historyLimit);
    this.bottom = rows;
    this.tabs = defaultTabs(0, cols);
  }

  /** 0 on the main screen, 1 on the alternate. */
  get page(): number {
    return this.modes & ALTERNATE_SCREEN ? 1 : 0;
  }

  /** The cursor's column, with a pending wrap counted as the last one. */
  get column(): number {
    return Math.min(this.x, this.cols - 1);
  }

  /** The cursor's row as the program addresses it. */
  get line(): number {
    return this.modes & ORIGIN ? this.y - this.top : this.y;
  }

  get #background(): number {
    return this.pen.bg & COLOUR_MASK;
  }

  /** CUP: moves to a position as the program addresses it. */
  moveTo(x: number, line: number): void {
    this.x = Math.max(0, Math.min(x, this.cols - 1));
    this.y = this.modes & ORIGIN
      ? Math.min(this.top + Math.max(0, line), this.bottom - 1)
      : Math.max(0, Math.min(line, this.rows - 1));
  }

  /** CUF, CUB. */
  moveAcross(count: number): void {
    this.x = Math.max(0, Math.min(this.column + count, this.cols - 1));
  }

  /** CUD, CUU: stops at a margin that lies ahead. */
  moveDown(count: number): void {
    const first = this.y >= this.top ? this.top : 0;
    const last = (this.y < this.bottom ? this.bottom : this.rows) - 1;
    this.y = Math.max(first, Math.min(this.y + count, last));
    this.x = this.column;
  }

  /** BS. */
  backspace(): void {
    const reverse = (this.modes & (REVERSE_WRAP | AUTOWRAP)) === (REVERSE_WRAP | AUTOWRAP);
    if (!reverse) this.moveAcross(-1);
    else if (this.x > 0) this.x--;
    else if (this.y > this.top && this.lines[this.y - 1].wrapped) {
      this.y--;
      this.x = this.cols - 1;
    }
  }

  /** HT, CHT, CBT. */
  tab(count: number): void {
    if (this.x >= this.cols && count > 0) return;
    const step = Math.sign(count);
    const edge = count > 0 ? this.cols - 1 : 0;
    this.x = this.column;
    while (count !== 0 && this.x !== edge) {
      this.x += step;
      if (this.tabs[this.x]) count -= step;
    }
  }

  /** IND. */
  index(): void {
    if (this.x === this.cols) this.x--;
    if (this.y === this.bottom - 1) this.scrollUp(1);
    else if (this.y < this.rows - 1) this.y++;
  }

  /** RI. */
  reverseIndex(): void {
    this.x = this.column;
    if (this.y === this.top) this.scrollDown(1);
    else if (this.y > 0) this.y--;
  }

  /** SU. Rows that leave the top of the main screen enter the history. */
  scrollUp(count: number): void {
    count = Math.min(count, this.bottom - this.top);
    if (this.top === 0 && this.page === 0) {
      for (let y = 0; y < count; y++) this.history.push(this.lines[y]);
    }
    this.#shiftRows(this.top, count);
  }

  /** SD. */
  scrollDown(count: number): void {
    this.#shiftRows(this.top, -count);
  }

  /** DL, or IL when `count` is negative. */
  deleteLines(count: number): void {
    this.x = this.column;
    if (this.y < this.top || this.y >= this.bottom) return;
    this.#shiftRows(this.y, count);
    this.x = 0;
  }

  /** ICH. */
  insertCells(count: number): void {
    this.lines[this.y].insert(this.x = this.column, count, this.#background);
  }

  /** DCH. */
  deleteCells(count: number): void {
    this.lines[this.y].delete(this.x = this.column, count, this.#background);
  }

  /** ECH. */
  eraseCells(count: number): void {
    this.x = this.column;
    this.lines[this.y].erase(this.x, Math.min(this.cols, this.x + count), this.#background);
  }

  /** EL, DECSEL: 0 is to the right, 1 to the left, 2 all. */
  eraseInLine(part: number, selective: boolean): void {
    if (part === 0) this.#erase(this.y, this.x, this.cols, selective);
    else if (part === 1) this.#erase(this.y, 0, this.column + 1, selective);
    else if (part === 2) this.#erase(this.y, 0, this.cols, selective);
  }

  /** ED, DECSED: 0 is below, 1 above, 2 all, 3 the history. */
  eraseInDisplay(part: number, selective: boolean): void {
    if (part === 3) this.history.clear();
    if (part > 2) return;
    this.eraseInLine(part, selective);
    const end = part === 1 ? this.y : this.rows;
    for (let y = part === 0 ? this.y + 1 : 0; y < end; y++) this.#erase(y, 0, this.cols, selective);
  }

  /** DECSTBM, with `bottom` exclusive. */
  setRegion(top: number, bottom: number): void {
    bottom = Math.min(bottom, this.rows);
    if (bottom - top < 2 && bottom - top < this.rows) return;
    this.top = top;
    this.bottom = bottom;
    this.moveTo(0, 0);
  }

  /** DECSC. */
  saveCursor(): void {
    const { x, y, shift } = this;
    const origin = (this.modes & ORIGIN) !== 0;
    const charsets = [...this.charsets];
    this.saved[this.page] = { x, y, pen: { ...this.pen }, origin, charsets, shift };
  }

  /** DECRC. A wrap that was pending is pending again. */
  restoreCursor(): void {
    const saved = this.saved[this.page];
    this.modes = saved.origin ? this.modes | ORIGIN : this.modes & ~ORIGIN;
    this.moveTo(saved.x, saved.origin ? saved.y - this.top : saved.y);
    if (saved.x === this.cols) this.x = saved.x;
    this.pen = { ...saved.pen };
    this.charsets = [...saved.charsets];
    this.shift = saved.shift;
  }

  /** Shows a blank alternate screen, or goes back to the main one. */
  useAlternate(on: boolean): void {
    if (on === (this.page === 1)) return;
    this.modes ^= ALTERNATE_SCREEN;
    const covered = on ? this.lines : [];
    this.lines = on ? blankRows(this.cols, this.rows) : this.covered;
    this.covered = covered;
    if (on) this.eraseInDisplay(2, false);
  }

  /** DECALN. */
  fillWithE(): void {
    this.setRegion(0, this.rows);
    const model = new Row(this.cols), pen = plainPen();
    for (let x = 0; x < this.cols; x++) model.put(x, 0x45, pen);
    for (const row of this.lines) {
      row.clear(0);
      row.copy(0, model, 0, this.cols);
    }
  }

  #shiftRows(top: number, count: number): void {
    const span = Math.min(Math.abs(count), this.bottom - top);
    const first = count > 0 ? top : this.bottom - span;
    for (let y = first; y < first + span; y++) this.lines[y].clear(this.#background);
    rotate(this.lines, top, this.bottom, count > 0 ? span : -span);
  }

  #erase(y: number, from: number, to: number, selective: boolean): void {
    const row = this.lines[y];
    if (selective) {
      for (let x = from; x < to; x++) {
        const start = x;
        while (x < to && !(row.cells[x * CELL_WORDS + 2] & PROTECTED)) x++;
        row.erase(start, x, this.#background);
      }
    } else if (from === 0 && to === this.cols) row.clear(this.#background);
    else if (from < to) {
      row.erase(from, to, this.#background);
      if (to === this.cols) row.wrapped = false;
    }
  }
}
