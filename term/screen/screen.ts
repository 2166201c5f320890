/** The grid, the cursor and what can be done to them. Escape sequences are decoded elsewhere. */

import { History } from "../history/history.ts";
import { CELL_WORDS, COLOUR_MASK, type Pen, plainPen, PROTECTED } from "./cell.ts";
import {
  ALTERNATE_SCREEN,
  AUTOWRAP,
  DEFAULT_MODES,
  ORIGIN,
  REVERSE_WRAP,
  REVERSE_WRAP_ALL,
} from "./modes.ts";
import { promptRowOf, type ShellPhase } from "./prompt.ts";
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

export function eraseUnprotected(row: Row, from: number, to: number, bg: number): void {
  for (let x = from; x < to; x++) {
    const start = x;
    while (x < to && !(row.cells[x * CELL_WORDS + 2] & PROTECTED)) x++;
    row.erase(start, x, bg);
  }
}

/** A screen. `x` equals `cols` after the column before a margin is written, until the next character wraps. */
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
  /** The side margins, likewise. */
  left = 0;
  right: number;
  /** The margin that a pending wrap is at. */
  edge: number;
  /** The last prompt's progress. */
  phase: ShellPhase = "unknown";
  /** The history has just been erased, so what is cleared next is not to enter it. */
  forgets = false;
  /** After a resize the shell draws only the last line of its prompt again, as bash does. */
  redrawsLast = false;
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
    this.right = this.edge = cols;
    this.tabs = defaultTabs(0, cols);
  }

  /** 0 on the main screen, 1 on the alternate. */
  get page(): number {
    return this.modes & ALTERNATE_SCREEN ? 1 : 0;
  }

  /** The cursor's column, with a pending wrap counted as the last one. */
  get column(): number {
    return this.x < this.cols ? this.x : this.edge - 1;
  }

  /** Where the next character goes, before any wrap. */
  get next(): number {
    return this.x < this.cols ? this.x : this.edge;
  }

  /** The cursor's column as the program addresses it. */
  get place(): number {
    return this.modes & ORIGIN ? this.column - this.left : this.column;
  }

  get hasSideMargins(): boolean {
    return this.right - this.left < this.cols;
  }

  get #isBetweenSides(): boolean {
    return this.column >= this.left && this.column < this.right;
  }

  get isInRegion(): boolean {
    return this.y >= this.top && this.y < this.bottom && this.#isBetweenSides;
  }

  /** The cursor's row as the program addresses it. */
  get line(): number {
    return this.modes & ORIGIN ? this.y - this.top : this.y;
  }

  get background(): number {
    return this.pen.bg & COLOUR_MASK;
  }

  /** CUP: moves to a position as the program addresses it. */
  moveTo(x: number, line: number): void {
    this.x = this.modes & ORIGIN
      ? Math.min(this.left + Math.max(0, x), this.right - 1)
      : Math.max(0, Math.min(x, this.cols - 1));
    this.y = this.modes & ORIGIN
      ? Math.min(this.top + Math.max(0, line), this.bottom - 1)
      : Math.max(0, Math.min(line, this.rows - 1));
  }

  /** CR. */
  toLeftMargin(): void {
    this.x = this.left > 0 && (this.column >= this.left || this.modes & ORIGIN) ? this.left : 0;
  }

  /** CUF: stops at a margin that lies ahead. */
  moveRight(count: number): void {
    const { column } = this;
    this.x = Math.min(column + count, (column < this.right ? this.right : this.cols) - 1);
  }

  /** CUD, CUU: stops at a margin that lies ahead. */
  moveDown(count: number): void {
    const first = this.y >= this.top ? this.top : 0;
    const last = (this.y < this.bottom ? this.bottom : this.rows) - 1;
    this.y = Math.max(first, Math.min(this.y + count, last));
    this.x = this.column;
  }

  /** BS, CUB. */
  moveLeft(count: number): void {
    const { modes } = this, first = this.column >= this.left ? this.left : 0;
    const wraps = modes & AUTOWRAP && modes & (REVERSE_WRAP | REVERSE_WRAP_ALL);
    this.x = this.column - (wraps && this.x === this.cols ? count - 1 : count);
    while (wraps && this.x < first) {
      if (modes & REVERSE_WRAP_ALL) this.y = (this.y === this.top ? this.bottom : this.y || 1) - 1;
      else if (this.y > 0 && this.y !== this.top && this.lines[this.y - 1].wrapped) this.y--;
      else break;
      this.x += this.right - first;
    }
    this.x = Math.max(this.x, first);
  }

  /** HT. */
  printTab(): void {
    const from = this.x;
    this.tab(1);
    if (this.x > from) this.lines[this.y].markTab(from, this.x);
  }

  /** CHT, CBT. */
  tab(count: number): void {
    if (this.x >= this.cols && count > 0) return;
    const step = Math.sign(count);
    const first = this.modes & ORIGIN ? this.left : 0;
    const edge = count > 0 ? this.right - 1 : first;
    this.x = this.column;
    if ((edge - this.x) * step < 0) this.x = edge;
    while (count !== 0 && this.x !== edge) {
      this.x += step;
      if (this.tabs[this.x]) count -= step;
    }
  }

  /** IND. */
  index(): void {
    this.x = this.column;
    this.forgets = false;
    if (this.y !== this.bottom - 1) this.y = Math.min(this.y + 1, this.rows - 1);
    else if (this.#isBetweenSides) this.scrollUp(1);
  }

  /** RI. */
  reverseIndex(): void {
    this.x = this.column;
    if (this.y !== this.top) this.y = Math.max(this.y - 1, 0);
    else if (this.#isBetweenSides) this.scrollDown(1);
  }

  /** SU. Rows that leave the top of the main screen enter the history. */
  scrollUp(count: number): void {
    count = Math.min(count, this.bottom - this.top);
    if (this.top === 0 && this.page === 0 && !this.hasSideMargins) {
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
    if (!this.isInRegion) return;
    this.#shiftRows(this.y, count);
    this.x = this.left;
  }

  /** ICH. */
  insertCells(count: number): void {
    this.x = this.column;
    if (this.#isBetweenSides) this.lines[this.y].insert(this.x, count, this.background, this.right);
  }

  /** DCH. */
  deleteCells(count: number): void {
    this.x = this.column;
    if (this.#isBetweenSides) this.lines[this.y].delete(this.x, count, this.background, this.right);
  }

  /** ECH. */
  eraseCells(count: number): void {
    this.x = this.column;
    this.lines[this.y].erase(this.x, Math.min(this.cols, this.x + count), this.background);
  }

  /** EL, DECSEL: 0 is to the right, 1 to the left, 2 all. */
  eraseInLine(part: number, selective: boolean): void {
    // A shell marks its prompt's row, and then erases it before it draws.
    const row = this.lines[this.y], { note } = row;
    if (part === 0) this.#erase(this.y, this.next, this.cols, selective);
    else if (part === 1) this.#erase(this.y, 0, this.column + 1, selective);
    else if (part === 2) this.#erase(this.y, 0, this.cols, selective);
    row.note = note;
  }

  /** ED, DECSED: 0 is below, 1 above, 2 all, 3 the history. */
  eraseInDisplay(part: number, selective: boolean): void {
    if (part === 3) this.#forget();
    if (part > 2) return;
    const isWhole = part === 2 || (part === 0 && this.x + this.y === 0);
    if (isWhole && !selective && this.page === 0) this.#keepAll();
    this.eraseInLine(part, selective);
    const end = part === 1 ? this.y : this.rows;
    for (let y = part === 0 ? this.y + 1 : 0; y < end; y++) {
      if (y !== this.y) this.#erase(y, 0, this.cols, selective);
    }
  }

  /** DECSTBM, with `bottom` exclusive. */
  setRegion(top: number, bottom: number): void {
    bottom = Math.min(bottom, this.rows);
    if (bottom - top < 2 && bottom - top < this.rows) return;
    this.top = top;
    this.bottom = bottom;
    this.moveTo(0, 0);
  }

  /** DECSLRM, with `right` exclusive. False if they leave no room. */
  setSides(left: number, right: number): boolean {
    right = Math.min(right, this.cols);
    if (right - left < Math.min(2, this.cols)) return false;
    if (this.edge < this.cols) this.x = this.column;
    [this.left, this.right, this.edge] = [left, right, this.cols];
    return true;
  }

  /** DECSC. */
  saveCursor(): void {
    const { y, shift } = this, x = this.edge < this.cols ? this.column : this.x;
    const origin = (this.modes & ORIGIN) !== 0;
    const charsets = [...this.charsets];
    this.saved[this.page] = { x, y, pen: { ...this.pen }, origin, charsets, shift };
  }

  /** DECRC. A wrap that was pending is pending again. */
  restoreCursor(): void {
    const saved = this.saved[this.page];
    this.modes = saved.origin ? this.modes | ORIGIN : this.modes & ~ORIGIN;
    const [left, top] = saved.origin ? [this.left, this.top] : [0, 0];
    this.moveTo(saved.x - left, saved.y - top);
    if (saved.x === this.cols && this.x === this.cols - 1) this.x = this.edge = this.cols;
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
    this.setSides(0, this.cols);
    this.setRegion(0, this.rows);
    const model = new Row(this.cols), pen = plainPen();
    for (let x = 0; x < this.cols; x++) model.put(x, 0x45, pen);
    for (const row of this.lines) {
      row.clear(0);
      row.copy(0, model, 0, this.cols);
    }
  }

  #forget(): void {
    this.history.clear();
    this.forgets = true;
  }

  /** Puts what is about to be cleared in the history, but for a prompt that is to be drawn again. */
  #keepAll(): void {
    const { lines } = this, prompt = this.phase === "prompt" ? promptRowOf(lines) : -1;
    const end = prompt >= 0 ? prompt : lines.findLastIndex((row) => row.textEnd() > 0) + 1;
    const note = lines[prompt]?.note ?? 0;

    if (end > 0) lines[end - 1].wrapped = false;
    for (let y = 0; y < end && !this.forgets; y++) this.history.push(lines[y]);
    for (const row of lines) row.note = 0;
    if (this.y === 0) lines[0].note = note;
  }

  #shiftBetweenSides(top: number, count: number): void {
    const { lines, left, right, bottom } = this;
    for (let i = 0; i < bottom - top; i++) {
      const y = count > 0 ? top + i : bottom - 1 - i, from = y + count;
      if (from < top || from >= bottom) lines[y].erase(left, right, this.background);
      else lines[y].copy(left, lines[from], left, right - left);
    }
  }

  #shiftRows(top: number, count: number): void {
    if (this.hasSideMargins) return this.#shiftBetweenSides(top, count);
    const span = Math.min(Math.abs(count), this.bottom - top);
    const first = count > 0 ? top : this.bottom - span;
    for (let y = first; y < first + span; y++) this.lines[y].clear(this.background);
    rotate(this.lines, top, this.bottom, count > 0 ? span : -span);
  }

  #erase(y: number, from: number, to: number, selective: boolean): void {
    const row = this.lines[y];
    if (selective) eraseUnprotected(row, from, to, this.background);
    else if (from === 0 && to === this.cols) row.clear(this.background);
    else if (from < to) {
      row.erase(from, to, this.background);
      if (to === this.cols) row.wrapped = false;
    }
  }
}
