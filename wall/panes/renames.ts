/** Writing a session's new name into a layout that other walls, which hear the same, also write. */

import {
  contains,
  keyOf,
  type Leaf,
  leavesOf,
  replacePane,
  type Tree,
} from "../../state/layout/tree.ts";

/**
 * Turns the leaf `old` of the tree `seen` into `leaf`. It is saved onto whatever the file holds by
 * then. If another wall may have renamed first, `old` may be a second session's pane, and is spared.
 */
export function renaming(seen: Tree, old: string, leaf: Leaf): (tree: Tree) => Tree {
  const before = leavesOf(seen).map(keyOf);
  return (tree) => {
    const now = leavesOf(tree).map(keyOf);
    const isOvertaken = now.length === before.length
      ? now.some((key, index) => key !== before[index])
      : contains(tree, keyOf(leaf));
    return isOvertaken ? tree : replacePane(tree, old, leaf);
  };
}
