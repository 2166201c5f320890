/** Rows as text for people and scripts. */

import { formatPenChange, FULL_SUPPORT } from "../parsing/sgr.ts";
import { isSameExtra, plainPen } from "../screen/cell.ts";
import type { Row } from "../screen/row.ts";

/** The row's text without trailing blanks. */
export function plainText(row: Row): string {
  let end = row.textEnd();
  while (end > 0 && !row.isTail(end - 1) && (row.textAt(end - 1) || " ") === " ") end--;
  return row.text(0, end);
}

/** The row's text without trailing blanks, styled as by {@link ansiCells}. */
export function ansiText(row: Row): string {
  let end = row.used;
  for (; end > 0 && !row.isTail(end - 1); end--) {
    const { fg, bg } = row.penAt(end - 1);
    if (fg !== 0 || bg !== 0 || (row.textAt(end - 1) || " ") !== " ") break;
  }
  return ansiCells(row, end);
}

/** The cells before `end`, with their styles as escape sequences; it ends in the plain style. */
function ansiCells(row: Row, end: number): string {
  let pen = plainPen(), text = "";
  for (let x = 0; x < end; x++) {
    if (row.isTail(x)) continue;
    const next = row.penAt(x);
    if (next.fg !== pen.fg || next.bg !== pen.bg || !isSameExtra(next.extra, pen.extra)) {
      text += formatPenChange(pen, next, FULL_SUPPORT);
    }
    text += row.textAt(x) || " ";
    pen = next;
  }
  return text + formatPenChange(pen, plainPen(), FULL_SUPPORT);
}
