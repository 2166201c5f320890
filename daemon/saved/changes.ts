/**
 * What has been printed since a record's `screen` was written, so that a save costs about as much as
 * the output. The newest history and the screen are taken as one run of packed rows, which only grows
 * as lines scroll. A change says how much of that run stands, and what follows.
 */

import { ByteReader, ByteWriter, concatBytes } from "../../term/bytes.ts";
import type { Point, Size } from "../../term/screen/cell.ts";
import type { Output } from "./format.ts";

/** The part of a session's output that changes. */
export interface Tail {
  size: Size;
  cursor: Point;
  rows: Uint8Array;
  /** Where the screen starts in `rows`. */
  split: number;
  /** The width at which the rows before that were wrapped. */
  width: number;
}

export function tailOf({ size, cursor, screen, history }: Output): Tail {
  const newest = history.at(-1), older = newest?.packed(0, newest.shape.rows) ?? new Uint8Array(0);
  return {
    size,
    cursor,
    rows: concatBytes([older, screen]),
    split: older.length,
    width: newest?.shape.cols ?? 0,
  };
}

/** Undefined if they are the same. */
export function changeBetween(before: Tail, after: Tail): Uint8Array | undefined {
  const headOf = (
    { size, cursor, width, split }: Tail,
  ): number[] => [size.cols, size.rows, cursor.x, cursor.y, width, split];
  let kept = 0;
  while (kept < after.rows.length && before.rows[kept] === after.rows[kept]) kept++;
  const isSame = kept === before.rows.length && kept === after.rows.length;
  if (isSame && `${headOf(before)}` === `${headOf(after)}`) return undefined;
  const out = new ByteWriter();
  for (const word of headOf(after).slice(0, -1)) out.u16(word);
  out.i32(after.split);
  out.i32(kept);
  out.raw(after.rows.subarray(kept));
  return out.view();
}

export function withChange({ rows: before }: Tail, change: Uint8Array): Tail {
  const from = new ByteReader(change);
  const size = { cols: from.u16(), rows: from.u16() }, cursor = { x: from.u16(), y: from.u16() };
  const width = from.u16(), split = from.i32(), kept = from.i32();
  return {
    size,
    cursor,
    width,
    split,
    rows: concatBytes([before.subarray(0, kept), change.subarray(from.offset)]),
  };
}
