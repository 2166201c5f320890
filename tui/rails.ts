/** The lines between panes, and the labels on them. */

import type { Tile } from "../state/geometry.ts";
import type { PaneState } from "../state/grading.ts";
import type { Pen } from "../term/cell.ts";
import type { Painter } from "../term/painter.ts";
import { drawText, fit, widthOf } from "./text.ts";
import type { Theme } from "./theme.ts";

/** What one pane's rail says. */
export interface Rail {
  tile: Tile;
  number: number;
  host: string;
  session: string;
  state: PaneState;
  title: string;
  /** Short words about the pane's mode, such as `zoom`. */
  tags: string[];
  focused: boolean;
}

/** Indexed by which of left (1), right (2) and up (4) a vertical rail meets. */
const JUNCTIONS = "│┐┌┬│┤├┼";

function drawTop(painter: Painter, rail: Rail, theme: Theme): void {
  const { x, y, cols } = rail.tile;
  const row = painter.edit(y), end = x + cols;
  // The focus shows in the line's weight too, for terminals and people without colour.
  drawText(
    row,
    x,
    end,
    (rail.focused ? "━" : "─").repeat(cols),
    rail.focused ? theme.focus : theme.rail,
  );
  const plain = rail.focused ? theme.focus : theme.label;
  const state = [rail.state, ...rail.tags].map((word) => `[${word}] `).join("");
  const tail = `#${rail.session} `;
  // The title gives way first, then the host.
  const host = fit(rail.host, Math.max(1, cols - widthOf(` ${rail.number} ${tail}${state}`) - 2));
  const parts: [string, Pen][] = [
    [` ${rail.number} ${host}${tail}`, plain],
    [state, rail.state === "gone" || rail.state === "unreachable" ? theme.trouble : plain],
  ];
  let at = x + 1;
  for (const [text, pen] of parts) at = drawText(row, at, end, text, pen);
  if (rail.title !== "" && end - at > 4) {
    drawText(row, at, end, `${fit(rail.title, end - at - 2)} `, plain);
  }
}

/** Draws every rail. */
export function drawRails(painter: Painter, rails: readonly Rail[], theme: Theme): void {
  const tiles = rails.map((rail) => rail.tile);
  const focus = rails.find((rail) => rail.focused)?.tile;
  for (const rail of rails) drawTop(painter, rail, theme);
  for (const tile of tiles) {
    const x = tile.x + tile.cols;
    if (x >= painter.size.cols) continue;
    const above = tiles.some((other) =>
      other.x + other.cols === x && other.y + other.rows === tile.y
    );
    for (let y = tile.y; y < tile.y + tile.rows; y++) {
      const right = tiles.some((other) => other.x === x + 1 && other.y === y);
      const meets = (y === tile.y ? 1 : 0) | (right ? 2 : 0) | (y > tile.y || above ? 4 : 0);
      const lit = focus && (x === focus.x - 1 || x === focus.x + focus.cols) && y >= focus.y &&
        y < focus.y + focus.rows;
      drawText(painter.edit(y), x, x + 1, JUNCTIONS[meets], lit ? theme.focus : theme.rail);
    }
  }
}
