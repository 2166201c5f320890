/** A tab's tree of panes, and the edits to it. Trees are never changed in place. */

import { newId } from "../../system/ids.ts";

export const MAX_PANES = 64;
/** Far finer than any terminal, and small enough that sums stay exact. */
export const MAX_WEIGHT = 1e9;

/** One pane: a hosts-file line and a session on it. */
export interface Leaf {
  host: string;
  /** Once there is a `uid`, only a label. */
  session: string;
  /** The session's lasting id. A backend's pane has none, nor has one that is still to be bound by its name. */
  uid?: string;
}

export type Direction = "beside" | "stacked";

/** How a pane's session starts when it has to be created. */
export interface Recipe {
  cwd?: string;
  /** It is typed into the session's shell. */
  run?: string;
}

export interface PaneNode extends Leaf, Recipe {
  kind: "pane";
  /** The pane's own lasting id. One session can have a pane in each tab. */
  key: string;
  /** The file calls its host `local`, and goes on doing so for a reader with another default daemon. */
  saysLocal?: true;
  weight: number;
}

export interface SplitNode {
  kind: Direction;
  weight: number;
  children: readonly TreeNode[];
}

export type TreeNode = PaneNode | SplitNode;
/** Undefined once the last pane has gone. */
export type Tree = TreeNode | undefined;

/** `HOST#SESSION`. */
export function leafName({ host, session }: Leaf): string {
  return `${host}#${session}`;
}

/** Equal for the leaves that show one session. */
export function sessionKey(leaf: Leaf): string {
  return leaf.uid === undefined ? leafName(leaf) : `${leaf.host} ${leaf.uid}`;
}

/** A pane that no tab has yet. */
export function newPane(leaf: Leaf & Recipe): PaneNode {
  return { ...leaf, kind: "pane", key: newId(), weight: 1 };
}

/** The pane of `tree` that shows the session of `leaf`. */
export function paneShowing(tree: Tree, leaf: Leaf): PaneNode | undefined {
  return leavesOf(tree).find((other) => sessionKey(other) === sessionKey(leaf));
}

/** The panes in tree order. */
export function leavesOf(tree: Tree): PaneNode[] {
  if (!tree) return [];
  return tree.kind === "pane" ? [tree] : tree.children.flatMap(leavesOf);
}

/** Whether the pane `key` is in `tree`. */
export function contains(tree: Tree, key: string): boolean {
  return leavesOf(tree).some((leaf) => leaf.key === key);
}

/** Replaces each pane by what `change` returns; a split left with one child gives way to it. */
export function mapPanes(tree: Tree, change: (pane: PaneNode) => Tree): Tree {
  if (!tree) return undefined;
  if (tree.kind === "pane") return change(tree);
  const children = tree.children.flatMap((child) => mapPanes(child, change) ?? []);
  if (children.length > 1) return { ...tree, children };
  return children[0] && { ...children[0], weight: tree.weight };
}

/** The tree without the panes that `unwanted` picks. */
export function removePanes(tree: Tree, unwanted: (leaf: PaneNode) => boolean): Tree {
  return mapPanes(tree, (pane) => unwanted(pane) ? undefined : pane);
}

/** The tree without the pane `key`. Its siblings share the room. */
function removePane(tree: Tree, key: string): Tree {
  return removePanes(tree, (leaf) => leaf.key === key);
}

/** Gives `leaf` half the room of the pane `anchor`, or of the last pane if that has left. */
export function addPane(
  tree: Tree,
  leaf: PaneNode,
  anchor: string,
  direction: Direction,
): Tree {
  const added: PaneNode = { ...leaf, weight: 1 };
  if (!tree) return added;
  if (paneShowing(tree, leaf)) return tree;
  const target = contains(tree, anchor) ? anchor : leavesOf(tree).at(-1)!.key;
  const isTarget = (node: TreeNode): boolean => node.kind === "pane" && node.key === target;
  const insert = (node: TreeNode): TreeNode => {
    if (node.kind === "pane") {
      if (!isTarget(node)) return node;
      return { kind: direction, weight: node.weight, children: [{ ...node, weight: 1 }, added] };
    }
    const halved = node.kind === direction ? node.children.find(isTarget) : undefined;
    if (!halved) return { ...node, children: node.children.map(insert) };
    // Doubling the others keeps whole weights whole.
    const scale = halved.weight % 2 === 0 || node.children.some((c) => c.weight > 1e6) ? 1 : 2;
    const weight = halved.weight * scale / 2;
    const children = node.children.flatMap((child) =>
      child === halved
        ? [{ ...child, weight }, { ...added, weight }]
        : [{ ...child, weight: child.weight * scale }]
    );
    return { ...node, children };
  };
  return insert(tree);
}

