/** Deciding where a new pane goes. */

import { newId } from "../../system/ids.ts";
import type { Size } from "../../term/screen/cell.ts";
import { type Spot, tabAt, type TabRef, treeWith } from "./edits.ts";
import { flatten, type Rect } from "./geometry.ts";
import { type Layout, MAIN_TAB, type TabLayout } from "./layout.ts";
import { leavesOf, MAX_PANES, type PaneNode, paneShowing, type Tree } from "./tree.ts";

/** No entry, picker or script leaves a pane smaller than this. */
const USABLE: Size = { cols: 30, rows: 6 };

/** Ends the name of a tab that takes what another has no room for. */
const OVERFLOW = /\.more(-\d+)?$/;
const LONGEST_STEM = 50;

/** A tab that is still to be made, named after `wanted`. */
export function newTab(wanted: string, workspace?: string): TabRef {
  return { id: newId(), name: wanted, workspace };
}

/** `tab`, or where there is none, the tab `name`, whoever makes it first. */
export function tabOrNew(
  tab: TabLayout | undefined,
  name: string = MAIN_TAB,
  workspace?: string,
): TabRef {
  return tab
    ? { id: tab.id, name: tab.name, workspace }
    : { ...newTab(name, workspace), isByName: true };
}

function usableIn(tree: Tree, area: Rect): Set<string> {
  // The first row of a tile is its rail.
  const usable = flatten(tree, area).filter(({ cols, rows }) =>
    cols >= USABLE.cols && rows > USABLE.rows
  );
  return new Set(usable.map(({ key }) => key));
}

/** `spot` if every pane stays usable in `area`, or else a grid there; undefined if neither will do. */
export function placeInTab(
  layout: Layout,
  pane: PaneNode,
  spot: Spot,
  area: Rect,
): Spot | undefined {
  const old = tabAt(layout, spot.tab)?.tree;
  if (!old || paneShowing(old, pane)) return spot;
  const count = leavesOf(old).length + 1, wanted = usableIn(old, area).add(pane.key);
  if (count > MAX_PANES) return undefined;
  const square = Math.ceil(Math.sqrt(count));
  const grids = Array.from({ length: count }, (_, i) => i + 1)
    .sort((a, b) => Math.abs(a - square) - Math.abs(b - square))
    .map((across) => ({ ...spot, across }));
  return [spot, ...grids].find((one) =>
    usableIn(treeWith(old, pane, one), area).isSupersetOf(wanted)
  );
}

/** The tabs that have taken what the tab `name` had no room for. */
export function overflowOf(layout: Layout, name: string): TabLayout[] {
  const stem = name.replace(OVERFLOW, "").slice(0, LONGEST_STEM);
  return layout.tabs.filter((tab) =>
    OVERFLOW.test(tab.name) && tab.name.replace(OVERFLOW, "") === stem
  );
}

/** As {@link placeInTab}, or failing that in a new tab. */
export function placeUsably(layout: Layout, pane: PaneNode, spot: Spot, area: Rect): Spot {
  const { name } = spot.tab,
    later = overflowOf(layout, name).map((tab) => ({ tab: tabOrNew(tab) }));
  return [spot, ...later].values().map((one) => placeInTab(layout, pane, one, area)).find(
    Boolean,
  ) ??
    {
      tab: newTab(`${name.replace(OVERFLOW, "").slice(0, LONGEST_STEM)}.more`, spot.tab.workspace),
    };
}
