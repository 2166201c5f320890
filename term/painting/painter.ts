/** Turns a picture of the whole terminal into the fewest bytes that make the terminal show it. */

import { formatPenChange, FULL_SUPPORT, type StyleSupport } from "../parsing/sgr.ts";
import {
  CELL_WORDS,
  CODE_MASK,
  COLOUR_MASK,
  FIRST_CLUSTER,
  isSameExtra,
  NO_EXTRA,
  type Pen,
  plainPen,
  type Point,
  type Size,
  WIDE,
} from "../screen/cell.ts";
import { blankRows, rotate, type Row } from "../screen/row.ts";
import { codeWidth, hasAgreedWidth } from "../screen/unicode.ts";
import type { Scroll } from "../sync/screen_sync.ts";

/** A run of blanks this long is shorter as ECH than as spaces. */
const ERASE_RUN = 6;

function isBlank(cells: Int32Array, at: number, bg: number): boolean {
  return (cells[at] | 0x20) === 0x20 && cells[at + 1] === 0 && cells[at + 2] === bg;
}

function sameCell(a: Row, b: Row, x: number): boolean {
  const at = x * CELL_WORDS;
  if (a.cells[at + 1] !== b.cells[at + 1] || a.cells[at + 2] !== b.cells[at + 2]) return false;
  const content = a.cells[at];
  if (content >>> 0 < FIRST_CLUSTER) return (content || 0x20) === (b.cells[at] || 0x20);
  return (content & WIDE) === (b.cells[at] & WIDE) && a.textAt(x) === b.textAt(x) &&
    isSameExtra(a.extraAt(x), b.extraAt(x));
}

/**
 * Draw into the rows from {@link edit}, then call {@link flush}. It expects a terminal that starts
 * blank, with autowrap off, and it erases only with ECH, so a change never reaches past its cells.
 */
export class Painter {
  support: StyleSupport = FULL_SUPPORT;
  /** The terminal has left and right margins (DECLRMM), so a narrow pane can scroll too. */
  sideMargins = false;
  readonly #wanted: Row[];
  readonly #shown: Row[];
  /** The rows from `#top` up to `#bottom` may differ. */
  #top = 0;
  #bottom = 0;
  #out = "";
  #pen: Pen = plainPen();
  /** The terminal's cursor; `#x` is -1 when it is not known. */
  #x = -1;
  #y = 0;

  constructor(readonly size: Size) {
    this.#wanted = blankRows(size.cols, size.rows);
    this.#shown = blankRows(size.cols, size.rows);
  }

  /** All that has been drawn. */
  get wanted(): readonly Row[] {
    return this.#wanted;
  }

  /** Something else is about to move the terminal's cursor. Returns what then puts it at `cursor`. */
  recover(cursor: Point | undefined): string {
    this.#x = -1;
    return this.flush(cursor);
  }

  /** Row `y` of the picture, to draw in. */
  edit(y: number): Row {
    this.#top = this.#bottom === 0 ? y : Math.min(this.#top, y);
    this.#bottom = Math.max(this.#bottom, y + 1);
    return this.#wanted[y];
  }

  /** Scrolls part of the terminal if it can, which spares repainting the rows that only moved. */
  scroll({ top, bottom, count }: Scroll, x: number, cols: number): void {
    const narrow = cols < this.size.cols;
    if (narrow && (!this.sideMargins || cols < 2)) return;
    this.#setPen(plainPen());
    const move = `\x1b[${top + 1};${bottom}r\x1b[${Math.abs(count)}${count > 0 ? "S" : "T"}\x1b[r`;
    this.#out += narrow ? `\x1b[?69h\x1b[${x + 1};${x + cols}s${move}\x1b[?69l` : move;
    this.#x = -1;
    const shown = this.#shown;
    if (!narrow) rotate(shown, top, bottom, count);
    for (let i = 0; i < bottom - top; i++) {
      const y = count > 0 ? top + i : bottom - 1 - i;
      if (y + count < top || y + count >= bottom) shown[y].erase(x, x + cols, 0);
      else if (narrow) shown[y].copy(x, shown[y + count], x, cols);
      this.edit(y);
    }
  }

