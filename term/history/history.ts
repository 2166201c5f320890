/** The rows that have scrolled off the screen, as they were printed. They are wrapped again only where someone looks. */

import type { Row } from "../screen/row.ts";
import { type Block, WRAPS } from "./block.ts";
import { BlockWriter, type PackedRows } from "./block_writer.ts";

/** Bounds endless lines and per-cell colours; a 200-column line of those takes about this much. */
export const BYTES_PER_LINE = 2048;
/** So that a short history still holds a long line. */
const LEAST_BUDGET = 4 * 1024 * 1024;
export const MAX_HISTORY_BYTES = 1024 * 1024 * 1024;

/** Keeps the newest `limit` lines. A line that wraps counts once, so narrowing loses nothing. */
export class History {
  /** Counts every row that scrolled in, so that a reader can tell how many are new. */
  pushed = 0;
  /** How often it has been erased. */
  clears = 0;
  /** The most bytes that it holds. */
  readonly budget: number;
  /** The oldest may begin with lines that are past the limit, until someone reads. */
  #sealed: Block[] = [];
  #open = new BlockWriter();
  /** Of the sealed blocks. */
  #lines = 0;
  #weight = 0;
  #spent: Block | undefined;

  constructor(readonly limit: number) {
    const wanted = Math.max(limit * BYTES_PER_LINE, LEAST_BUDGET);
    this.budget = limit === 0 ? 0 : Math.min(wanted, MAX_HISTORY_BYTES);
  }

  /** Bytes of memory. */
  get weight(): number {
    return this.#weight + this.#open.weight;
  }

  get lines(): number {
    return this.limit + Math.min(0, this.#excess);
  }

  get isEmpty(): boolean {
    this.#trimExactly();
    return this.weight === 0;
  }

  /** Whether the newest row continues on the screen. */
  get endsMidLine(): boolean {
    return (this.#open.rows > 0 ? this.#open : this.#sealed.at(-1))?.endsMidLine ?? false;
  }

  push(row: Row): void {
    this.pushed++;
    if (this.limit === 0) return;
    this.#open.add(row);
    if (this.#open.isFull) this.#seal();
  }

  /** Pushes the first `count` of `rows`, which were wrapped at `cols`. */
  pushPacked(rows: PackedRows, count: number, cols: number): void {
    this.pushed += count;
    for (let next = 0; next < count && this.limit > 0;) {
      next = this.#open.addPacked(rows, next, count, cols);
      if (this.#open.isFull) this.#seal();
    }
  }

  /** Takes over the blocks of another history, before any row has been pushed. */
  adopt(blocks: readonly Block[]): void {
    for (const block of blocks) {
      block.isShared = true;
      this.#count(block, 1);
      this.#sealed.push(block);
    }
    this.shed(this.budget);
  }

  /** Takes the newest row back. Ask {@link isEmpty} first. */
  pop(): Row {
    if (this.#open.rows === 0) this.#open.addBlock(this.#count(this.#sealed.pop()!, -1));
    return this.#open.pop();
  }

  clear(): void {
    this.clears++;
    this.#sealed = [];
    this.#open = new BlockWriter();
    this.#lines = this.#weight = 0;
  }

  /** The rows as they are stored, whatever their widths. Later changes do not affect the result. */
  blocks(): Block[] {
    this.#trimExactly();
    return this.wholeBlocks();
  }

  /** As {@link blocks}, but the oldest is not cut at the limit, and so stays the same block. */
  wholeBlocks(): Block[] {
    for (const block of this.#sealed) block.isShared = true;
    return this.#open.rows > 0 ? [...this.#sealed, this.#open.copy()] : [...this.#sealed];
  }

  /** Drops the oldest blocks that are past the limit, or that make it weigh more than `weight`. */
  shed(weight: number): void {
    for (let oldest; (oldest = this.#sealed[0]);) {
      const isPast = oldest.shape.lines > 0 ? this.#excess >= oldest.shape.lines : this.#excess > 0;
      // The start of a line that is kept must not go with the line before it.
      const isWanted = !isPast || (this.#excess === oldest.shape.lines && oldest.endsMidLine);
      if (isWanted && this.weight <= weight) return;
      this.#count(this.#sealed.shift()!, -1);
      if (!oldest.isShared) this.#spent = oldest;
    }
  }

  get #excess(): number {
    return this.#lines + this.#open.lines - this.limit;
  }

  #seal(): void {
    this.#sealed.push(this.#count(this.#open.seal(this.#spent), 1));
    this.#spent = undefined;
    this.shed(this.budget);
  }

  #count(block: Block, sign: 1 | -1): Block {
    this.#lines += sign * block.shape.lines;
    this.#weight += sign * block.weight;
    return block;
  }

  #trimExactly(): void {
    if (this.#excess <= 0) return;
    this.shed(this.budget);
    const excess = this.#excess, oldest = this.#sealed[0] ?? this.#open.copy();
    if (excess <= 0) return;
    const { words } = oldest.content;
    let from = 0;
    for (let left = excess; left > 0; from++) if (!(words[from] & WRAPS)) left--;
    const rest = new BlockWriter().addBlock(oldest, from);
    if (this.#sealed.length === 0) this.#open = rest;
    else {
      this.#count(oldest, -1);
      this.#sealed[0] = this.#count(rest.copy(), 1);
    }
  }
}
