/** Resizing a screen: the main screen reflows, the alternate one is cropped for its program to redraw. */

import type { History } from "../history/history.ts";
import { Rewrapper } from "../history/rewrap.ts";
import type { Point, Size } from "./cell.ts";
import { blankRows, Row } from "./row.ts";
import { defaultTabs, type Screen } from "./screen.ts";

/** Rows of one line fetched back from the history at a time; an endless line stays where it is. */
const MAX_PULLED_ROWS = 4096;

interface Page {
  lines: Row[];
  cursor: Point;
}

function rewrap({ lines, cursor }: Page, cols: number): Page {
  const out: Row[] = [];
  const rewrapper = new Rewrapper(cols, (row) => (out.push(row), new Row(cols)));
  lines.forEach((row, y) => rewrapper.add(row, y === cursor.y ? cursor.x : -1));
  rewrapper.finish(false);
  return { lines: out, cursor: rewrapper.cursor };
}

/** The rows of the line that the history ends in the middle of, added before `rows`. */
function pullLineStart(history: History, rows: Row[]): Row[] {
  const pulled: Row[] = [];
  while (history.endsMidLine && pulled.length < MAX_PULLED_ROWS) pulled.push(history.pop());
  return [...pulled.reverse(), ...rows];
}

function reflow(page: Page, history: History, size: Size): Page {
  const end = Math.max(page.cursor.y, page.lines.findLastIndex((row) => row.used > 0)) + 1;
  const whole = pullLineStart(history, page.lines.slice(0, end));
  const y = page.cursor.y + whole.length - end;
  const { lines, cursor } = rewrap({ lines: whole, cursor: { x: page.cursor.x, y } }, size.cols);
  // A screen that was full stays full, so growing brings back what shrinking pushed out.
  while (end === page.lines.length && lines.length < size.rows && history.length > 0) {
    const line = pullLineStart(history, [history.pop()]);
    const older = rewrap({ lines: line, cursor: { x: 0, y: 0 } }, size.cols).lines;
    lines.unshift(...older);
    cursor.y += older.length;
  }
  const top = Math.max(0, Math.min(lines.length - size.rows, cursor.y));
  for (const row of lines.splice(0, top)) history.push(row);
  lines.push(...blankRows(size.cols, Math.max(0, size.rows - lines.length)));
  return { lines: lines.slice(0, size.rows), cursor: { x: cursor.x, y: cursor.y - top } };
}

function crop({ lines, cursor }: Page, size: Size): Page {
  const top = Math.max(0, cursor.y + 1 - size.rows);
  const cropped = blankRows(size.cols, size.rows);
  lines.slice(top, top + size.rows).forEach((row, y) => cropped[y].copy(0, row, 0, size.cols));
  return { lines: cropped, cursor: { x: Math.min(cursor.x, size.cols - 1), y: cursor.y - top } };
}

/** Gives `screen` a new size, keeping the cursor on its character. */
export function resizeScreen(screen: Screen, size: Size): void {
  if (size.cols === screen.cols && size.rows === screen.rows) return;
  const shown = { lines: screen.lines, cursor: { x: screen.x, y: screen.y } };
  if (size.cols < screen.cols) {
    // Only the covered screen's saved cursor follows its character; these must not read as wraps.
    for (const saved of screen.saved.slice(screen.page)) saved.x = Math.min(saved.x, size.cols - 1);
  }
  if (screen.page === 1) {
    const saved = screen.saved[0];
    const cursor = { x: Math.min(saved.x, screen.cols), y: Math.min(saved.y, screen.rows - 1) };
    const main = reflow({ lines: screen.covered, cursor }, screen.history, size);
    screen.covered = main.lines;
    Object.assign(saved, main.cursor);
  }
  const page = screen.page === 1 ? crop(shown, size) : reflow(shown, screen.history, size);
  screen.lines = page.lines;
  screen.x = Math.min(page.cursor.x, size.cols);
  screen.y = page.cursor.y;
  screen.tabs = [...screen.tabs.slice(0, size.cols), ...defaultTabs(screen.cols, size.cols)];
  screen.cols = size.cols;
  screen.rows = screen.bottom = size.rows;
  screen.top = 0;
}
