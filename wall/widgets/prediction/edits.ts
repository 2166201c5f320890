/** What a line editor does with a key, as far as that can be guessed. */

import { toBytes } from "../../../term/bytes.ts";
import { widthOf } from "../../../term/painting/text.ts";
import { DIM, KIND_MASK, plainPen, RGB, WIDE } from "../../../term/screen/cell.ts";
import type { Row } from "../../../term/screen/row.ts";
import { hasAgreedWidth } from "../../../term/screen/unicode.ts";
import type { Mirror } from "../../../term/sync/screen_sync.ts";

/** `other` is any key whose effect cannot be guessed. After one that `startsLine`, a shell is not in some mode of its own. */
export type KeyEffect =
  | { kind: "insert"; text: string }
  | { kind: "erase" | "left" | "right" }
  | { kind: "other"; keepsMode: boolean; startsLine: boolean };

/** The cursor's row. */
export interface Line {
  row: Row;
  x: number;
  y: number;
}

const KEY = /\x1b[[O][CD]|\x1b[[O][ABFH]|\x1b[^]*|[^]/gu;
const MOVES: Record<string, KeyEffect | undefined> = {
  "\x7f": { kind: "erase" },
  "\b": { kind: "erase" },
  C: { kind: "right" },
  D: { kind: "left" },
};

/** The keys in `text`, each with its length in bytes. */
export function editsIn(text: string): [KeyEffect, number][] {
  return Array.from(text.matchAll(KEY), ([key]): [KeyEffect, number] => {
    const move = MOVES[/^\x1b[[O].$/.test(key) ? key[2] : /^[\b\x7f]$/.test(key) ? key : ""];
    const isText = /^\P{C}$/u.test(key) && widthOf(key) > 0 &&
      (widthOf(key) === 1 || hasAgreedWidth(key.codePointAt(0)!));
    const other = {
      kind: "other",
      keepsMode: /^([\x01\x05\x0b\x0c\x15\x17]|\x1b[[O][ABFH]|\P{C})$/u.test(key),
      startsLine: /^[\r\n\x03]$/.test(key),
    } as const;
    return [move ?? (isText ? { kind: "insert", text: key } : other), toBytes(key).length];
  });
}

function isBlank(row: Row, x: number): boolean {
  return row.textAt(x).trim() === "" && !row.isTail(x);
}

/** Shells draw what they suggest dim, or in grey. */
function isSuggestion(row: Row, x: number): boolean {
  const { fg } = row.penAt(x), kind = fg & KIND_MASK, value = fg & 0xffffff;
  const isGrey = kind === RGB
    ? value % 0x010101 === 0 && value < 0xb00000
    : kind !== 0 && (value === 8 || value === 59 || (value >= 232 && value <= 248));
  return isGrey || (fg & DIM) !== 0;
}

/** Where the typed text from `x` on stops: at a suggestion, or at the gap before a right-hand prompt or a border. */
function textEndFrom(row: Row, x: number): number {
  while (
    x < row.cols && !isSuggestion(row, x) &&
    !(isBlank(row, x) && (x + 1 >= row.cols || isBlank(row, x + 1)))
  ) x++;
  return x;
}

/** `line` after `edit`; undefined if that cannot be told. Nothing left of `floor` is the user's. */
export function applied(
  { row: before, x, y }: Line,
  edit: KeyEffect,
  floor: number,
): Line | undefined {
  const end = textEndFrom(before, x);
  if (edit.kind === "other" || end >= before.cols - 1) return undefined;
  if (edit.kind === "right") {
    return x < end && !before.isTail(x + 1) ? { row: before, x: x + 1, y } : undefined;
  }
  if (edit.kind !== "insert" && (x <= floor || before.isTail(x - 1))) return undefined;
  if (edit.kind === "left") return { row: before, x: x - 1, y };
  const row = before.clone();
  if (edit.kind !== "insert") {
    row.delete(x - 1, 1, before.penAt(x).bg, end);
    return { row, x: x - 1, y };
  }
  const pen = x > floor && !isBlank(before, x - 1)
    ? before.penAt(x - 1)
    : { ...plainPen(), bg: before.penAt(x).bg };
  const width = widthOf(edit.text);
  if (end + width >= row.cols) return undefined;
  if (end > x) row.insert(x, width, pen.bg, end + width);
  row.put(x, edit.text.codePointAt(0)! | (width === 2 ? WIDE : 0), pen);
  return { row, x: x + width, y };
}

/** Whether `real` is what `guess` said, from column `from` up to the cursor. */
export function agrees(guess: Line, real: Line, from: number): boolean {
  const textOf = ({ row, x }: Line): string => row.text(Math.min(from, x), x).trimEnd();
  return guess.x === real.x && guess.y === real.y && textOf(guess) === textOf(real);
}

export function lineOf({ lines, x, y }: Mirror): Line {
  return { row: lines[y].clone(), x, y };
}
