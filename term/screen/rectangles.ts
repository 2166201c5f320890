/** The VT420's operations on columns and rectangles. */

import {
  BLINK,
  BOLD,
  CELL_WORDS,
  HIDDEN,
  INVERSE,
  UNDERLINE_MASK,
  UNDERLINE_SHIFT,
} from "./cell.ts";
import { translate } from "./charsets.ts";
import { EXACT_RECTANGLES, ORIGIN } from "./modes.ts";
import type { Row } from "./row.ts";
import { eraseUnprotected, type Screen } from "./screen.ts";
import { codeWidth } from "./unicode.ts";

interface Area {
  top: number;
  left: number;
  /** Exclusive, as is `right`. */
  bottom: number;
  right: number;
}

/** The first four of `values` as an area of the screen. They count from 1, and 0 is the far edge. */
function areaOf(screen: Screen, [top, left, bottom, right]: readonly number[]): Area {
  const page = screen.modes & ORIGIN
    ? screen
    : { top: 0, left: 0, bottom: screen.rows, right: screen.cols };
  return {
    top: Math.min(page.top + (top || 1), page.bottom) - 1,
    left: Math.min(page.left + (left || 1), page.right) - 1,
    bottom: Math.min(page.top + (bottom || Infinity), page.bottom),
    right: Math.min(page.left + (right || Infinity), page.right),
  };
}

function rowsOf({ lines }: Screen, { top, bottom, left, right }: Area): Row[] {
  return left < right ? lines.slice(top, bottom) : [];
}

/** DECDC and SL, or DECIC and SR when `count` is negative. */
export function deleteColumns(screen: Screen, x: number, count: number): void {
  if (!screen.isInRegion) return;
  for (const row of screen.lines.slice(screen.top, screen.bottom)) {
    row[count > 0 ? "delete" : "insert"](x, Math.abs(count), screen.background, screen.right);
  }
}

/** DECFI, or DECBI when `step` is -1. */
export function indexAcross(screen: Screen, step: 1 | -1): void {
  const isAtMargin = screen.column === (step > 0 ? screen.right - 1 : screen.left);
  if (isAtMargin) deleteColumns(screen, screen.left, step);
  else if (step > 0) screen.moveRight(1);
  else screen.moveLeft(1);
}

/** DECCRA. */
export function copyArea(screen: Screen, values: readonly number[]): void {
  const from = areaOf(screen, values), to = areaOf(screen, values.slice(5, 7));
  const cols = Math.min(from.right - from.left, to.right - to.left);
  rowsOf(screen, from).slice(0, to.bottom - to.top).map((row) => row.clone())
    .forEach((row, i) => screen.lines[to.top + i].copy(to.left, row, from.left, cols));
}

/** DECFRA. */
export function fillArea(screen: Screen, [code = 0, ...values]: readonly number[]): void {
  if (code < 0x20 || (code >= 0x7f && code < 0xa0) || codeWidth(code) !== 1) return;
  const area = areaOf(screen, values),
    shown = code < 0x7f ? translate(screen.charsets[screen.shift], code) : code;
  for (const row of rowsOf(screen, area)) {
    for (let x = area.left; x < area.right; x++) row.put(x, shown, screen.pen);
  }
}

/** DECERA, DECSERA. */
export function eraseArea(screen: Screen, values: readonly number[], selective: boolean): void {
  const area = areaOf(screen, values);
  for (const row of rowsOf(screen, area)) {
    if (selective) eraseUnprotected(row, area.left, area.right, screen.background);
    else row.erase(area.left, area.right, screen.background);
  }
}

/** The bits of the two style words that a code of DECCARA or DECRARA stands for. */
const ATTRIBUTES = new Map<number, [fg: number, bg: number]>([
  [0, [BOLD | BLINK | INVERSE, 1 << UNDERLINE_SHIFT]],
  [1, [BOLD, 0]],
  [2, [BOLD, 0]],
  [4, [0, 1 << UNDERLINE_SHIFT]],
  [5, [BLINK, 0]],
  [7, [INVERSE, 0]],
  [8, [HIDDEN, 0]],
]);

/** DECCARA, or with `reverses`, DECRARA. */
export function restyleArea(screen: Screen, values: readonly number[], reverses: boolean): void {
  const area = areaOf(screen, values), isExact = (screen.modes & EXACT_RECTANGLES) !== 0;
  // Each word becomes `word & kept ^ flipped`.
  const kept = [-1, -1], flipped = [0, 0];
  for (const code of values.length > 4 ? values.slice(4) : [0]) {
    const isOff = code === 0 || code > 20;
    if (code === 2 || code === 20 || (reverses && code > 20)) continue;
    ATTRIBUTES.get(code > 20 ? code - 20 : code)?.forEach((bits, word) => {
      if (reverses) return void (flipped[word] ^= bits);
      kept[word] &= ~(word === 1 && bits ? UNDERLINE_MASK : bits);
      flipped[word] = isOff ? flipped[word] & ~bits : flipped[word] | bits;
    });
  }
  for (let y = area.top; y < area.bottom; y++) {
    const row = screen.lines[y], end = isExact || y === area.bottom - 1 ? area.right : screen.cols;
    for (let x = isExact || y === area.top ? area.left : 0; x < end; x++) {
      const { fg, bg } = row.penAt(x);
      row.cells[x * CELL_WORDS + 1] = fg & kept[0] ^ flipped[0];
      row.cells[x * CELL_WORDS + 2] = bg & kept[1] ^ flipped[1];
    }
    row.used = Math.max(row.used, end);
    row.stamp = 0;
  }
}
