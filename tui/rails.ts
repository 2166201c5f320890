/** The lines between panes, and the labels on them. */

import type { Painter } from "../term/painting/painter.ts";
import { drawText, fit, widthOf } from "../term/painting/text.ts";
import { INVERSE, type Pen } from "../term/screen/cell.ts";
import type { Row } from "../term/screen/row.ts";
import { TROUBLED } from "../wall/panes/status.ts";
import type { PaneView } from "../wall/viewer/scene.ts";
import type { Theme } from "../wall/config/theme.ts";
import { box, drawParts, type Layer, type Part, widthOfParts } from "./layer.ts";

/** Indexed by which of left (1), right (2) and up (4) a vertical rail meets. */
const JUNCTIONS = "│┐┌┬│┤├┼";
/** Fewer cells than this say nothing of a command or a folder. */
const LEAST_WORDS = 6;

function linePen({ focused, inBroadcast }: PaneView, theme: Theme): Pen {
  if (inBroadcast) return { ...theme.broadcast, fg: theme.broadcast.fg & ~INVERSE };
  return focused ? theme.focus : theme.rail;
}

/** The pane's name and all that is said in brackets, in at most about `cols` cells. The host gives way. */
function nameParts(pane: PaneView, cols: number, theme: Theme): Part[] {
  const plain = pane.focused ? theme.focus : theme.label;
  const word = (text: string, pen: Pen): Part[] => [[`[${text}]`, pen], [" ", plain]];
  const words = [
    ...pane.flag ? word(pane.flag, theme.attention) : [],
    ...pane.state === "live"
      ? []
      : word(pane.state, TROUBLED.includes(pane.state) ? theme.trouble : plain),
    ...pane.tags.flatMap((tag) => word(tag, tag === "broadcast" ? theme.broadcast : plain)),
  ];
  const head = pane.number === undefined ? " " : ` ${pane.number} `, tail = `#${pane.session} `;
  const spare = cols - widthOf(head + tail) - widthOfParts(words);
  return [[head + fit(pane.host, Math.max(1, spare)) + tail, plain], ...words];
}

/** The end of `path` says most. */
function fitFolder(path: string, cols: number): string {
  return [...fit([...path].reverse().join(""), cols)].reverse().join("");
}

/** Writes the label over a line that runs from `x` up to `end`: what runs there, and at the far end, where. */
function drawLabel(row: Row, x: number, end: number, pane: PaneView, theme: Theme): void {
  const { folder, work } = pane,
    activity = [work && `(${work})`, pane.activity].filter(Boolean).join(" ");
  let at = drawParts(row, x + 1, end, nameParts(pane, end - x - 2, theme));
  const room = end - at - 2,
    forFolder = folder === "" ? 0 : Math.min(widthOf(folder) + 3, room / 3);
  if (activity !== "" && room >= Math.min(LEAST_WORDS, widthOf(activity))) {
    at = drawText(
      row,
      at,
      end,
      `${fit(activity, Math.max(LEAST_WORDS, room - Math.ceil(forFolder)))} `,
      theme.label,
    );
  }
  if (folder === "" || end - at - 4 < Math.min(LEAST_WORDS, widthOf(folder))) return;
  const text = ` ${fitFolder(folder, end - at - 4)} `;
  drawText(row, end - 1 - widthOf(text), end, text, pane.focused ? theme.label : theme.rail);
}

/** A float's border, which carries its label. */
export function floatFrame(pane: PaneView, theme: Theme): Layer {
  const frame = box(pane.frame, linePen(pane, theme));
  drawLabel(frame.lines[0], 1, frame.cols - 1, pane, theme);
  return frame;
}

/** Draws the rails of the tiled `panes`. */
export function drawRails(painter: Painter, panes: readonly PaneView[], theme: Theme): void {
  const tiles = panes.map(({ frame }) => frame), focused = panes.find((pane) => pane.focused);
  const focus = focused?.frame;
  for (const pane of panes) {
    const { x, y, cols } = pane.frame, row = painter.edit(y);
    // The focus shows in the line's weight too, for terminals and people without colour.
    drawText(row, x, x + cols, (pane.focused ? "━" : "─").repeat(cols), linePen(pane, theme));
    drawLabel(row, x, x + cols, pane, theme);
  }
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
      drawText(
        painter.edit(y),
        x,
        x + 1,
        JUNCTIONS[meets],
        lit ? linePen(focused, theme) : theme.rail,
      );
    }
  }
}
