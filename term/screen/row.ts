/** One row of cells, with the tables that its clusters and rare attributes live in. */

import {
  CELL_WORDS,
  CODE_MASK,
  COLOUR_MASK,
  type Extra,
  EXTRA_SHIFT,
  FIRST_CLUSTER,
  FIRST_PICTURE,
  INVERSE,
  isSameExtra,
  LAST_PICTURE,
  MAX_SIZE,
  NO_EXTRA,
  type Pen,
  plainPen,
  TAB_END,
  TAIL,
  WIDE,
} from "./cell.ts";

/** What the content word's extra index can address; further links on one row are dropped. */
const MAX_EXTRAS = 511;
/** Characters of links in one row: eight links of the longest kind, or hundreds of usual ones. */
export const MAX_ROW_LINK_LENGTH = 32 * 1024;
const NO_EXTRA_MASK = (1 << EXTRA_SHIFT) - 1;

/** Cells of one picture, side by side: `count` from `x`, starting at the picture's `row` and `col`. */
export interface PictureRun {
  x: number;
  count: number;
  id: number;
  row: number;
  col: number;
}

/** A row of cells. Every method keeps the two halves of a wide character together. */
export class Row {
  readonly cells: Int32Array;
  /** Every cell from here on is zero, so clearing and packing can stop here. */
  used = 0;
  /** The line continues on the next row. */
  wrapped = false;
  /** Names this content for change tracking; any edit resets it to 0. */
  stamp = 0;
  clusters: string[] = [];
  extras: Extra[] = [];
  /** What the shell has said of this row: see `prompt.ts`. */
  note = 0;
  /** False if it certainly has no cell of a picture. */
  hasPicture = false;

  constructor(readonly cols: number) {
    this.cells = new Int32Array(cols * CELL_WORDS);
  }

  /** Empties the row, leaving the background `bg`. */
  clear(bg: number): void {
    if (this.used > 0) this.cells.fill(0, 0, this.used * CELL_WORDS);
    if (this.clusters.length > 0) this.clusters = [];
    if (this.extras.length > 0) this.extras = [];
    this.used = this.stamp = this.note = 0;
    this.wrapped = this.hasPicture = false;
    if (bg !== 0) this.#blank(0, this.cols, bg);
  }

  /** Empties the cells from `from` up to `to`. */
  erase(from: number, to: number, bg: number): void {
    if (from >= to) return;
    this.splitAt(from);
    this.splitAt(to);
    this.#blank(from, to, bg);
  }

  /** Blanks a wide character that straddles the boundary before `x`. */
  splitAt(x: number): void {
    if (x < this.used && this.cells[x * CELL_WORDS] & TAIL) {
      this.cells[x * CELL_WORDS] = this.cells[(x - 1) * CELL_WORDS] = 0;
    }
  }

  /** Writes one character; `content` is its code, with WIDE if it takes two cells. */
  put(x: number, content: number, pen: Pen): void {
    const end = content & WIDE ? x + 2 : x + 1;
    if (x < this.used) {
      this.splitAt(x);
      this.splitAt(end);
    }
    const extra = pen.extra === NO_EXTRA ? 0 : this.extraBits(pen.extra);
    const cells = this.cells;
    const at = x * CELL_WORDS;
    cells[at] = content | extra;
    cells[at + 1] = pen.fg;
    cells[at + 2] = pen.bg;
    if (content & WIDE) {
      cells[at + 3] = TAIL | extra;
      cells[at + 4] = pen.fg;
      cells[at + 5] = pen.bg;
    }
    if (end > this.used) this.used = end;
    this.stamp = 0;
  }

  /** Opens `count` blank cells at `x`, pushing the rest off the `edge`. */
  insert(x: number, count: number, bg: number, edge: number = this.cols): void {
    count = Math.min(count, edge - x);
    for (const cut of [x, edge - count, edge]) this.splitAt(cut);
    this.cells.copyWithin((x + count) * CELL_WORDS, x * CELL_WORDS, (edge - count) * CELL_WORDS);
    this.used = Math.max(this.used, Math.min(edge, this.used + count));
    this.#blank(x, x + count, bg);
  }

  /** Removes `count` cells at `x`, pulling blanks in from the `edge`. */
  delete(x: number, count: number, bg: number, edge: number = this.cols): void {
    count = Math.min(count, edge - x);
    for (const cut of [x, x + count, edge]) this.splitAt(cut);
    this.cells.copyWithin(x * CELL_WORDS, (x + count) * CELL_WORDS, edge * CELL_WORDS);
    this.#blank(edge - count, edge, bg);
  }

  /** Notes a tab from `from` up to `to`, if it has passed over nothing but untouched cells. */
  markTab(from: number, to: number): void {
    const end = Math.min(to, this.used) * CELL_WORDS;
    for (let at = from * CELL_WORDS; at < end; at++) if (this.cells[at] !== 0) return;
    this.cells[(to - 1) * CELL_WORDS + 1] = TAB_END;
    this.used = Math.max(this.used, to);
  }

