/** The standard ways to arrange a tab's panes. Each keeps their order. */

import {
  type Direction,
  leavesOf,
  looksAlike,
  type PaneNode,
  type Tree,
  type TreeNode,
} from "./tree.ts";

export const ARRANGEMENTS = ["grid", "columns", "rows", "main"] as const;
export type ArrangementName = typeof ARRANGEMENTS[number];

function split(kind: Direction, nodes: readonly TreeNode[]): TreeNode {
  const children = nodes.map((node) => ({ ...node, weight: 1 }));
  return children.length === 1 ? children[0] : { kind, weight: 1, children };
}

/** `panes` in rows of `across`; the last row may have fewer. */
export function gridOf(panes: readonly PaneNode[], across: number): TreeNode {
  const rows = Array.from(
    { length: Math.ceil(panes.length / across) },
    (_, row) => split("beside", panes.slice(row * across, (row + 1) * across)),
  );
  return split("stacked", rows);
}

const ARRANGERS: Record<ArrangementName, (panes: PaneNode[]) => TreeNode> = {
  grid: (panes) => gridOf(panes, Math.ceil(Math.sqrt(panes.length))),
  columns: (panes) => split("beside", panes),
  rows: (panes) => split("stacked", panes),
  main: ([first, ...others]) =>
    others.length === 0 ? split("beside", [first]) : {
      kind: "beside",
      weight: 1,
      children: [{ ...first, weight: 3 }, { ...split("stacked", others), weight: 2 }],
    },
};

/** The panes of `tree`, arranged as `name` says. */
export function arranged(tree: Tree, name: ArrangementName): Tree {
  return tree && ARRANGERS[name](leavesOf(tree));
}

/** The arrangement after the one that `tree` has, skipping those that look the same. */
export function nextArrangement(tree: Tree): ArrangementName {
  const current = ARRANGEMENTS.findIndex((name) => looksAlike(tree, arranged(tree, name)));
  const isRepeat = (name: ArrangementName, index: number): boolean =>
    ARRANGEMENTS.slice(0, index).some((earlier) =>
      looksAlike(arranged(tree, earlier), arranged(tree, name))
    );
  return ARRANGEMENTS.find((name, index) => index > current && !isRepeat(name, index)) ?? "grid";
}
