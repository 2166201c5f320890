/** From a tree to rectangles, and the edits and moves that depend on them. */

import type { Point } from "../../term/screen/cell.ts";
import {
  contains,
  type Direction,
  leavesOf,
  type PaneNode,
  removePanes,
  type SplitNode,
  type Tree,
  type TreeNode,
} from "./tree.ts";

export interface Rect {
  x: number;
  y: number;
  cols: number;
  rows: number;
}

/** A pane's place. Its first row is its rail; the column after it, if any, is a rail too. */
export interface Tile extends Rect {
  key: string;
}

/** Whether the cell `x`, `y` is in `rect`. */
export function covers(rect: Rect, { x, y }: Point): boolean {
  return x >= rect.x && x < rect.x + rect.cols && y >= rect.y && y < rect.y + rect.rows;
}

/** One wide character across; a rail and one row down. */
const MIN_TILE = 2;

function gap(direction: Direction): number {
  return direction === "beside" ? 1 : 0;
}

function extent(rect: Rect, direction: Direction): number {
  return direction === "beside" ? rect.cols : rect.rows;
}

function least(node: TreeNode, direction: Direction): number {
  if (node.kind === "pane") return MIN_TILE;
  const needs = node.children.map((child) => least(child, direction));
  if (node.kind !== direction) return Math.max(...needs);
  return needs.reduce((sum, need) => sum + need + gap(direction));
}

/** Whether every pane of `tree` has room in `area`. */
export function fits(tree: Tree, area: Rect): boolean {
  return !tree || (least(tree, "beside") <= area.cols && least(tree, "stacked") <= area.rows);
}

/** Each child's cells along the split: by weight, but never less than it needs. */
function shares(split: SplitNode, area: Rect): number[] {
  const { kind, children } = split;
  const room = extent(area, kind) - gap(kind) * (children.length - 1);
  const total = children.reduce((sum, child) => sum + child.weight, 0);
  const needs = children.map((child) => least(child, kind));
  let weight = 0, edge = 0;
  const sizes = children.map((child, i) => {
    const start = edge;
    edge = Math.round(room * (weight += child.weight) / total);
    return Math.max(edge - start, needs[i]);
  });
  for (let excess = sizes.reduce((a, b) => a + b) - room; excess > 0; excess--) {
    const spare = sizes.map((size, i) => size - needs[i]);
    sizes[spare.indexOf(Math.max(...spare))]--;
  }
  return sizes;
}

function childAreas(split: SplitNode, area: Rect): Rect[] {
  let offset = 0;
  return shares(split, area).map((size) => {
    const start = offset;
    offset += size + gap(split.kind);
    return split.kind === "beside"
      ? { ...area, x: area.x + start, cols: size }
      : { ...area, y: area.y + start, rows: size };
  });
}

function place(node: TreeNode, area: Rect): Tile[] {
  if (node.kind === "pane") return [{ ...area, key: node.key }];
  return childAreas(node, area).flatMap((rect, i) => place(node.children[i], rect));
}

/** Tiles `area`. Panes that do not fit are left out from the end, `keep` last of all. */
export function flatten(tree: Tree, area: Rect, keep = ""): Tile[] {
  while (!fits(tree, area)) {
    const last = leavesOf(tree).findLast((leaf) => leaf.key !== keep);
    tree = last && removePanes(tree, (leaf) => leaf === last);
  }
  return tree ? place(tree, area) : [];
}

/** The one resize: child `index` takes up to `cells` from its sibling `donor`. */
function grow(
  split: SplitNode,
  area: Rect,
  index: number,
  donor: number,
  cells: number,
): SplitNode {
  const sizes = shares(split, area);
  const taken = Math.min(cells, sizes[donor] - least(split.children[donor], split.kind));
  sizes[index] += taken;
  sizes[donor] -= taken;
  return { ...split, children: split.children.map((child, i) => ({ ...child, weight: sizes[i] })) };
}

/** Which pane to resize, along which direction, and by how much; negative shrinks it. */
export interface Resize {
  key: string;
  direction: Direction;
  cells: number;
  /** Move only the edge after the pane, as dragging a rail does. */
  farEdge?: boolean;
}

/** Resizes a pane in the nearest split that runs the right way. */
export function resizePane(tree: Tree, area: Rect, resize: Resize): Tree {
  const { key, direction, cells, farEdge } = resize;
  const visit = (node: TreeNode, rect: Rect): TreeNode | undefined => {
    if (node.kind === "pane") return undefined;
    const index = node.children.findIndex((child) => contains(child, key));
    const inner = visit(node.children[index], childAreas(node, rect)[index]);
    if (inner) return { ...node, children: node.children.with(index, inner) };
    const isLast = index === node.children.length - 1;
    if (node.kind !== direction || (isLast && farEdge)) return undefined;
    const other = isLast ? index - 1 : index + 1;
    return cells > 0
      ? grow(node, rect, index, other, cells)
      : grow(node, rect, other, index, -cells);
  };
  return tree && contains(tree, key) && fits(tree, area) ? visit(tree, area) ?? tree : tree;
}

/** Gives `pane` `size` cells of the pane `anchor`, or with none, of all. Every other pane keeps the cells that it has. */
export function splitExactly(
  tree: TreeNode,
  pane: PaneNode,
  anchor: string | undefined,
  direction: Direction,
  { area, size, before }: { area: Rect; size?: number; before?: boolean },
): TreeNode {
  const halves = (node: TreeNode, rect: Rect): TreeNode[] => {
    const room = extent(rect, direction) - gap(direction);
    const taken = Math.max(
      1,
      Math.min(size === undefined ? room >> 1 : size + 1 - gap(direction), room - 1),
    );
    const both = [{ ...node, weight: Math.max(1, room - taken) }, { ...pane, weight: taken }];
    return before ? both.reverse() : both;
  };
  const visit = (node: TreeNode, rect: Rect): TreeNode => {
    if (anchor === undefined || (node.kind === "pane" && node.key === anchor)) {
      return { kind: direction, weight: node.weight, children: halves(node, rect) };
    }
    if (node.kind === "pane" || !contains(node, anchor)) return node;
    const areas = childAreas(node, rect);
    const children = node.children.flatMap((child, i) =>
      node.kind === direction && child.kind === "pane" && child.key === anchor
        ? halves(child, areas[i])
        : { ...visit(child, areas[i]), weight: extent(areas[i], node.kind) }
    );
    return { ...node, children };
  };
  return visit(tree, area);
}

export type Side = "left" | "right" | "up" | "down";

/** The tiles that touch `from` on one side, in order. */
export function neighbours(tiles: readonly Tile[], from: Tile, side: Side): Tile[] {
  return tiles.filter((tile) => {
    const [first, second] = side === "left" || side === "up" ? [tile, from] : [from, tile];
    return side === "left" || side === "right"
      ? first.x + first.cols + 1 === second.x && tile.y < from.y + from.rows &&
        from.y < tile.y + tile.rows
      : first.y + first.rows === second.y && tile.x <= from.x + from.cols &&
        from.x <= tile.x + tile.cols;
  });
}
