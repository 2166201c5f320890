/** tmux's notation for a window's layout, and its named layouts. */

import type { Rect } from "../../state/layout/geometry.ts";
import {
  type Direction,
  leavesOf,
  MAX_PANES,
  type PaneNode,
  type Tree,
  type TreeNode,
} from "../../state/layout/tree.ts";
import type { Size } from "../../term/screen/cell.ts";

/** A tree of sizes, in cells without rails. Its leaves are a tab's panes, in order. */
export interface Cell extends Size {
  kind?: Direction;
  children: Cell[];
}

function checksumOf(text: string): string {
  const sum = [...text].reduce(
    (sum, one) => (sum >> 1) + ((sum & 1) << 15) + one.charCodeAt(0) & 0xffff,
    0,
  );
  return sum.toString(16).padStart(4, "0");
}

/** `rectOf` gives a pane's cells, and `numberOf` its id. */
export function formatLayoutString(
  tree: TreeNode,
  rectOf: (key: string) => Rect,
  numberOf: (pane: PaneNode) => number,
): string {
  const write = (node: TreeNode): string => {
    const leaves = leavesOf(node), first = rectOf(leaves[0].key), last = rectOf(leaves.at(-1)!.key);
    const place = `${last.x + last.cols - first.x}x${
      last.y + last.rows - first.y
    },${first.x},${first.y}`;
    if (node.kind === "pane") return `${place},${numberOf(node)}`;
    return node.kind === "beside"
      ? `${place}{${node.children.map(write)}}`
      : `${place}[${node.children.map(write)}]`;
  };
  return `${checksumOf(write(tree))},${write(tree)}`;
}

/** Undefined if `text` is no layout. */
export function parseLayoutString(text: string): Cell | undefined {
  let rest = text.slice(5);
  const take = (pattern: RegExp): string[] | undefined => {
    const found = pattern.exec(rest) ?? undefined;
    rest = rest.slice(found?.[0].length ?? 0);
    return found;
  };
  const read = (depth: number): Cell | undefined => {
    const [, cols, rows, open] = take(/^(\d+)x(\d+),\d+,\d+(?:,\d+(?![\dx]))?([{[]?)/) ?? [];
    if (cols === undefined || depth > MAX_PANES) return undefined;
    const cell: Cell = { cols: +cols, rows: +rows, children: [] };
    if (open === "") return cell;
    do cell.children.push(read(depth + 1)!); while (cell.children.at(-1) && take(/^,/));
    return cell.children.at(-1) && take(open === "{" ? /^\}/ : /^\]/) &&
      { ...cell, kind: open === "{" ? "beside" : "stacked" };
  };
  const cell = text.slice(0, 5) === `${checksumOf(rest)},` ? read(0) : undefined;
  return rest === "" ? cell : undefined;
}

export const LAYOUT_NAMES = [
  "even-horizontal",
  "even-vertical",
  "main-horizontal",
  "main-horizontal-mirrored",
  "main-vertical",
  "main-vertical-mirrored",
  "tiled",
];

/** `count` cells that share `size` evenly, as tmux shares it. `make` fills each. */
function shared(
  kind: Direction,
  size: Size,
  count: number,
  make = (size: Size, _: number): Cell => ({ ...size, children: [] }),
  lastTakesRest = false,
): Cell {
  const side = kind === "beside" ? "cols" : "rows",
    room = size[side] - count + 1,
    each = Math.floor(room / count);
  const extra = (i: number): number =>
    lastTakesRest ? +(i === count - 1) * (room % count) : +(i < room % count);
  const children = Array.from(
    { length: count },
    (_, i) => make({ ...size, [side]: each + extra(i) }, i),
  );
  return count === 1 ? children[0] : { ...size, kind, children };
}

/** The layout `name` of `count` panes. `main` is the size that the first pane is to have. */
export function namedLayout(name: string, count: number, size: Size, main: Size): Cell {
  if (count === 1 || name.startsWith("even")) {
    return shared(name === "even-vertical" ? "stacked" : "beside", size, count);
  }
  if (name === "tiled") {
    let rows = 1, columns = 1;
    while (rows * columns < count) if (++rows * columns < count) columns++;
    return shared(
      "stacked",
      size,
      Math.ceil(count / columns),
      (row, i) => shared("beside", row, Math.min(columns, count - i * columns), undefined, true),
      true,
    );
  }
  const [kind, other, side] = name.includes("vertical")
    ? ["beside", "stacked", "cols"] as const
    : ["stacked", "beside", "rows"] as const;
  const first = Math.max(1, Math.min(main[side], size[side] - 2));
  const children = [
    { ...size, [side]: first, children: [] },
    shared(other, { ...size, [side]: size[side] - first - 1 }, count - 1),
  ];
  return { ...size, kind, children: name.endsWith("mirrored") ? children.reverse() : children };
}

export function cellToString(cell: Cell): string {
  const write = ({ cols, rows, kind, children }: Cell): string =>
    `${cols}x${rows},0,0${
      kind === "beside" ? `{${children.map(write)}}` : kind ? `[${children.map(write)}]` : ""
    }`;
  return `${checksumOf(write(cell))},${write(cell)}`;
}

/** `panes` in the shape of `cell`. Cells that are left over go; undefined if there are too few. */
export function treeLike(cell: Cell, panes: readonly PaneNode[]): TreeNode | undefined {
  const left = [...panes];
  const build = ({ kind, children }: Cell, weight: number): Tree => {
    if (!kind) return left.length > 0 ? { ...left.shift()!, weight } : undefined;
    // A tile has its rail above it, and none beside it.
    const built = children.flatMap((child) =>
      build(child, kind === "beside" ? child.cols || 1 : child.rows + 1) ?? []
    );
    return built.length > 1
      ? { kind, weight, children: built }
      : built[0] && { ...built[0], weight };
  };
  const tree = build(cell, 1);
  return left.length === 0 ? tree : undefined;
}