/** Returns the room that the new pane `key` took from its anchor, and gives it an average share. */
export function shareRoom(node: Tree, key: string): Tree {
  if (!node || node.kind === "pane") return node;
  const { children } = node;
  const at = children.findIndex((child) => child.kind === "pane" && child.key === key);
  if (at < 0) return { ...node, children: children.map((child) => shareRoom(child, key)!) };
  if (at === 0 || children.length === 2) return node;
  const anchor = children[at - 1], added = children[at];
  const average = children.reduce((sum, child) => sum + child.weight, 0) / (children.length - 1);
  return {
    ...node,
    children: children.toSpliced(
      at - 1,
      2,
      { ...anchor, weight: anchor.weight + added.weight },
      { ...added, weight: Math.ceil(average) },
    ),
  };
}

/** Whether two trees have the same panes in the same places and proportions. */
export function looksAlike(a: Tree, b: Tree): boolean {
  if (!a || !b) return a === b;
  if (a.kind === "pane") return b.kind === "pane" && a.key === b.key;
  if (b.kind !== a.kind || a.children.length !== b.children.length) return false;
  return a.children.every((child, i) => {
    const twin = b.children[i];
    return child.weight * b.children[0].weight === twin.weight * a.children[0].weight &&
      looksAlike(child, twin);
  });
}

/** Adds the weight of the pane `key` to the sibling before it. */
function returnRoom(node: Tree, key: string): Tree {
  if (!node || node.kind === "pane") return node;
  const children = node.children.map((child, i) => {
    const next = node.children[i + 1];
    const taken = next?.kind === "pane" && next.key === key ? next.weight : 0;
    return { ...returnRoom(child, key)!, weight: Math.min(child.weight + taken, MAX_WEIGHT) };
  });
  return { ...node, children };
}

/**
 * Removes the pane `key`, which was added to the tree `before`. That tree comes back exactly if
 * nothing else has changed; otherwise the room goes to the pane that a split would have halved.
 */
export function withdrawPane(tree: Tree, key: string, before: Tree): Tree {
  const unsplit = removePane(returnRoom(tree, key), key);
  const isAsBefore = looksAlike(unsplit, before) || looksAlike(removePane(tree, key), before);
  if (!isAsBefore) return unsplit;
  // Only the shape is the old one: the panes' folders and commands may have changed since.
  const present = new Map(leavesOf(tree).map((leaf) => [leaf.key, leaf]));
  return mapPanes(before, (old) => ({ ...present.get(old.key)!, weight: old.weight }));
}

/** Exchanges the places of two panes. */
export function swapPanes(tree: Tree, first: string, second: string): Tree {
  const [a, b] = [first, second].map((key) => leavesOf(tree).find((leaf) => leaf.key === key));
  if (!a || !b) return tree;
  return mapPanes(
    tree,
    (pane) => ({ ...pane === a ? b : pane === b ? a : pane, weight: pane.weight }),
  );
}

/** How many panes lie side by side in `node`, along `direction`. */
function span(node: TreeNode, direction: Direction): number {
  return node.kind === direction
    ? node.children.reduce((sum, child) => sum + span(child, direction), 0)
    : 1;
}

/** Gives the children of every split equal shares. */
export function evenOut(node: Tree): Tree {
  if (!node || node.kind === "pane") return node;
  return {
    ...node,
    children: node.children.map((child) => ({
      ...evenOut(child)!,
      weight: span(child, node.kind),
    })),
  };
}
