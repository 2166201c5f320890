/** Where each pane is for one viewer, given the tab, the zoom and the viewer's size. */

import type { Config } from "../../state/config.ts";
import { flatten, type Rect, type Tile } from "../../state/layout/geometry.ts";
import { leavesOf, type Tree } from "../../state/layout/tree.ts";
import type { Size } from "../../term/screen/cell.ts";
import type { Pane } from "../panes/pane.ts";

/** A float takes this much of the tab each way, where that leaves it usable. */
const FLOAT_SHARE = 0.8;
const LEAST_FLOAT: Size = { cols: 60, rows: 16 };
/** With fewer rows, all of them go to the panes. */
const LEAST_ROWS_FOR_BAR = 4;

/** A pane on show. */
export interface PaneLayer {
  pane: Pane;
  /** With its rail or, for a float, its border. */
  frame: Rect;
  /** The session's part of that. */
  body: Rect;
}

export interface Arrangement {
  /** What the tab has of the viewer. */
  area: Rect;
  /** The bar's row, if there is one. */
  barRow: number | undefined;
  /** Every pane of the tab that fits, as if nothing were zoomed. */
  tiled: Tile[];
  /** The panes on show, the lowest first. */
  layers: PaneLayer[];
  /** Whether one pane covers the others. */
  zoomed: boolean;
}

/** How a viewer of `size` is shared between the tab and the bar. */
export function shareOut(size: Size, bar: Config["bar"]): Pick<Arrangement, "area" | "barRow"> {
  const whole = { x: 0, y: 0, ...size };
  if (bar === "off" || size.rows < LEAST_ROWS_FOR_BAR) return { area: whole, barRow: undefined };
  const area = { ...whole, y: bar === "top" ? 1 : 0, rows: size.rows - 1 };
  return { area, barRow: bar === "top" ? 0 : area.rows };
}

/** The part of a tile below its rail. */
function bodyOf({ x, y, cols, rows }: Rect): Rect {
  return { x, y: y + 1, cols, rows: rows - 1 };
}

function floatLayer(pane: Pane, area: Rect): PaneLayer[] {
  const [cols, rows] = (["cols", "rows"] as const).map((side) => {
    const usual = Math.max(LEAST_FLOAT[side], Math.round(area[side] * FLOAT_SHARE));
    return Math.min(area[side], Math.max(4, pane.floatSize[side] ?? usual));
  });
  const x = area.x + (area.cols - cols >> 1), y = area.y + (area.rows - rows >> 1);
  const body = { x: x + 1, y: y + 1, cols: cols - 2, rows: rows - 2 };
  return body.cols > 1 && body.rows > 0 ? [{ pane, frame: { x, y, cols, rows }, body }] : [];
}

/** What a viewer looks at. */
export interface Sight {
  tab?: { tree: Tree; panes: readonly Pane[] };
  focus?: Pane;
  float?: Pane;
  zoom: boolean;
}

/** Lays a viewer out. */
export function arrange(
  { tab, focus, float, zoom }: Sight,
  size: Size,
  bar: Config["bar"],
): Arrangement {
  const { area, barRow } = shareOut(size, bar), panes = tab?.panes ?? [];
  const tiled = flatten(tab?.tree, area, focus?.key), zoomed = zoom && panes.length > 1;
  const shown = zoomed ? flatten(leavesOf(tab!.tree)[panes.indexOf(focus!)], area) : tiled;
  const byKey = new Map(panes.map((pane) => [pane.key, pane]));
  const layers = shown.map(({ key, ...frame }) => ({
    pane: byKey.get(key)!,
    frame,
    body: bodyOf(frame),
  }));
  return {
    area,
    barRow,
    tiled,
    zoomed,
    layers: [...layers, ...float ? floatLayer(float, area) : []],
  };
}
