/** Putting short labels into rows. */

import { type Pen, WIDE } from "../screen/cell.ts";
import type { Row } from "../screen/row.ts";
import { codeWidth, printable } from "../screen/unicode.ts";

/** The cells that {@link drawText} spends on `text`. */
export function widthOf(text: string): number {
  let width = 0;
  for (const char of text) width += codeWidth(char.codePointAt(0)!);
  return width;
}

/** `text`, ending in an ellipsis if it has to be cut to fit `cols`. */
export function fit(text: string, cols: number): string {
  if (widthOf(text) <= cols) return text;
  let kept = "", width = 1;
  for (const char of text) {
    if ((width += widthOf(char)) > cols) break;
    kept += char;
  }
  return cols > 0 ? `${kept}…` : "";
}

/** Writes `text` from `x`, stopping at `end`, and returns the column after it. */
export function drawText(row: Row, x: number, end: number, text: string, pen: Pen): number {
  for (const char of printable(text.normalize())) {
    const code = char.codePointAt(0)!, width = codeWidth(code);
    if (x + width > end) break;
    if (width > 0) row.put(x, width === 2 ? code | WIDE : code, pen);
    x += width;
  }
  return x;
}
