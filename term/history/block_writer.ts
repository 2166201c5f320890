/** Gathering rows into blocks. */

import { ByteReader, ByteWriter } from "../bytes.ts";
import { MAX_SIZE } from "../screen/cell.ts";
import { Row } from "../screen/row.ts";
import {
  Block,
  type BlockShape,
  cellsIn,
  END_MASK,
  HAS_WIDE,
  WIDTH_SHIFT,
  WRAPS,
} from "./block.ts";
import { END_WRAPPED, packRow, unpackRow, walkRow } from "./row_codec.ts";

/** Large enough that bookkeeping vanishes, small enough that an idle session holds little. */
const BLOCK_BYTES = 64 * 1024;

/** The word of `row`, but for where it ends. */
function describeRow(row: Row): number {
  const width = row.textEnd();
  return width << WIDTH_SHIFT | (row.hasWide ? HAS_WIDE : 0) | (row.wrapped ? WRAPS : 0);
}

/** The rows of a block that is still growing. */
export class BlockWriter {
  readonly out: ByteWriter = new ByteWriter();
  #words: Int32Array = new Int32Array(16);
  rows = 0;
  lines = 0;
  #cols = 0;
  #widest = 0;

  get weight(): number {
    return 4 * this.rows + this.out.length;
  }

  get endsMidLine(): boolean {
    return this.rows > 0 && (this.#words[this.rows - 1] & WRAPS) !== 0;
  }

  /** A block ends with a line, unless that line is as long as a block. */
  get isFull(): boolean {
    const { weight } = this;
    return weight >= BLOCK_BYTES && (!this.endsMidLine || weight >= 2 * BLOCK_BYTES);
  }

  add(row: Row): void {
    packRow(row, this.out);
    this.#note(describeRow(row) | this.out.length, row.cols);
  }

  /**
   * Adds rows of `bytes` from row `first`, until it is full or comes to row `count`, and returns
   * the next. `ends` has where each ends, and `words` the rest of its word.
   */
  addPacked(
    { bytes, ends, words }: PackedRows,
    first: number,
    count: number,
    cols: number,
  ): number {
    const start = first === 0 ? 0 : ends[first - 1], base = this.out.length;
    let next = first;
    do {
      this.out.length = base + ends[next] - start;
      this.#note(words[next] | this.out.length, cols);
    } while (++next < count && !this.isFull);
    this.out.length = base;
    this.out.raw(bytes.subarray(start, ends[next - 1]));
    return next;
  }

  /** Adds the rows of `block` from `from` on. */
  addBlock(block: Block, from = 0): this {
    const { words } = block.content, packed = block.packed(from, words.length);
    const shift = this.out.length + packed.length - block.shape.size;
    this.out.raw(packed);
    for (let i = from; i < words.length; i++) this.#note(words[i] + shift, block.shape.cols);
    return this;
  }

  /** Takes the newest row back, in a row just wide enough. */
  pop(): Row {
    const start = --this.rows === 0 ? 0 : this.#words[this.rows - 1] & END_MASK;
    const row = new Row(Math.min(this.out.length - start, MAX_SIZE.cols));
    unpackRow(new ByteReader(this.out.bytes, start), row);
    this.out.length = start;
    if (!row.wrapped) this.lines--;
    return row;
  }

  /** The rows so far, in memory of their own. */
  copy(): Block {
    const content = { words: this.#words.slice(0, this.rows), bytes: this.out.view().slice() };
    return new Block(this.#shape, content);
  }

  /** Gives its memory to a block, and starts again in that of `spent`, which nobody reads. */
  seal(spent: Block | undefined): Block {
    const words = this.#words.subarray(0, this.rows);
    const block = new Block(this.#shape, { words, bytes: this.out.view() }), old = spent?.content;
    const isReusable = old && old.words.buffer !== old.bytes.buffer;
    this.#words = isReusable ? new Int32Array(old.words.buffer) : new Int32Array(words.length + 16);
    // More is sure to come, so skip the doubling.
    this.out.bytes = isReusable
      ? new Uint8Array(old.bytes.buffer)
      : new Uint8Array(Math.max(BLOCK_BYTES - words.byteLength, 0) + 2048);
    this.rows = this.lines = this.out.length = 0;
    return block;
  }

  get #shape(): BlockShape {
    const { rows, lines } = this;
    return { rows, lines, size: this.out.length, cols: this.#cols, widest: this.#widest };
  }

  #note(word: number, cols: number): void {
    if (this.rows === this.#words.length) {
      const grown = new Int32Array(this.rows + (this.rows >> 2) + 16);
      grown.set(this.#words);
      this.#words = grown;
    }
    if (this.rows === 0) [this.#cols, this.#widest] = [cols, 0];
    else if (cols !== this.#cols) this.#cols = 0;
    this.#widest = Math.max(this.#widest, cellsIn(word));
    if (!(word & WRAPS)) this.lines++;
    this.#words[this.rows++] = word;
  }
}

/** Rows that were packed elsewhere. */
export interface PackedRows {
  bytes: Uint8Array;
  ends: readonly number[];
  words: readonly number[];
}

/** `rows`, as blocks. */
export function packBlocks(rows: Iterable<Row>): Block[] {
  const blocks: Block[] = [];
  let writer = new BlockWriter();
  for (const row of rows) {
    writer.add(row);
    if (!writer.isFull) continue;
    blocks.push(writer.copy());
    writer = new BlockWriter();
  }
  return writer.rows > 0 ? [...blocks, writer.copy()] : blocks;
}

/** The blocks of the packed rows in `bytes`, which were wrapped at `cols`; 0 for widths unknown. */
export function measureBlocks(bytes: Uint8Array, cols = 0): Block[] {
  const ends: number[] = [], words: number[] = [], blocks: Block[] = [];
  for (let at = 0; at < bytes.length;) {
    let cells = 0, width = 0, wide = 0;
    at = walkRow(bytes, at, (span, isText) => {
      cells += span;
      if (isText) width = Math.min(cells, MAX_SIZE.cols);
      if (span === 2) wide = HAS_WIDE;
    });
    ends.push(at);
    words.push(width << WIDTH_SHIFT | wide | (bytes[at - 1] === END_WRAPPED ? WRAPS : 0));
  }
  for (let next = 0; next < ends.length;) {
    const writer = new BlockWriter();
    next = writer.addPacked({ bytes, ends, words }, next, ends.length, cols);
    blocks.push(writer.copy());
  }
  return blocks;
}
