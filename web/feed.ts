/** Turns a session's screen into output for the page's terminal. */

import { ansiCells, ansiText } from "../term/dump.ts";
import { ALTERNATE_SCREEN, CURSOR_VISIBLE, REVERSE_VIDEO } from "../term/modes.ts";
import {
  type OuterModes,
  outerModesFor,
  PLAIN_MODES,
  spellModeChange,
} from "../term/outer_modes.ts";
import { reversed, type Row } from "../term/row.ts";
import type { Mirror } from "../term/screen_sync.ts";
import type { Paint } from "./messages.ts";

/** A wrapped row runs to the edge, so that the terminal wraps it too and copies the line whole. */
export function spellRow(row: Row): string {
  return row.wrapped ? ansiCells(row, row.textEnd()) : ansiText(row);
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
      let text = spellRow(lines[y]), erase = "\x1b[2K";
      while (runsOn(lines[y], lines[y + 1])) {
        text += spellRow(lines[++y]);
        erase += "\n\x1b[2K";
      }
      const start = `\x1b[${first + 1}H`;
      shown[first] = start + erase + (y > first ? start : "") + text;
      if (shown[first] !== before[first]) output += shown[first];
    }
    // The page's terminal has neither of the newer keyboard protocols; the hub translates.
    const wanted = outerModesFor(mirror, (modes & CURSOR_VISIBLE) !== 0, false);
    const next = { ...wanted, kittyFlags: 0, otherKeys: 0 };
    output += `\x1b[${mirror.y + 1};${mirror.x + 1}H${spellModeChange(this.#modes, next)}`;
    this.#modes = next;
    return { cols, rows, output, fullScreen: (modes & ALTERNATE_SCREEN) !== 0 };
  }
}
