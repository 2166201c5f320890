/** A tab's tree of panes, and the edits to it. Trees are never changed in place. */

export const MAX_PANES = 64;
/** Far finer than any terminal, and small enough that sums stay exact. */
export const MAX_WEIGHT = 1e9;

/** One pane: a hosts-file line and a session on it. */
export interface Leaf {
  host: string;
  session: string;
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

/** `HOST#SESSION`: the leaf's spelling, and its identity within a tree. */
export function keyOf(leaf: Leaf): string {
  return `${leaf.host}#${leaf.session}`;
}

/** The panes in tree order. */
export function leavesOf(tree: Tree): PaneNode[] {
  if (!tree) return [];
  return tree.kind === "pane" ? [tree] : tree.children.flatMap(leavesOf);
}

/** Whether the pane `key` is in `tree`. */
export function contains(tree: Tree, key: string): boolean {
  return leavesOf(tree).some((leaf) => keyOf(leaf) === key);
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
export function removePanes(tree: Tree, unwanted: (leaf: Leaf) => boolean): Tree {
  return mapPanes(tree, (pane) => unwanted(pane) ? undefined : pane);
}

/** The tree without the pane `key`. Its siblings share the room. */
export function removePane(tree: Tree, key: string): Tree {
  return removePanes(tree, (leaf) => keyOf(leaf) === key);
}

/** Gives `leaf` half the room of the pane `anchor`, or of the last pane if that has left. */
export function addPane(
  tree: Tree,
  leaf: Leaf & Recipe,
  anchor: string,
  direction: Direction,
): Tree {
  const added: PaneNode = { ...leaf, kind: "pane", weight: 1 };
  if (!tree) return added;
  if (contains(tree, keyOf(leaf))) return tree;
  const target = contains(tree, anchor) ? anchor : keyOf(leavesOf(tree).at(-1)!);
  const isTarget = (node: TreeNode): boolean => node.kind === "pane" && keyOf(node) === target;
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
  const at = children.findIndex((child) => child.kind === "pane" && keyOf(child) === key);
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
  if (a.kind === "pane") return b.kind === "pane" && keyOf(a) === keyOf(b);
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
    const taken = next?.kind === "pane" && keyOf(next) === key ? next.weight : 0;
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
  const present = new Map(leavesOf(tree).map((leaf) => [keyOf(leaf), leaf]));
  return mapPanes(before, (old) => ({ ...present.get(keyOf(old))!, weight: old.weight }));
}

/** Puts `leaf` in the place of the pane `key`. If the tree has it already, that pane just goes. */
export function replacePane(tree: Tree, key: string, { host, session }: Leaf): Tree {
  if (key === keyOf({ host, session })) return tree;
  const taken = contains(tree, keyOf({ host, session }));
  return mapPanes(
    tree,
    (pane) => keyOf(pane) !== key ? pane : taken ? undefined : { ...pane, host, session },
  );
}

/** Exchanges the places of two panes. */
export function swapPanes(tree: Tree, first: string, second: string): Tree {
  const [a, b] = [first, second].map((key) => leavesOf(tree).find((leaf) => keyOf(leaf) === key));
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
