/** Deciding where a new pane goes. */

import { gridOf } from "../../state/layout/arrangements.ts";
import { flatten, type Rect } from "../../state/layout/geometry.ts";
import {
  type Edit,
  editTree,
  freeTabName,
  type Layout,
  tabNamed,
} from "../../state/layout/layout.ts";
import {
  addPane,
  contains,
  type Direction,
  keyOf,
  type Leaf,
  leavesOf,
  MAX_PANES,
  shareRoom,
  type Tree,
} from "../../state/layout/tree.ts";
import type { Size } from "../../term/screen/cell.ts";

/** No entry, picker or script leaves a pane smaller than this. */
const USABLE: Size = { cols: 30, rows: 6 };

/** Ends the name of a tab that takes what another has no room for. */
const OVERFLOW = /\.more(-\d+)?$/;
const LONGEST_STEM = 50;

/** An edit that adds a pane, and the tab that gets it. */
export interface Placement {
  tab: string;
  edit: Edit;
}

/** Where a pane is wanted. */
export interface Spot {
  tab: string;
  /** The key of the pane to go next to. */
  anchor: string;
  /** It halves the anchor this way. With none it goes beside, and takes its room from the whole row. */
  direction?: Direction;
}

type Arranger = (tree: Tree) => Tree;

function adder(leaf: Leaf, { anchor, direction }: Spot): Arranger {
  return (tree) => {
    const added = addPane(tree, leaf, anchor, direction ?? "beside");
    return direction || added === tree ? added : shareRoom(added, keyOf(leaf));
  };
}

/** Exactly at `spot`, however small that makes it. */
export function placeAt(leaf: Leaf, spot: Spot): Placement {
  return { tab: spot.tab, edit: editTree(spot.tab, adder(leaf, spot)) };
}

/** In a tab of its own, named after `wanted`. */
export function placeInNewTab(layout: Layout, leaf: Leaf, wanted: string): Placement {
  return placeAt(leaf, { tab: freeTabName(layout, wanted), anchor: "" });
}

function usableIn(tree: Tree, area: Rect): Set<string> {
  // The first row of a tile is its rail.
  const usable = flatten(tree, area).filter(({ cols, rows }) =>
    cols >= USABLE.cols && rows > USABLE.rows
  );
  return new Set(usable.map(({ key }) => key));
}

/** At `spot` if every pane stays usable in `area`, or else in a grid; undefined if neither will do. */
export function placeInTab(
  layout: Layout,
  leaf: Leaf,
  spot: Spot,
  area: Rect,
): Placement | undefined {
  const old = tabNamed(layout, spot.tab)?.tree, add = adder(leaf, spot);
  if (!old || contains(old, keyOf(leaf))) return placeAt(leaf, spot);
  const count = leavesOf(old).length + 1, wanted = usableIn(old, area).add(keyOf(leaf));
  if (count > MAX_PANES) return undefined;
  const square = Math.ceil(Math.sqrt(count));
  const grids = Array.from({ length: count }, (_, i) => i + 1)
    .sort((a, b) => Math.abs(a - square) - Math.abs(b - square))
    .map((across): Arranger => (tree) => gridOf(leavesOf(add(tree)), across));
  const chosen = [add, ...grids].find((arrange) =>
    usableIn(arrange(old), area).isSupersetOf(wanted)
  );
  return chosen && { tab: spot.tab, edit: editTree(spot.tab, chosen) };
}

/** The tabs that have taken what tab `name` had no room for, after that tab itself. */
export function overflowOf(layout: Layout, name: string): string[] {
  const isOverflow = (other: string): boolean =>
    other !== name && other.replace(OVERFLOW, "") === name.slice(0, LONGEST_STEM);
  return [name, ...layout.tabs.map((tab) => tab.name).filter(isOverflow)];
}

/** As {@link placeInTab}, or failing that in a new tab. */
export function placeUsably(layout: Layout, leaf: Leaf, spot: Spot, area: Rect): Placement {
  const stem = spot.tab.replace(OVERFLOW, "").slice(0, LONGEST_STEM);
  const later = overflowOf(layout, stem).slice(1).filter((tab) => tab !== spot.tab);
  const spots = [spot, ...later.map((tab) => ({ tab, anchor: "" }))];
  return spots.values().map((spot) => placeInTab(layout, leaf, spot, area)).find(Boolean) ??
    placeInNewTab(layout, leaf, `${stem}.more`);
}
