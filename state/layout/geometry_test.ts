import { deepStrictEqual as same, ok } from "node:assert";
import * as fc from "fast-check";
import { between, listOf, property } from "../../tests/support/fuzz.ts";
import { namedPane, trees } from "../../tests/support/trees.ts";
import { fits, flatten, neighbours, type Rect, resizePane, type Tile } from "./geometry.ts";
import { addPane, evenOut, leavesOf, removePanes, swapPanes, type Tree } from "./tree.ts";

const areas = fc.record({ x: fc.nat(3), y: fc.nat(3), cols: between(1, 90), rows: between(1, 40) });

/** Every cell of `area` belongs to one tile, or to the rail on one tile's right. */
function checkTiling(tiles: Tile[], area: Rect): void {
  const owners = new Uint8Array(area.cols * area.rows);
  for (const tile of tiles) {
    const left = tile.x - area.x, top = tile.y - area.y;
    ok(tile.cols >= 2 && tile.rows >= 2 && left >= 0 && top >= 0);
    ok(left + tile.cols <= area.cols && top + tile.rows <= area.rows);
    for (let y = top; y < top + tile.rows; y++) {
      for (let x = left; x <= left + tile.cols && x < area.cols; x++) owners[y * area.cols + x]++;
    }
  }
  ok(owners.every((count) => count === 1), "a cell has no owner, or two");
}

property(
  "rectangles tile the terminal, and only panes without room are left out",
  fc.tuple(trees, areas, fc.nat()),
  ([tree, area, pick]) => {
    const keys = leavesOf(tree).map(({ key }) => key), keep = keys[pick % keys.length];
    const tiles = flatten(tree, area, keep), shown = tiles.map((tile) => tile.key);
    if (area.cols < 2 || area.rows < 2) return same(tiles, []);
    checkTiling(tiles, area);
    ok(shown.includes(keep));
    same(shown, fits(tree, area) ? keys : keys.filter((key) => shown.includes(key)));
  },
);

const edits = fc.record({
  kind: fc.constantFrom("add", "add", "resize", "resize", "remove", "swap", "even"),
  pick: fc.nat(),
  direction: fc.constantFrom("beside", "stacked"),
  cells: between(-30, 30),
});

property("rectangles still tile after any edits", listOf(edits, 30), (edits) => {
  const area = { x: 0, y: 0, cols: 60, rows: 20 };
  let tree: Tree;
  edits.forEach(({ kind, pick, direction, cells }, i) => {
    const keys = leavesOf(tree).map(({ key }) => key), key = keys[pick % keys.length];
    if (kind === "add") tree = addPane(tree, namedPane(`${i}`), key, direction);
    else if (kind === "resize") tree = resizePane(tree, area, { key, direction, cells });
    else if (kind === "remove") tree = removePanes(tree, (leaf) => leaf.key === key);
    else tree = kind === "swap" ? swapPanes(tree, key, keys[0]) : evenOut(tree);
    if (tree) checkTiling(flatten(tree, area), area);
  });
}, 100);

const AREA = { x: 0, y: 0, cols: 21, rows: 10 };
const ALONE = addPane(undefined, namedPane("a"), "", "beside");
const PAIR = addPane(ALONE, namedPane("b"), "a", "beside");
/** `a` beside `b` over `c`. */
const THREE = addPane(PAIR, namedPane("c"), "b", "stacked");

function sizesOf(tree: Tree): string {
  return flatten(tree, AREA).map(({ cols, rows }) => `${cols}x${rows}`).join(" ");
}

Deno.test("a split halves its pane, and evening out shares alike", () => {
  const row = addPane(PAIR, namedPane("c"), "b", "beside");
  same([THREE, row, evenOut(row)].map(sizesOf), [
    "10x10 10x5 10x5",
    "10x10 4x10 5x10",
    "6x10 7x10 6x10",
  ]);
});

Deno.test("a resize moves one edge by its cells, and stops at the neighbour's least size", () => {
  const after = (key: string, cells: number) =>
    sizesOf(resizePane(THREE, AREA, { key, direction: "beside", cells }));
  same(after("a", 3), "13x10 7x5 7x5");
  same(after("c", -3), "13x10 7x5 7x5");
  same(after("a", 99), "18x10 2x5 2x5");
});

Deno.test("a pane's neighbours are those that touch it on that side", () => {
  const tiles = flatten(THREE, AREA), [a, b, c] = tiles;
  same([neighbours(tiles, a, "right"), neighbours(tiles, c, "up")], [[b, c], [b]]);
  same([neighbours(tiles, c, "left"), neighbours(tiles, a, "down")], [[a], []]);
});
