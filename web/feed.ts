/** Turns a session's screen into output for the page's terminal. */

import {
  formatModeChange,
  type OuterModes,
  outerModesFor,
  PLAIN_MODES,
} from "../term/painting/outer_modes.ts";
import { formatPenChange, FULL_SUPPORT } from "../term/parsing/sgr.ts";
import { COLOUR_MASK, plainPen } from "../term/screen/cell.ts";
import { ALTERNATE_SCREEN, CURSOR_VISIBLE, REVERSE_VIDEO } from "../term/screen/modes.ts";
import { reversed, type Row } from "../term/screen/row.ts";
import { MAY_JOIN, traitsOf, widens } from "../term/screen/unicode.ts";
import type { Mirror } from "../term/sync/screen_sync.ts";
import type { Paint } from "./messages.ts";

/** Ends a cluster, so that two cells never fuse into one emoji. Terminals ignore it otherwise. */
const APART = "\0";

/** The column after the last cell that shows something. */
function visibleEnd(row: Row): number {
  let end = row.used;
  for (; end > 0 && !row.isTail(end - 1); end--) {
    const { fg, bg } = row.penAt(end - 1);
    if (fg !== 0 || bg !== 0 || (row.textAt(end - 1) || " ") !== " ") break;
  }
  return end;
}

/** An emoji that found no room to widen is cut to its first character, or it would widen now. */
export function textWithin(row: Row, x: number): string {
  const text = row.textAt(x) || " ";
  if (text.length === 1 || (x + 1 < row.cols && row.isTail(x + 1))) return text;
  const [first, ...rest] = [...text].map((char) => char.codePointAt(0)!);
  return rest.some((code) => widens(first, code)) ? String.fromCodePoint(first) : text;
}

/** A row that runs on is spelled to the edge, so that the terminal wraps it and copies it whole. */
export function formatRow(row: Row, isRunningOn: boolean): string {
  let pen = plainPen(), text = "";
  for (let x = 0, end = isRunningOn ? row.textEnd() : visibleEnd(row); x < end; x++) {
    if (row.isTail(x)) continue;
    const next = row.penAt(x), cell = textWithin(row, x);
    if (next.fg !== pen.fg || next.bg !== pen.bg || next.extra !== pen.extra) {
      text += formatPenChange(pen, next, FULL_SUPPORT);
    }
    text += traitsOf(cell.codePointAt(0)!) & MAY_JOIN ? APART + cell : cell;
    pen = next;
  }
  return text + formatPenChange(pen, plainPen(), FULL_SUPPORT);
}

/** The cell that a wide character did not fit in, which the terminal fills in that one's style. */
function formatGap(row: Row, y: number): string {
  if (row.textEnd() === row.cols) return "";
  const pen = row.penAt(row.cols - 1), style = formatPenChange(plainPen(), pen, FULL_SUPPORT);
  // An erased cell adds no space to a copy, but it can hold only a background.
  const blank = pen.fg || pen.bg & ~COLOUR_MASK ? " " : "\x1b[X";
  return `\x1b[${y + 1};${row.cols}H${style}${blank}\x1b[m`;
}

/** Whether the terminal, having printed `row`, goes on to `next` by itself. */
export function runsOn(row: Row, next: Row | undefined): boolean {
  if (!row.wrapped || !next || next.textEnd() === 0) return false;
  return row.textEnd() === row.cols || (row.textEnd() === row.cols - 1 && next.isTail(1));
}

/** Remembers what one terminal shows, and rewrites the lines that differ. */
export class Feed {
  #cols = 0;
  /** Each line's output, at the index of its first row. */
  #shown: (string | undefined)[] = [];
  #modes: OuterModes = PLAIN_MODES;

  paint(mirror: Mirror): Paint {
    const { cols, modes } = mirror, rows = mirror.lines.length;
    const lines = modes & REVERSE_VIDEO ? mirror.lines.map(reversed) : mirror.lines;
    const isResized = cols !== this.#cols || rows !== this.#shown.length;
    const before = isResized ? [] : this.#shown;
    const shown = this.#shown = new Array(rows);
    this.#cols = cols;
    let output = "";
    for (let y = 0; y < rows; y++) {
      const first = y;
      let text = "", gaps = "", erase = "\x1b[2K";
      for (; runsOn(lines[y], lines[y + 1]); y++) {
        text += formatRow(lines[y], true);
        gaps += formatGap(lines[y], y);
        erase += "\n\x1b[2K";
      }
      text += formatRow(lines[y], false) + gaps;
      const start = `\x1b[${first + 1}H`;
      shown[first] = start + erase + (y > first ? start : "") + text;
      if (shown[first] !== before[first]) output += shown[first];
    }
    // The page's terminal has neither of the newer keyboard protocols; the hub translates.
    const wanted = outerModesFor(mirror, (modes & CURSOR_VISIBLE) !== 0, false);
    const next = { ...wanted, kittyFlags: 0, otherKeys: 0 };
    output += `\x1b[${mirror.y + 1};${mirror.x + 1}H${formatModeChange(this.#modes, next)}`;
    this.#modes = next;
    // xterm.js can corrupt its rows when it rewraps them with no scrollback to spill into.
    const beforeResize = isResized ? "\x1b[H\x1b[2J" : undefined;
    return { cols, rows, output, beforeResize, fullScreen: (modes & ALTERNATE_SCREEN) !== 0 };
  }
}
