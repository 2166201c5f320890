/** Rows laid over the panes. */

import type { Rect } from "../state/layout/geometry.ts";
import type { Painter } from "../term/painting/painter.ts";
import { drawText, widthOf } from "../term/painting/text.ts";
import type { Pen } from "../term/screen/cell.ts";
import { blankRows, type Row } from "../term/screen/row.ts";
import type { ViewerInput } from "../wall/input/viewer_input.ts";

/** Rows, and the rectangle that they fill. */
export interface Layer extends Rect {
  lines: readonly Row[];
}

/** `lines` in the middle of `area`, cut to fit it. */
export function centred(lines: readonly Row[], area: Rect): Layer {
  const cols = Math.min(area.cols, Math.max(0, ...lines.map((line) => line.used)));
  const rows = Math.min(area.rows, lines.length);
  return {
    x: area.x + (area.cols - cols >> 1),
    y: area.y + (area.rows - rows >> 1),
    cols,
    rows,
    lines,
  };
}

/** Draws rows `top` up to `bottom` of `layer`. Where its lines run out, it is blank. */
export function drawLayer(painter: Painter, layer: Layer, top = 0, bottom = layer.rows): void {
  const { x, y, cols, rows, lines } = layer;
  for (let i = top; i < Math.min(bottom, rows); i++) {
    const row = painter.edit(y + i);
    if (i < lines.length) row.copy(x, lines[i], 0, cols);
    else row.erase(x, x + cols, 0);
  }
}

/** A place on the terminal that a click means something at. */
export interface ClickTarget extends Rect {
  /** With none, the click does nothing. */
  input?: ViewerInput;
  /** Set for a tab on the bar, which can be dragged. */
  tab?: { id: string; number: number };
}

/** Layers and their targets; in both, what is in front comes last. */
export interface Overlay {
  layers: Layer[];
  targets: ClickTarget[];
}

/** Text in one style. */
export type Part = readonly [text: string, pen: Pen];

export function widthOfParts(parts: readonly Part[]): number {
  return parts.reduce((sum, [text]) => sum + widthOf(text), 0);
}

/** Writes `parts` from `x`, stopping at `end`, and returns the column after them. */
export function drawParts(row: Row, x: number, end: number, parts: readonly Part[]): number {
  return parts.reduce((at, [text, pen]) => drawText(row, at, end, text, pen), x);
}

/** An empty box with a rounded border. */
export function box(rect: Rect, pen: Pen): Layer {
  const { cols, rows } = rect;
  const lines = blankRows(cols, rows);
  lines.forEach((line, y) => {
    const [left, middle, right] = y === 0 ? "╭─╮" : y === rows - 1 ? "╰─╯" : "│ │";
    drawText(line, 0, cols, middle === " " ? left : left + middle.repeat(cols), pen);
    drawText(line, cols - 1, cols, right, pen);
  });
  return { ...rect, lines };
}
