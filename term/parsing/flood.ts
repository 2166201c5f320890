/** The fast lane for a flood of lines, most of which leave the screen before anyone sees them. */

import { ByteReader } from "../bytes.ts";
import { unpackRow } from "../history/row_codec.ts";
import { COLOUR_MASK, NO_EXTRA } from "../screen/cell.ts";
import { AUTOWRAP, INSERT } from "../screen/modes.ts";
import { rotate } from "../screen/row.ts";
import type { Screen } from "../screen/screen.ts";
import { LinePacker } from "./line_packer.ts";

const packer = new LinePacker();

/** Whether the cursor is at the start of a blank last row, with nothing unusual set. */
function isAtFoot(screen: Screen): boolean {
  const { x, y, rows, top, bottom, pen, modes } = screen, row = screen.lines[y];
  return x === 0 && y === rows - 1 && top === 0 && bottom === rows && screen.cols > 1 &&
    !screen.hasSideMargins &&
    row.used === 0 && !row.wrapped && (modes & (AUTOWRAP | INSERT)) === AUTOWRAP &&
    screen.charsets[screen.shift] === "B" && pen.extra === NO_EXTRA && row.note === 0 &&
    (pen.bg & COLOUR_MASK) === 0;
}

/** Prints the ordinary lines that start at `at`, if it can, and returns where it stopped. */
export function printLines(screen: Screen, bytes: Uint8Array, at: number, end: number): number {
  if (!isAtFoot(screen)) return at;
  const { lines, history, y: foot } = screen;
  at = packer.pack(bytes, at, end, screen.pen, screen.tabs);
  const { count, ends, out } = packer, shown = Math.min(count, foot), passed = count - shown;
  if (screen.page === 0) {
    for (let y = 0; y < shown; y++) history.push(lines[y]);
    history.pushPacked({ bytes: out.bytes, ends, words: packer.words }, passed, screen.cols);
  }
  if (shown < foot) rotate(lines, 0, foot, shown);
  const rest = new ByteReader(out.bytes, passed === 0 ? 0 : ends[passed - 1]);
  for (let y = foot - shown; y < foot; y++) unpackRow(rest, lines[y]);
  return at;
}
