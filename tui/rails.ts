/** The lines between panes, the labels on them, and the status line of a zoomed wall. */

import type { Tile } from "../state/geometry.ts";
import type { Painter } from "../term/painting/painter.ts";
import { drawText, fit, widthOf } from "../term/painting/text.ts";
import type { Pen } from "../term/screen/cell.ts";
import type { Row } from "../term/screen/row.ts";
import type { SeatState } from "../wall/panes/pane.ts";
import type { Theme } from "./theme.ts";

/** What is said about one pane. */
export interface Label {
  number: number;
  host: string;
  session: string;
  state: SeatState;
  /** Why it wants attention; empty if it does not. */
  mark: string;
  title: string;
  /** Short words about the pane's mode, such as `zoom`. */
  tags: string[];
  focused: boolean;
}

/** A label, and where its pane is. */
export interface Rail extends Label {
  tile: Tile;
}

type Part = [text: string, pen: Pen];

const TROUBLED: readonly SeatState[] = ["gone", "unreachable", "failed"];

/** Indexed by which of left (1), right (2) and up (4) a vertical rail meets. */
const JUNCTIONS = "│┐┌┬│┤├┼";

/** The label in at most about `cols` cells, without its title. The host gives way. */
function partsOf(label: Label, words: string[], cols: number, theme: Theme): Part[] {
  const plain = label.focused ? theme.focus : theme.label;
  const state = words.map((word) => `[${word}] `).join(""), tail = `#${label.session} `;
  const mark: Part[] = label.mark ? [[`[${label.mark}]`, theme.attention], [" ", plain]] : [];
  const spare = cols - widthOf(` ${label.number} ${tail}${state}`) -
    (label.mark ? label.mark.length + 3 : 0);
  return [
    [` ${label.number} ${fit(label.host, Math.max(1, spare))}${tail}`, plain],
    ...mark,
    [state, TROUBLED.includes(label.state) ? theme.trouble : plain],
  ];
}

function drawParts(row: Row, x: number, end: number, parts: Part[]): number {
  return parts.reduce((at, [text, pen]) => drawText(row, at, end, text, pen), x);
}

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
  let parts = partsOf(rail, [rail.state, ...rail.tags], cols - 2, theme);
  // The usual state is the first thing that a narrow pane does without.
  if (
    rail.state === "live" &&
    widthOf(partsOf(rail, ["live"], 0, theme).map(([text]) => text).join("")) > cols
  ) {
    parts = partsOf(rail, rail.tags, cols - 2, theme);
  }
  const at = drawParts(row, x + 1, end, parts);
  if (rail.title !== "" && end - at > 4) {
    drawText(row, at, end, `${fit(rail.title, end - at - 2)} `, parts[0][1]);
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

/** Lists the panes that a zoom covers. If they do not all fit, the marked ones come first. */
export function drawStatusLine(row: Row, labels: readonly Label[], theme: Theme): void {
  const share = Math.max(24, Math.floor(row.cols / labels.length));
  const format = (list: readonly Label[]): Part[] =>
    list.flatMap((label) =>
      partsOf(label, label.state === "live" ? [] : [label.state], share, theme)
    );
  const fits = widthOf(format(labels).map(([text]) => text).join("")) <= row.cols;
  drawParts(
    row,
    0,
    row.cols,
    format(fits ? labels : labels.toSorted((a, b) => +!a.mark - +!b.mark)),
  );
}