  endsTab(x: number): boolean {
    return this.cells[x * CELL_WORDS + 1] === TAB_END && this.cells[x * CELL_WORDS] === 0;
  }

  /** Copies `count` cells of another row, blanking a wide character that the span cuts. */
  copy(x: number, source: Row, from: number, count: number): void {
    if (count <= 0) return;
    this.splitAt(x);
    this.splitAt(x + count);
    const cells = this.cells;
    const filled = Math.max(0, Math.min(count, source.used - from));
    if (x + filled < this.used) this.#blank(x + filled, x + count, 0);
    this.stamp = 0;
    if (filled === 0) return;
    this.used = Math.max(this.used, x + filled);
    this.hasPicture ||= source.hasPicture;
    if (source.clusters.length === 0 && source.extras.length === 0) {
      const span = source.cells.subarray(from * CELL_WORDS, (from + filled) * CELL_WORDS);
      cells.set(span, x * CELL_WORDS);
    } else {
      for (let i = 0; i < filled; i++) this.#copyCell(x + i, source, from + i);
    }
    if (cells[x * CELL_WORDS] & TAIL) cells[x * CELL_WORDS] = 0;
    const last = (x + filled - 1) * CELL_WORDS;
    if (cells[last] & WIDE) cells[last] = 0;
  }

  clone(): Row {
    const row = new Row(this.cols);
    row.copy(0, this, 0, this.cols);
    return row;
  }

  /** The characters of cell `x`; empty for a blank or the tail of a wide character. */
  textAt(x: number): string {
    const code = this.cells[x * CELL_WORDS] & CODE_MASK;
    if (code >= FIRST_CLUSTER) return this.clusters[code - FIRST_CLUSTER];
    return code === 0 ? "" : String.fromCodePoint(code);
  }

  /** The rare attributes of cell `x`, as in {@link Pen}. */
  extraAt(x: number): Extra {
    const index = this.cells[x * CELL_WORDS] >>> EXTRA_SHIFT;
    return index === 0 ? NO_EXTRA : this.extras[index - 1];
  }

  /** The style of cell `x`. */
  penAt(x: number): Pen {
    const at = x * CELL_WORDS;
    const fg = this.cells[at + 1];
    if (this.pictureAt(x) !== 0) return plainPen();
    return { fg: fg === TAB_END ? 0 : fg, bg: this.cells[at + 2], extra: this.extraAt(x) };
  }

  /** The id of the picture that cell `x` is part of, or 0. */
  pictureAt(x: number): number {
    const id = this.cells[x * CELL_WORDS + 1] & COLOUR_MASK;
    return id >= FIRST_PICTURE && id <= LAST_PICTURE ? id : 0;
  }

  /** Fills as much of `run` as fits. */
  putPicture({ x, count, id, row, col }: PictureRun): void {
    const end = Math.min(x + count, this.cols, x + MAX_SIZE.cols - col);
    if (x >= end) return;
    this.erase(x, end, 0);
    for (let i = x; i < end; i++) {
      this.cells[i * CELL_WORDS + 1] = id;
      this.cells[i * CELL_WORDS + 2] = row << 10 | col + i - x;
    }
    this.used = Math.max(this.used, end);
    this.hasPicture = true;
  }

  /** The runs between `from` and `to`. */
  pictureRuns(from = 0, to = this.used): PictureRun[] {
    const runs: PictureRun[] = [];
    let last: PictureRun | undefined;
    for (let x = from; this.hasPicture && x < to; x++) {
      const id = this.pictureAt(x), place = this.cells[x * CELL_WORDS + 2];
      const row = place >> 10 & 1023, col = place & 1023;
      if (id === 0) last = undefined;
      else if (last?.id === id && last.row === row && last.col + last.count === col) last.count++;
      else runs.push(last = { x, count: 1, id, row, col });
    }
    return runs;
  }

  /** Whether cell `x` is the right half of a wide character. */
  isTail(x: number): boolean {
    return (this.cells[x * CELL_WORDS] & TAIL) !== 0;
  }

  get hasWide(): boolean {
    for (let at = 0, end = this.used * CELL_WORDS; at < end; at += CELL_WORDS) {
      if (this.cells[at] & WIDE) return true;
    }
    return false;
  }

  /** The column after the last character, ignoring blanks that have only a background. */
  textEnd(): number {
    let end = this.used;
    while (end > 0 && this.cells[(end - 1) * CELL_WORDS] === 0) end--;
    return end;
  }

  /** The text of a span, with a space for each blank before the last character. */
  text(from = 0, to = this.cols): string {
    let text = "";
    for (let x = from, end = Math.min(to, this.textEnd()); x < end; x++) {
      if (!this.isTail(x)) text += this.textAt(x) || " ";
    }
    return text;
  }

