/** Resizing a screen: the main screen reflows, the alternate one is cropped for its program to redraw. */

import type { History } from "../history/history.ts";
import { Rewrapper } from "../history/rewrap.ts";
import type { Point, Size } from "./cell.ts";
import { INPUT, promptRowOf } from "./prompt.ts";
import { blankRows, Row } from "./row.ts";
import { defaultTabs, type Screen } from "./screen.ts";

/** Of a line that is longer than this and than the screen, the start stays in the history as it is. */
const WHOLE_LINE_CELLS = 4096;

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

/** Takes the last line from `above`, or when that runs out, from the history. */
function takeLine(above: Row[], history: History, mostCells: number): Row[] {
  const rows: Row[] = [];
  let cells = 0;
  do {
    rows.push(above.pop() ?? history.pop());
    cells += rows.at(-1)!.textEnd() || 1;
  } while (cells < mostCells && (above.at(-1)?.wrapped ?? history.endsMidLine));
  return rows.reverse();
}

/** Wraps only what the new screen shows, from the bottom up. All else goes to the history. */
function reflow(page: Page, history: History, size: Size): Page {
  const end = Math.max(page.cursor.y, page.lines.findLastIndex((row) => row.used > 0)) + 1;
  const above = page.lines.slice(0, end), cursorRow = above[page.cursor.y];
  const mostCells = Math.max(WHOLE_LINE_CELLS, size.cols * size.rows);
  // A screen that was full stays full, so growing brings back what shrinking pushed out.
  const hasMore = (): boolean =>
    above.length > 0 || (end === page.lines.length && !history.isEmpty);
  let lines: Row[] = [], cursor: Point | undefined;
  while (lines.length < size.rows && hasMore()) {
    const line = takeLine(above, history, mostCells), y = line.indexOf(cursorRow);
    if (size.cols === 1 && line.some((row) => row.hasWide)) {
      for (const row of line) above.push(row);
      break;
    }
    const older = rewrap({ lines: line, cursor: { x: page.cursor.x, y } }, size.cols);
    cursor = y >= 0 ? older.cursor : cursor && { ...cursor, y: cursor.y + older.lines.length };
    lines = older.lines.concat(lines);
  }
  const top = Math.max(0, lines.length - size.rows);
  for (const row of above.concat(lines.splice(0, top))) history.push(row);
  return {
    lines: lines.concat(blankRows(size.cols, size.rows - lines.length)),
    cursor: cursor && cursor.y >= top ? { x: cursor.x, y: cursor.y - top } : { x: 0, y: 0 },
  };
}

/**
 * A shell goes back over the rows that it drew, and draws its prompt again. So those are cut and not
 * wrapped, which would leave some of them behind.
 */
function cutPrompt({ lines, cursor }: Page, cols: number, isLastOnly: boolean): Page {
  let start = promptRowOf(lines);
  if (isLastOnly && start >= 0) {
    const input = lines.findLastIndex(({ note }) => note & INPUT);
    start = Math.max(start, lines.findLastIndex(({ wrapped }, y) => y < input && !wrapped) + 1);
  }
  if (start < 0 || cursor.y < start) return { lines, cursor };
  const cut = (row: Row): Row => {
    const own = new Row(row.cols);
    own.copy(0, row, 0, Math.min(cols, row.cols));
    return Object.assign(own, { note: row.note });
  };
  return {
    lines: lines.map((row, y) => y < start ? row : cut(row)),
    cursor: { x: Math.min(cursor.x, cols), y: cursor.y },
  };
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
  screen.setSides(0, screen.cols);
  let shown = { lines: screen.lines, cursor: { x: screen.x, y: screen.y } };
  if (screen.phase === "prompt" && screen.page === 0 && size.cols !== screen.cols) {
    shown = cutPrompt(shown, size.cols, screen.redrawsLast);
  }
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
  screen.cols = screen.right = screen.edge = size.cols;
  screen.rows = screen.bottom = size.rows;
  screen.top = 0;
}
