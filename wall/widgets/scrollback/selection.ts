/** What a selection covers, and its text. */

import { MuxError } from "../../../system/errors.ts";
import { ByteWriter, toBytes, toText } from "../../../term/bytes.ts";
import type { Point } from "../../../term/screen/cell.ts";
import type { Row } from "../../../term/screen/row.ts";

export const MAX_COPY_BYTES = 64 * 1024 * 1024;

export type SelectionKind = "characters" | "lines" | "block";

/** From where it was started to the cursor, both included; `y` counts transcript rows. */
export interface Selection {
  kind: SelectionKind;
  anchor: Point;
  head: Point;
}

/** The columns from one up to another. */
export type Span = [from: number, to: number];

/** The selection's ends, in reading order. */
export function endsOf({ anchor, head }: Selection): [Point, Point] {
  return (anchor.y - head.y || anchor.x - head.x) <= 0 ? [anchor, head] : [head, anchor];
}

/** The selected columns of `row`, which is row `y`, widened to whole characters. */
export function spanOf(selection: Selection, y: number, row: Row): Span | undefined {
  const [start, end] = endsOf(selection);
  if (y < start.y || y > end.y) return undefined;
  if (selection.kind === "lines") return [0, row.cols];
  const [from, to] = selection.kind === "block"
    ? [Math.min(start.x, end.x), Math.max(start.x, end.x) + 1]
    : [y === start.y ? start.x : 0, y === end.y ? end.x + 1 : row.cols];
  return [row.isTail(from) ? from - 1 : from, row.isTail(to) ? to + 1 : to];
}

/** The selected text of `rows`, which start at its first row. A wrapped line comes out as one. */
export async function textOfSelection(
  selection: Selection,
  rows: AsyncIterable<Row> | Iterable<Row>,
): Promise<string> {
  // As bytes, since a string that is built a character at a time takes thirty times the memory.
  const out = new ByteWriter();
  let y = endsOf(selection)[0].y, isOpen = false;
  const trim = (): void => {
    while (out.bytes[out.length - 1] === 0x20) out.length--;
  };
  for await (const row of rows) {
    out.raw(
      toBytes(
        row[selection.kind === "block" ? "text" : "printedText"](...spanOf(selection, y++, row)!),
      ),
    );
    if (out.length > MAX_COPY_BYTES) throw new MuxError("nothing copied - the limit is 64 MB");
    if ((isOpen = row.wrapped && selection.kind !== "block")) continue;
    trim();
    out.u8(0x0a);
  }
  if (isOpen) trim();
  if (out.bytes[out.length - 1] === 0x0a) out.length--;
  if (selection.kind === "lines") out.u8(0x0a);
  return toText(out.view());
}

/** The column of the character at a UTF-16 `offset` into the row's text. */
export function columnAt(row: Row, offset: number): number {
  let x = 0;
  for (; x < row.cols - 1; x++) {
    if (!row.isTail(x) && (offset -= row.textAt(x).length || 1) < 0) break;
  }
  return x;
}

/** Cells of transcript row `y` that stand out. */
export interface Highlight {
  y: number;
  span: Span;
  kind: "match" | "selection" | "target" | "hint" | "failure";
  /** Shown in place of their text. */
  label?: string;
}
