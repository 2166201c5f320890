/** Telling which tabs and panes of a layout are ones that the wall has already. */

import { leavesAndFloats, type TabLayout } from "../../state/layout/layout.ts";
import { leafName, type PaneNode } from "../../state/layout/tree.ts";
import type { Pane } from "../panes/pane.ts";

export function idsOf(tab: TabLayout): string[] {
  return [tab.id, ...leavesAndFloats(tab).map(({ key }) => key)];
}

/** The pane that each of `nodes` has already: by its key, or where a file was written without ids, by its name. */
export function matchPanes(
  nodes: readonly PaneNode[],
  panes: readonly Pane[],
): Map<PaneNode, Pane> {
  const free = new Map(panes.map((pane) => [pane.key, pane])), matched = new Map<PaneNode, Pane>();
  const take = (node: PaneNode, pane: Pane | undefined): void => {
    if (pane?.canShow(node) && free.delete(pane.key)) matched.set(node, pane);
  };
  for (const node of nodes) take(node, free.get(node.key));
  for (const node of nodes.filter((node) => !matched.has(node) && node.uid === undefined)) {
    take(node, free.values().find(({ leaf }) => leafName(leaf) === leafName(node)));
  }
  return matched;
}
