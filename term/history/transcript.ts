/** A frozen run of packed rows: what scrolling, searching and capturing read. */

import { ByteReader, ByteWriter } from "../bytes.ts";
import { Row } from "../screen/row.ts";
import { packRow, unpackRow } from "./row_codec.ts";

/** Packed rows `from` up to `to` of `bytes`; row `i` ends at `ends[i]`. */
export interface RowBlock {
  bytes: Uint8Array;
  ends: readonly number[];
  from: number;
  to: number;
}

/** Packs `rows` into a block. */
export function packBlock(rows: readonly Row[]): RowBlock {
  const out = new ByteWriter();
  const ends = rows.map((row) => (packRow(row, out), out.length));
  return { bytes: out.view(), ends, from: 0, to: rows.length };
}

/** Every packed row in `bytes`, as rows of `cols` cells. */
export function unpackRows(bytes: Uint8Array, cols: number, limit: number): Row[] {
  const rows: Row[] = [];
  for (const reader = new ByteReader(bytes); !reader.done && rows.length < limit;) {
    const row = new Row(cols);
    unpackRow(reader, row);
    rows.push(row);
  }
  return rows;
}

/** Rows numbered from 0, oldest first. */
export class Transcript {
  readonly length: number;

  constructor(readonly blocks: readonly RowBlock[]) {
    this.length = blocks.reduce((sum, block) => sum + block.to - block.from, 0);
  }

  /** The bytes of each row from `from` up to `to`. */
  *packedRows(from: number, to: number): Generator<Uint8Array> {
    let first = 0;
    for (const block of this.blocks) {
      const end = Math.min(block.to, block.from + to - first);
      for (let i = block.from + Math.max(0, from - first); i < end; i++) {
        yield block.bytes.subarray(i === 0 ? 0 : block.ends[i - 1], block.ends[i]);
      }
      first += block.to - block.from;
    }
  }
}
