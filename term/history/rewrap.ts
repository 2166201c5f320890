/** Lays lines that were wrapped at one width out again at another. */

import { CELL_WORDS, type Point } from "../screen/cell.ts";
import { Row } from "../screen/row.ts";

/** Takes rows in order and emits the same lines as rows of a new width. */
export class Rewrapper {
  /** Where the cursor given to `add` landed; `y` counts emitted rows. */
  cursor: Point = { x: 0, y: 0 };
  #row: Row;
  #x = 0;
  #emitted = 0;

  /** `emit` returns the row to fill next: the same one if it has been copied, or a new one. */
  constructor(readonly cols: number, readonly emit: (row: Row) => Row) {
    this.#row = new Row(cols);
  }

  /** Whether the last row added left its line open. */
  get midLine(): boolean {
    return this.#x > 0;
  }

  add(source: Row, cursorX = -1): void {
    const end = Math.max(source.textEnd(), cursorX);
    let from = 0;
    if (this.#x >= this.cols && end > 0) this.#endRow(true);
    this.#row.note |= source.note;
    while (from < end) {
      if (this.#x >= this.cols) this.#endRow(true);
      let count = Math.min(end - from, this.cols - this.#x);
      if (from + count < source.cols && source.isTail(from + count)) count--;
      if (from <= cursorX) this.cursor = { x: this.#x + cursorX - from, y: this.#emitted };
      if (count > 0) this.#take(source, from, count);
      // A wide character that no row can hold has to go.
      else if (this.#x === 0) count = 2;
      else this.#x = this.cols;
      from += count;
    }
    if (cursorX >= end) this.cursor = { x: this.#x, y: this.#emitted };
    if (source.wrapped) return;
    // Keep as much of a coloured bar after the text as fits.
    this.#row.copy(this.#x, source, end, Math.min(source.used - end, this.cols - this.#x));
    // A picture that met the edge may go on beyond it. Cells past its own end show nothing.
    const [cut] = source.pictureRuns(Math.max(end, source.cols - 1));
    if (cut) this.#row.putPicture({ ...cut, x: this.#x + cut.x - end, count: this.cols });
    this.#endRow(false);
  }

  /** Emits the open row, if any, marked as `wrapped` or not. */
  finish(wrapped: boolean): void {
    if (this.midLine || this.cursor.y === this.#emitted && !wrapped) this.#endRow(wrapped);
  }

  #take(source: Row, from: number, count: number): void {
    const row = this.#row;
    row.copy(this.#x, source, from, count);
    const end = this.#x += count;
    // Blanks at the end of a wrapped row read as padding, so a gap that lands there needs a space.
    if (end >= this.cols - 1 && row.cells[(end - 1) * CELL_WORDS] === 0) {
      row.put(end - 1, 0x20, row.penAt(end - 1));
    }
  }

  #endRow(wrapped: boolean): void {
    this.#row.wrapped = wrapped;
    this.#row = this.emit(this.#row);
    this.#row.clear(0);
    this.#x = 0;
    this.#emitted++;
  }
}