  /** The bytes that paint what has changed and leave the cursor at `cursor`. */
  flush(cursor?: Point): string {
    for (let y = this.#top; y < this.#bottom; y++) {
      if (this.#wanted[y].stamp === 0 || this.#shown[y].stamp !== y + 1) this.#paintRow(y);
    }
    this.#top = this.#bottom = 0;
    if (this.#pen.extra !== NO_EXTRA) this.#setPen(plainPen());
    if (cursor) this.#moveTo(cursor.x, cursor.y);
    const out = this.#out;
    this.#out = "";
    return out;
  }

  #paintRow(y: number): void {
    const row = this.#wanted[y], shown = this.#shown[y];
    const cells = row.cells, old = shown.cells;
    const end = Math.max(row.used, shown.used);
    // Cells before this may have been overdrawn by a character that came out wider than we count.
    let spoiled = 0;
    for (let x = 0; x < end || x < spoiled;) {
      const at = x * CELL_WORDS;
      const content = cells[at];
      const width = content & WIDE ? 2 : 1;
      const same = content >>> 0 < FIRST_CLUSTER && content === old[at] &&
        cells[at + 1] === old[at + 1] && cells[at + 2] === old[at + 2];
      if (x >= spoiled && (same || sameCell(row, shown, x))) {
        x += width;
        continue;
      }
      this.#advanceTo(row, x, y);
      const pen = this.#pen;
      const isStyled = cells[at + 1] === pen.fg && cells[at + 2] === pen.bg;
      if (!isStyled || !isSameExtra(row.extraAt(x), pen.extra)) {
        this.#setPen(row.penAt(x));
      }
      const blanks = (content | 0x20) === 0x20 ? this.#blankRun(row, shown, x, end) : 0;
      if (blanks >= ERASE_RUN) {
        this.#out += `\x1b[${blanks}X`;
        x += blanks;
      } else {
        spoiled = Math.max(spoiled, Math.min(x + this.#character(row, x, width), row.cols));
        x += width;
      }
    }
    shown.clear(0);
    shown.copy(0, row, 0, row.used);
    row.stamp = shown.stamp = y + 1;
  }

  /** The blanks from `x` up to the last one that needs erasing. */
  #blankRun(row: Row, shown: Row, x: number, end: number): number {
    const bg = row.cells[x * CELL_WORDS + 2] & COLOUR_MASK;
    let count = 0;
    for (let i = x; i < end && isBlank(row.cells, i * CELL_WORDS, bg); i++) {
      if (!isBlank(shown.cells, i * CELL_WORDS, bg)) count = i - x + 1;
    }
    return count;
  }

  /** Writes cell `x`, and returns the most cells that a terminal might spend on it. */
  #character(row: Row, x: number, width: number): number {
    const code = row.cells[x * CELL_WORDS] & CODE_MASK || 0x20;
    if (code < FIRST_CLUSTER && hasAgreedWidth(code) && codeWidth(code) === width) {
      this.#out += String.fromCharCode(code);
      this.#x = x + width < row.cols ? x + width : -1;
      return width;
    }
    const text = row.textAt(x);
    const widths = [...text].map((char) => codeWidth(char.codePointAt(0)!));
    // Erase first, in case it comes out narrower; give a lone mark a space to sit on.
    this.#out += `${width === 2 ? "\x1b[2X" : ""}${widths[0] === 0 ? " " : ""}${text}`;
    this.#x = -1;
    return widths.reduce((sum, own) => sum + own, 1);
  }

  /** Moves right by rewriting a few unchanged characters, when that is shorter than a sequence. */
  #advanceTo(row: Row, x: number, y: number): void {
    const pen = this.#pen;
    if (y === this.#y && this.#x >= 0 && x - this.#x < 4 && pen.extra === NO_EXTRA) {
      for (const cells = row.cells; this.#x < x; this.#x++) {
        const at = this.#x * CELL_WORDS;
        if (cells[at] >>> 7 || cells[at + 1] !== pen.fg || cells[at + 2] !== pen.bg) break;
        this.#out += String.fromCharCode(cells[at] || 0x20);
      }
    }
    this.#moveTo(x, y);
  }

  #moveTo(x: number, y: number): void {
    if (y !== this.#y || this.#x < 0) this.#out += `\x1b[${y + 1}${x > 0 ? `;${x + 1}` : ""}H`;
    else if (x !== this.#x) this.#out += x === 0 ? "\r" : `\x1b[${x + 1}G`;
    this.#x = x;
    this.#y = y;
  }

  #setPen(pen: Pen): void {
    this.#out += formatPenChange(this.#pen, pen, this.support);
    this.#pen = pen;
  }
}
