/** Rows laid over the panes. */

import type { Rect } from "../state/geometry.ts";
import type { Painter } from "../term/painting/painter.ts";
import type { Row } from "../term/screen/row.ts";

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
