/** A frozen run of rows at one width: what scrolling, searching and capturing read. */

import { ByteReader, ByteWriter } from "../bytes.ts";
import { MAX_SIZE } from "../screen/cell.ts";
import type { RowNote } from "../screen/prompt.ts";
import { Row } from "../screen/row.ts";
import { type Block, cellsIn, END_MASK, HAS_WIDE, WRAPS } from "./block.ts";
import type { PackedRows } from "./block_writer.ts";
import { Rewrapper } from "./rewrap.ts";
import { noteOf, packRow, unpackRow, walkRow } from "./row_codec.ts";

/** Whether the rows of `block` are already what wrapping at `cols` would make. */
function suits({ shape }: Block, cols: number): boolean {
  return shape.cols === cols || (shape.lines === shape.rows && shape.widest <= cols);
}

/** How many rows {@link rewrapped} makes. */
function countRows(block: Block, cols: number): number {
  if (suits(block, cols)) return block.shape.rows;
  const { words } = block.content;
  let rows = 0, x = 0;
  for (let i = 0; i < words.length; i++) {
    let left = cellsIn(words[i]);
    if (words[i] & HAS_WIDE && x + left > cols) {
      walkRow(block.packed(i), 0, (span) => {
        if ((left -= span) < 0) return;
        if (x > 0 && x + span > cols) [rows, x] = [rows + 1, 0];
        if (span <= cols) x += span;
      });
    } else if ((x += left) > cols) {
      rows += Math.floor((x - 1) / cols);
      x = (x - 1) % cols + 1;
    }
    if (!(words[i] & WRAPS)) rows++, x = 0;
  }
  return x > 0 ? rows + 1 : rows;
}

function rewrapped(block: Block, cols: number): PackedRows {
  const out = new ByteWriter(block.shape.size), ends: number[] = [];
  const source = new Row(MAX_SIZE.cols);
  const rewrapper = new Rewrapper(cols, (row) => (packRow(row, out), ends.push(out.length), row));
  for (const from = new ByteReader(block.content.bytes); !from.done;) {
    unpackRow(from, source);
    rewrapper.add(source);
  }
  rewrapper.finish(true);
  return { bytes: out.bytes, ends, words: [] };
}

function hasNotes({ content: { words, bytes } }: Block): boolean {
  return words.some((_, i) => noteOf(bytes, i === 0 ? 0 : words[i - 1] & END_MASK) !== 0);
}

/** Rows numbered from 0, oldest first. A line longer than a block has a short row where that ends. */
export class Transcript {
  /** The number of the first row of each block that has been counted, and of the row after those. */
  readonly #starts: number[] = [0];
  #last: { block: Block; rows: PackedRows } | undefined;

  constructor(readonly blocks: readonly Block[], readonly cols: number) {}

  /** Counts the rows a block at a time, for a caller that must not do it all at once. */
  *count(): Generator<void> {
    for (const starts = this.#starts; starts.length <= this.blocks.length; yield) {
      starts.push(starts.at(-1)! + countRows(this.blocks[starts.length - 1], this.cols));
    }
  }

  get length(): number {
    return this.startOf(this.blocks.length);
  }

  /** The number of the first row of block `index`. */
  startOf(index: number): number {
    if (index >= this.#starts.length) { for (const _ of this.count()); }
    return this.#starts[index];
  }

  /** The bytes of each row from `from` up to `to`. */
  *packedRows(from: number, to: number): Generator<Uint8Array> {
    to = Math.min(to, this.length);
    for (let index = lowerBound(this.#starts, from + 1) - 1; from < to; index++) {
      const block = this.blocks[index], first = this.#starts[index];
      const rows = suits(block, this.cols) ? undefined : this.#rewrap(block);
      for (const end = Math.min(to, this.#starts[index + 1]); from < end; from++) {
        const i = from - first;
        yield rows?.bytes.subarray(rows.ends[i - 1] ?? 0, rows.ends[i]) ?? block.packed(i);
      }
    }
  }

  /** For each block in turn, from that of row `near` in the direction `step`: its rows that have notes. */
  *notesFrom(near: number, step: 1 | -1): Generator<{ notes: RowNote[]; edge: number }> {
    const last = this.blocks.length - 1;
    this.startOf(last + 1);
    for (
      let i = Math.min(lowerBound(this.#starts, near + 1) - 1, last);
      i >= 0 && i <= last;
      i += step
    ) {
      const [from, to] = [this.#starts[i], this.#starts[i + 1]];
      const rows = hasNotes(this.blocks[i]) ? [...this.packedRows(from, to)] : [];
      const notes = rows.map((packed, y) => ({ row: from + y, note: noteOf(packed) }));
      yield { notes: notes.filter(({ note }) => note !== 0), edge: step > 0 ? to : from };
    }
  }

  #rewrap(block: Block): PackedRows {
    if (this.#last?.block !== block) this.#last = { block, rows: rewrapped(block, this.cols) };
    return this.#last.rows;
  }
}

/** The index of the first item that is at least `value`. */
export function lowerBound(sorted: ArrayLike<number>, value: number): number {
  let low = 0, high = sorted.length;
  while (low < high) {
    const middle = low + high >> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}
