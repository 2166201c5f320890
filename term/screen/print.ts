/** Writing characters at the cursor: the emulator's hot path. */

import { CELL_WORDS, CODE_MASK, FIRST_CLUSTER, NO_EXTRA, TAIL, WIDE } from "./cell.ts";
import { translate } from "./charsets.ts";
import { AUTOWRAP, INSERT, SIDE_MARGINS } from "./modes.ts";
import type { Screen } from "./screen.ts";
import { joins, MAX_CLUSTER_LENGTH, MAY_JOIN, traitsOf, widens, WIDTH_MASK } from "./unicode.ts";

function wrap(screen: Screen): void {
  const row = screen.lines[screen.y];
  row.wrapped = true;
  row.stamp = 0;
  screen.index();
  screen.x = screen.left;
}

/** Prints the run of printable ASCII that starts at `at`, up to a row's end; returns its end. */
export function printAscii(screen: Screen, bytes: Uint8Array, at: number, end: number): number {
  const pen = screen.pen;
  const charset = screen.charsets[screen.shift];
  let x = screen.x;
  if (
    x >= screen.cols || screen.modes & (INSERT | SIDE_MARGINS) || charset !== "B" ||
    pen.extra !== NO_EXTRA
  ) {
    place(screen, translate(charset, bytes[at]), 1);
    return at + 1;
  }
  const row = screen.lines[screen.y];
  const cells = row.cells;
  const { fg, bg } = pen;
  const start = at;
  const stop = Math.min(end, at + screen.cols - x);
  let cell = x * CELL_WORDS;
  if (cells[cell] & TAIL) cells[cell - CELL_WORDS] = 0;
  for (; at < stop; at++) {
    const byte = bytes[at];
    if (byte < 0x20 || byte > 0x7e) break;
    cells[cell] = byte;
    cells[cell + 1] = fg;
    cells[cell + 2] = bg;
    cell += CELL_WORDS;
  }
  screen.x = x += at - start;
  if (x >= row.used) row.used = x;
  else if (cells[cell] & TAIL) cells[cell] = 0;
  row.stamp = 0;
  return at;
}

/** Prints one character from U+00A0 up. */
export function printCode(screen: Screen, code: number): void {
  const traits = traitsOf(code);
  const width = traits & WIDTH_MASK;
  if ((width === 0 || traits & MAY_JOIN) && joinPrevious(screen, code)) return;
  if (width > 0) place(screen, code, width);
}

/** REP: prints the character before the cursor `count` more times. */
export function repeatPrevious(screen: Screen, count: number): void {
  const x = previousColumn(screen);
  const text = x < 0 ? "" : screen.lines[screen.y].textAt(x);
  const codes = Array.from(text, (char) => char.codePointAt(0)!);
  // A few bytes must not buy much work: at most a screenful, or a row of clusters, which cost more.
  const limit = codes.length === 1 ? screen.cols * screen.rows : screen.cols;
  if (codes.length === 1 && codes[0] < 0x7f && screen.charsets[screen.shift] === "B") {
    const run = new Uint8Array(Math.min(count, limit)).fill(codes[0]);
    for (let at = 0; at < run.length;) at = printAscii(screen, run, at, run.length);
    return;
  }
  for (let left = Math.min(count, limit); left > 0; left--) {
    for (const code of codes) printCode(screen, code);
  }
}

function place(screen: Screen, code: number, width: number): void {
  let edge = screen.column < screen.right ? screen.right : screen.cols;
  if (screen.x + width > edge) {
    if (width > screen.cols) return;
    if (screen.modes & AUTOWRAP) {
      if (!screen.hasSideMargins) screen.eraseInLine(0, false);
      wrap(screen);
      edge = screen.right;
    } else if (width === 2) return;
    else screen.x = screen.column;
  }
  const row = screen.lines[screen.y];
  if (screen.modes & INSERT && screen.x >= screen.left && screen.x < screen.right) {
    row.insert(screen.x, width, 0, edge);
  }
  row.put(screen.x, width === 2 ? code | WIDE : code, screen.pen);
  if ((screen.x += width) === edge) [screen.x, screen.edge] = [screen.cols, edge];
}

function previousColumn(screen: Screen): number {
  const x = screen.next - 1;
  return x > 0 && screen.lines[screen.y].isTail(x) ? x - 1 : x;
}

/** Adds `code` to the cell before the cursor if it continues that cluster. */
function joinPrevious(screen: Screen, code: number): boolean {
  let x = previousColumn(screen);
  if (x < 0) return false;
  let row = screen.lines[screen.y];
  const previous = row.cells[x * CELL_WORDS] & CODE_MASK;
  const alone = previous < FIRST_CLUSTER;
  const cluster = alone ? "" : row.clusters[previous - FIRST_CLUSTER];
  const first = alone ? previous || 0x20 : cluster.codePointAt(0)!;
  if (!joins(first, alone ? first : lastCode(cluster), alone, code)) return false;
  if (cluster.length + 2 > MAX_CLUSTER_LENGTH) return true;
  const joined = alone ? String.fromCodePoint(first, code) : cluster + String.fromCodePoint(code);
  const hasRoom = x + 2 <= screen.right || (screen.cols > 1 && (screen.modes & AUTOWRAP) !== 0);
  if (!(row.cells[x * CELL_WORDS] & WIDE) && hasRoom && widens(first, code)) {
    screen.x = x;
    if (screen.modes & INSERT) row.delete(x, 1, 0);
    place(screen, first, 2);
    row = screen.lines[screen.y];
    x = screen.next - 2;
  }
  const joinedCode = row.clusterCode(joined);
  row.cells[x * CELL_WORDS] = row.cells[x * CELL_WORDS] & ~CODE_MASK | joinedCode;
  if (x >= row.used) row.used = x + 1;
  row.stamp = 0;
  return true;
}

function lastCode(text: string): number {
  const pair = text.codePointAt(text.length - 2)!;
  return pair > 0xffff ? pair : text.charCodeAt(text.length - 1);
}
