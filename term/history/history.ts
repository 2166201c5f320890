/** The rows that have scrolled off the screen, packed into chunks. */

import { ByteReader, ByteWriter } from "../bytes.ts";
import { MAX_SIZE } from "../screen/cell.ts";
import { Row } from "../screen/row.ts";
import { Rewrapper } from "./rewrap.ts";
import { END_WRAPPED, packRow, unpackRow } from "./row_codec.ts";
import { type RowBlock, Transcript } from "./transcript.ts";

/** Large enough that bookkeeping vanishes, small enough that an idle session holds little. */
const CHUNK_BYTES = 48 * 1024;
/** Bounds endless lines and per-cell colours; a 200-column line of those takes about this much. */
export const BYTES_PER_LINE = 2048;

class Chunk {
  out = new ByteWriter();
  /** Where each row ends. */
  ends: number[] = [];
  /** A transcript reads this chunk, so its bytes must not be overwritten. */
  shared = false;

  startOf(index: number): number {
    return index === 0 ? 0 : this.ends[index - 1];
  }

  isWrapped(index: number): boolean {
    return this.out.bytes[this.ends[index] - 1] === END_WRAPPED;
  }
}

/** Keeps the newest `limit` lines. A line that wraps counts once, so narrowing loses nothing. */
export class History {
  /** The rows held. */
  length = 0;
  /** Counts every row that scrolled in, so that a reader can tell how many are new. */
  pushed = 0;
  /** The width of every row, or 0 after a resize: rewrapping waits until someone reads. */
  cols = 0;
  #chunks: Chunk[] = [];
  /** Rows of the first chunk that have been dropped. */
  #skip = 0;
  #lines = 0;
  #bytes = 0;
  #spare: Chunk | undefined;

  constructor(readonly limit: number) {}

  push(row: Row): void {
    this.#noteWidth(row.cols);
    const chunk = this.#openChunk();
    packRow(row, chunk.out);
    this.#added(chunk, chunk.out.length);
    this.#trim();
    this.pushed++;
  }

  /** Pushes the first `count` packed rows of `bytes`; row `i` ends at `ends[i]`. */
  pushPacked(bytes: Uint8Array, ends: readonly number[], count: number, cols: number): void {
    if (count > 0) this.#noteWidth(cols);
    for (let i = 0, start = 0; i < count; start = ends[i - 1]) {
      const chunk = this.#openChunk(), shift = chunk.out.length - start;
      let last = i;
      while (last + 1 < count && shift + ends[last] < CHUNK_BYTES) last++;
      chunk.out.raw(bytes.subarray(start, ends[last]));
      while (i <= last) this.#added(chunk, shift + ends[i++]);
      this.#trim();
    }
    this.pushed += count;
  }

  /** Takes over rows that a history with the same limit held; row `i` ends at `ends[i]`. */
  pushBlock(bytes: Uint8Array, ends: number[]): void {
    const chunk = new Chunk();
    chunk.out.bytes = bytes;
    chunk.out.length = bytes.length;
    chunk.ends = ends;
    for (let i = 0; i < ends.length; i++) if (!chunk.isWrapped(i)) this.#lines++;
    this.#chunks.push(chunk);
    this.#bytes += bytes.length;
    this.length += ends.length;
    this.cols = 0;
  }

  /** Whether the newest row continues on the screen. */
  get endsMidLine(): boolean {
    const chunk = this.#chunks.at(-1);
    return this.length > 0 && chunk!.isWrapped(chunk!.ends.length - 1);
  }

  /** Takes the newest row back, in a row just wide enough. */
  pop(): Row {
    const chunk = this.#chunks.at(-1)!;
    if (chunk.shared) {
      chunk.out.bytes = chunk.out.bytes.slice();
      chunk.ends = [...chunk.ends];
      chunk.shared = false;
    }
    const start = chunk.startOf(chunk.ends.length - 1);
    const row = new Row(Math.min(chunk.out.length - start, MAX_SIZE.cols));
    unpackRow(new ByteReader(chunk.out.bytes, start), row);
    this.#bytes -= chunk.out.length - start;
    if (!row.wrapped) this.#lines--;
    chunk.out.length = start;
    chunk.ends.pop();
    if (--this.length === 0) this.clear();
    else if (chunk.ends.length === 0) this.#chunks.pop();
    return row;
  }

  clear(): void {
    this.#chunks = [];
    this.length =
      this.#skip =
      this.#lines =
      this.#bytes =
        0;
  }

  /** The rows as they are stored, whatever their widths. Later changes do not affect the result. */
  blocks(): RowBlock[] {
    return this.#chunks.map((chunk, index) => {
      chunk.shared = true;
      const from = index === 0 ? this.#skip : 0;
      return { bytes: chunk.out.view(), ends: chunk.ends, from, to: chunk.ends.length };
    });
  }

  /** Wraps every line at `cols`. */
  rewrap(cols: number): void {
    if (this.cols === cols) return;
    const old = new Transcript(this.blocks());
    const pushed = this.pushed;
    this.clear();
    const source = new Row(MAX_SIZE.cols);
    const rewrapper = new Rewrapper(cols, (row) => (this.push(row), row));
    for (const packed of old.packedRows(0, old.length)) {
      const fits = packed.length <= cols + 1 && packed[packed.length - 1] !== END_WRAPPED;
      if (fits && !rewrapper.midLine) {
        const chunk = this.#openChunk();
        chunk.out.raw(packed);
        this.#added(chunk, chunk.out.length);
        this.#trim();
      } else {
        unpackRow(new ByteReader(packed), source);
        rewrapper.add(source);
      }
    }
    rewrapper.finish(true);
    this.cols = cols;
    this.pushed = pushed;
  }

  #openChunk(): Chunk {
    const count = this.#chunks.length;
    if (count > 0 && this.#chunks[count - 1].out.length < CHUNK_BYTES) {
      return this.#chunks[count - 1];
    }
    const chunk = this.#spare ?? new Chunk();
    // After the first chunk, more is sure to come: skip the doubling.
    if (count > 0) chunk.out.reserve(CHUNK_BYTES + 4096);
    this.#spare = undefined;
    this.#chunks.push(chunk);
    return chunk;
  }

  #noteWidth(cols: number): void {
    if (this.length === 0) this.cols = cols;
    else if (cols !== this.cols) this.cols = 0;
  }

  #added(chunk: Chunk, end: number): void {
    const index = chunk.ends.push(end) - 1;
    this.#bytes += end - chunk.startOf(index);
    this.length++;
    if (!chunk.isWrapped(index)) this.#lines++;
  }

  #trim(): void {
    while (this.#lines > this.limit || this.#bytes > this.limit * BYTES_PER_LINE) {
      this.#dropOldest();
    }
  }

  #dropOldest(): void {
    const chunk = this.#chunks[0];
    const index = this.#skip++;
    this.#bytes -= chunk.ends[index] - chunk.startOf(index);
    this.length--;
    if (!chunk.isWrapped(index)) this.#lines--;
    if (this.#skip < chunk.ends.length) return;
    this.#chunks.shift();
    this.#skip = 0;
    if (chunk.shared) return;
    chunk.out.length = chunk.ends.length = 0;
    this.#spare = chunk;
  }
}
