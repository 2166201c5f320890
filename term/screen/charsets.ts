/** The VT100's national and line-drawing character sets, named by their designating letter. */

/** What `_` to `~` draw in the DEC special graphics set. */
const LINE_DRAWING = " ◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·";

/** The character that ASCII `code` stands for in `charset`. */
export function translate(charset: string, code: number): number {
  if (charset === "0" && code >= 0x5f) return LINE_DRAWING.charCodeAt(code - 0x5f);
  return charset === "A" && code === 0x23 ? 0xa3 : code;
}
