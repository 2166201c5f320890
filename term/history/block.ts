/** A run of packed rows that never changes, so that any number of readers can share it. */

import type { ByteWriter, PieceSource } from "../bytes.ts";

/**
 * One word describes each row, which is enough to count the rows of another width without reading
 * their text:
 *
 *     | wrapped | holds a wide character | cells of text: 11 | where its bytes end: 19 |
 */
export const END_MASK = (1 << 19) - 1;
export const WIDTH_SHIFT = 19;
export const HAS_WIDE = 1 << 30;
export const WRAPS = 1 << 31;

export function cellsIn(word: number): number {
  return word >>> WIDTH_SHIFT & 0x7ff;
}

/** What is known of a block without reading it. */
export interface BlockShape {
  rows: number;
  /** The rows that end a line. */
  lines: number;
  /** Of its packed rows, in bytes. */
  size: number;
  /** The width that all of its rows were wrapped at, or 0 if they differ. */
  cols: number;
  /** The most cells of text in one row. */
  widest: number;
}

export interface BlockContent {
  words: Int32Array;
  bytes: Uint8Array;
}

export class Block {
  /** Someone besides its history has it, so its memory must not be used again. */
  isShared = false;
  #content: BlockContent | (() => Uint8Array);

  /** A function is called when the rows are first wanted, and gives what {@link parts} gave. */
  constructor(readonly shape: BlockShape, content: BlockContent | (() => Uint8Array)) {
    this.#content = content;
  }

  /** Bytes of memory. */
  get weight(): number {
    return weightOf(this.shape);
  }

  get content(): BlockContent {
    if (typeof this.#content !== "function") return this.#content;
    const stored = this.#content(), { rows } = this.shape;
    const words = new Int32Array(stored.buffer, stored.byteOffset, rows);
    return this.#content = { words, bytes: stored.subarray(4 * rows) };
  }

  /** Its content, as {@link weight} bytes to store. */
  get parts(): Uint8Array[] {
    const { words, bytes } = this.content;
    return [new Uint8Array(words.buffer, words.byteOffset, words.byteLength), bytes];
  }

  /** The bytes of the rows from `from` up to `to`. */
  packed(from: number, to: number = from + 1): Uint8Array {
    const { words, bytes } = this.content;
    return bytes.subarray(from === 0 ? 0 : words[from - 1] & END_MASK, words[to - 1] & END_MASK);
  }

  /** Whether its last line goes on in the next block. */
  get endsMidLine(): boolean {
    return this.shape.lines < this.shape.rows && (this.content.words.at(-1)! & WRAPS) !== 0;
  }
}

export function weightOf({ rows, size }: BlockShape): number {
  return 4 * rows + size;
}

export function writeShape({ rows, lines, size, cols, widest }: BlockShape, out: ByteWriter): void {
  for (const value of [rows, lines, size, cols, widest]) out.i32(value);
}

export function readShape(from: PieceSource): BlockShape {
  const [rows, lines, size, cols, widest] = Array.from({ length: 5 }, () => from.i32());
  if (rows < 1 || size < rows || lines < 0 || lines > rows) throw new RangeError("a bad block");
  return { rows, lines, size, cols, widest };
}

/** Appends the whole of `block`, for {@link readBlock}. */
export function writeBlock(block: Block, out: ByteWriter): void {
  writeShape(block.shape, out);
  for (const part of block.parts) out.raw(part);
}

export function readBlock(from: PieceSource): Block {
  const shape = readShape(from), stored = from.raw(weightOf(shape)).slice();
  return new Block(shape, () => stored);
}