  /** As {@link text}, with the tabs that were printed in place of their blanks. */
  printedText(from: number, to: number): string {
    let text = "", blanks = 0;
    for (let x = from, end = Math.min(to, this.used); x < end; x++) {
      const own = this.endsTab(x) ? "\t" : this.textAt(x);
      if (own !== "") text += " ".repeat(own === "\t" ? blanks & ~7 : blanks) + own;
      blanks = own !== "" || this.isTail(x) ? 0 : blanks + 1;
    }
    return to < this.textEnd() ? text + " ".repeat(blanks) : text;
  }

  /** The code that stands for `cluster` in this row. Store it before asking for another. */
  clusterCode(cluster: string): number {
    if (this.clusters.length > 2 * this.cols) this.#dropUnusedClusters();
    return FIRST_CLUSTER + this.clusters.push(cluster) - 1;
  }

  /** The content bits that stand for `extra` in this row. */
  extraBits(extra: Extra): number {
    let index = this.extras.findLastIndex((other) => isSameExtra(other, extra)) + 1;
    if (index === 0) {
      if (!this.#hasRoomFor(extra)) this.#dropUnusedExtras();
      if (this.#hasRoomFor(extra)) index = this.extras.push(extra);
    }
    return index << EXTRA_SHIFT;
  }

  #hasRoomFor({ link }: Extra): boolean {
    // Only a row's worth can be in use; looking sooner keeps the search above short.
    if (this.extras.length >= Math.min(MAX_EXTRAS, this.cols + 8)) return false;
    let length = link.length;
    for (const other of this.extras) {
      if (other.link !== link) length += other.link.length;
      link = other.link;
    }
    return length <= MAX_ROW_LINK_LENGTH;
  }

  #copyCell(x: number, source: Row, from: number): void {
    const at = x * CELL_WORDS;
    const content = source.cells[from * CELL_WORDS];
    const extra = content >>> EXTRA_SHIFT ? this.extraBits(source.extraAt(from)) : 0;
    let code = content & CODE_MASK;
    if (code >= FIRST_CLUSTER) code = this.clusterCode(source.textAt(from));
    this.cells[at] = code | content & (WIDE | TAIL) | extra;
    this.cells[at + 1] = source.cells[from * CELL_WORDS + 1];
    this.cells[at + 2] = source.cells[from * CELL_WORDS + 2];
  }

  #blank(from: number, to: number, bg: number): void {
    this.cells.fill(0, from * CELL_WORDS, Math.min(to, this.used) * CELL_WORDS);
    this.stamp = 0;
    if (bg !== 0) {
      for (let x = from; x < to; x++) this.cells[x * CELL_WORDS + 2] = bg;
      this.used = Math.max(this.used, to);
    } else if (to >= this.used) this.used = Math.min(this.used, from);
  }

  #dropUnusedClusters(): void {
    const kept: string[] = [];
    for (let x = 0; x < this.cols; x++) {
      const content = this.cells[x * CELL_WORDS];
      if ((content & CODE_MASK) < FIRST_CLUSTER) continue;
      const code = FIRST_CLUSTER + kept.push(this.textAt(x)) - 1;
      this.cells[x * CELL_WORDS] = content & ~CODE_MASK | code;
    }
    this.clusters = kept;
  }

  #dropUnusedExtras(): void {
    const kept = new Map<Extra, number>();
    for (let x = 0; x < this.cols; x++) {
      const extra = this.extraAt(x);
      if (extra === NO_EXTRA) continue;
      const index = kept.get(extra) ?? kept.size + 1;
      kept.set(extra, index);
      const at = x * CELL_WORDS;
      this.cells[at] = this.cells[at] & NO_EXTRA_MASK | index << EXTRA_SHIFT;
    }
    this.extras = [...kept.keys()];
  }
}

/** `count` empty rows. */
export function blankRows(cols: number, count: number): Row[] {
  return Array.from({ length: count }, () => new Row(cols));
}

/** Moves the items from `top` up to `bottom` upwards by `count` (down if negative), in a ring. */
export function rotate<T>(items: T[], top: number, bottom: number, count: number): void {
  if (count === 1) {
    const first = items[top];
    for (let i = top + 1; i < bottom; i++) items[i - 1] = items[i];
    items[bottom - 1] = first;
    return;
  }
  const span = items.slice(top, bottom);
  for (let i = 0; i < span.length; i++) {
    items[top + i] = span[(i + count + span.length) % span.length];
  }
}

/** A copy of `source` in reverse video. */
export function reversed(source: Row): Row {
  const row = source.clone();
  for (let x = 0; x < row.cols; x++) row.cells[x * CELL_WORDS + 1] ^= INVERSE;
  row.used = row.cols;
  return row;
}
