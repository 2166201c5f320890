/** Layout trees for seeded properties. */

import * as fc from "fast-check";
import { mapPanes, type PaneNode, type TreeNode } from "../../state/layout/tree.ts";
import { hashOf } from "../../system/ids.ts";
import { between } from "./fuzz.ts";

/** Hosts whose spelling could be mistaken for a weight, a session or a node. */
export const HOSTS = ["box", "10.0.0.1", "pane", "quic://[::1]:4433", "--sock /a b#c/é.sock"];

const weight = fc.oneof(
  between(1, 9),
  between(1, 1e9),
  fc.double({ min: 1e-9, max: 9, noNaN: true }),
);

function nodes(depth: number): fc.Arbitrary<TreeNode> {
  const pane = fc.record({
    weight,
    host: fc.constantFrom(...HOSTS),
    session: fc.constantFrom("", "tmux:"),
  })
    .map((fields): TreeNode => ({ kind: "pane", key: "", ...fields }));
  if (depth === 0) return pane;
  const children = fc.array(nodes(depth - 1), { minLength: 2, maxLength: 4 });
  const split = fc.tuple(fc.constantFrom("beside", "stacked"), weight, children)
    .map(([kind, weight, children]): TreeNode => ({ kind, weight, children }));
  return fc.oneof(pane, split, split);
}

/** Trees of up to 64 distinct panes. */
export const trees: fc.Arbitrary<TreeNode> = nodes(3).map((root) => {
  let count = 0;
  return mapPanes(
    { ...root, weight: 1 },
    (pane) => ({ ...pane, key: hashOf(`${count}`), session: pane.session + count++ }),
  )!;
});

/** A pane whose key is its session's name. */
export function namedPane(session: string, weight = 1): PaneNode {
  return { kind: "pane", key: session, host: "box", session, weight };
}
