/** Where each pane is on the terminal, given the tree, the zoom and the terminal's size. */

import { flatten, type Rect, type Tile } from "../state/geometry.ts";
import { keyOf, leavesOf, type Tree } from "../state/tree.ts";
import type { Size } from "../term/screen/cell.ts";

export interface Arrangement {
  /** Every pane that fits, as if nothing were zoomed. */
  tiled: Tile[];
  /** The panes on show. */
  shown: Tile[];
  /** Whether one pane covers the others. */
  zoomed: boolean;
  /** The last row lists the panes that are covered. */
  hasStatusLine: boolean;
}

/** The whole of a terminal. */
export function areaOf({ cols, rows }: Size): Rect {
  return { x: 0, y: 0, cols, rows };
}

/** The part of a tile below its rail. */
export function bodyOf({ x, y, cols, rows }: Tile): Rect {
  return { x, y: y + 1, cols, rows: rows - 1 };
}

/** Lays the wall out. */
export function arrange(tree: Tree, size: Size, focus: string, zoom: boolean): Arrangement {
  const tiled = flatten(tree, areaOf(size), focus);
  const leaves = leavesOf(tree);
  if (!zoom || leaves.length < 2) {
    return { tiled, shown: tiled, zoomed: false, hasStatusLine: false };
  }
  const hasStatusLine = size.rows > 2;
  const area = { ...areaOf(size), rows: size.rows - (hasStatusLine ? 1 : 0) };
  return {
    tiled,
    shown: flatten(leaves.find((leaf) => keyOf(leaf) === focus), area),
    zoomed: true,
    hasStatusLine,
  };
}
