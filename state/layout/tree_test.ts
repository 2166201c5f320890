import { deepStrictEqual as same } from "node:assert";
import * as fc from "fast-check";
import { property } from "../../tests/support/fuzz.ts";
import { namedPane, trees } from "../../tests/support/trees.ts";
import { addPane, leavesOf, shareRoom, type Tree, withdrawPane } from "./tree.ts";

function row(weights: Record<string, number>): Tree {
  const children = Object.entries(weights)
    .map(([session, weight]) => namedPane(session, weight));
  return { kind: "beside", weight: 1, children };
}

property(
  "withdrawing the pane that was just added gives the old tree back",
  fc.tuple(trees, fc.nat(), fc.constantFrom("beside", "stacked"), fc.boolean()),
  ([tree, pick, direction, shares]) => {
    const keys = leavesOf(tree).map(({ key }) => key);
    const added = addPane(tree, namedPane("new"), keys[pick % keys.length], direction);
    same(withdrawPane(shares ? shareRoom(added, "new") : added, "new", tree), tree);
  },
);

Deno.test("withdrawing a pane keeps what has changed since it was added", () => {
  const before = row({ a: 1, b: 1 });
  same(withdrawPane(row({ a: 1, n: 1, b: 5 }), "n", before), row({ a: 2, b: 5 }));
  same(withdrawPane(row({ a: 1, n: 1, b: 1, c: 1 }), "n", before), row({ a: 2, b: 1, c: 1 }));
  same(withdrawPane(row({ a: 3, b: 1 }), "n", before), row({ a: 3, b: 1 }));
});
