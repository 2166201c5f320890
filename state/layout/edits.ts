/**
 * Every change that can be made to a layout. An edit is data, and goes by ids: it is applied at
 * once, and again to whatever has been stored by the time that it is saved. What it names may have
 * gone by then, and it then does as much as still makes sense, but never loses or doubles a pane.
 */

import { hashOf } from "../../system/ids.ts";
import { arranged, type ArrangementName, gridOf } from "./arrangements.ts";
import { fits, type Rect, type Resize, resizePane, splitExactly } from "./geometry.ts";
import {
  allLeaves,
  checkLimits,
  type Forward,
  freeTabName,
  type Layout,
  leavesAndFloats,
  type TabLayout,
  tabWithId,
} from "./layout.ts";
import {
  addPane,
  contains,
  type Direction,
  evenOut,
  type Leaf,
  leavesOf,
  mapPanes,
  type PaneNode,
  type Recipe,
  removePanes,
  sessionKey,
  shareRoom,
  swapPanes,
  type Tree,
  type TreeNode,
  withdrawPane,
} from "./tree.ts";

/** The tab that is to get a pane. It is made if no tab has its id. */
export interface TabRef {
  id: string;
  name: string;
  /** A tab that has the name will do. Without this, a new one gets a number after its name. */
  isByName?: boolean;
  /** The key of the workspace that a new one is for. */
  workspace?: string;
}

/** Where a pane is wanted. */
export interface Spot {
  tab: TabRef;
  /** The key of the pane to go next to; by default the last. */
  anchor?: string;
  /** It halves the anchor this way. With none it goes beside, and takes its room from the whole row. */
  direction?: Direction;
  /** The tab then becomes a grid with this many panes across. */
  across?: number;
  /** With a `direction`: it has `size` cells in `area`, comes `before` its anchor, or runs along the `whole` tab. */
  exact?: { area: Rect; size?: number; before?: boolean; whole?: boolean };
}

/** A session's id or new name, for the panes that show it. */
export interface Binding {
  /** `to` takes the place of a session that has stopped, unless it has been given a pane meanwhile. */
  isSuccessor?: boolean;
  from: Leaf;
  to: Omit<Leaf, "host">;
}

/** The panes of `earlier` that show another session in `later`. */
export function bindingsSince(earlier: Layout, later: Layout): Binding[] {
  const now = new Map(allLeaves(later).map((leaf) => [leaf.key, leaf]));
  return allLeaves(earlier).flatMap((from) => {
    const { host, session, uid } = now.get(from.key) ?? from;
    return from.uid && uid && uid !== from.uid && host === from.host
      ? [{ from, to: { session, uid } }]
      : [];
  });
}

/** `tab` after its panes have changed. It leaves with its last tiled pane, and a float then gets a tab of its own. */
function settled(tab: TabLayout, tree: Tree, floats = tab.floats): TabLayout[] {
  if (tree) {
    return [{
      ...tab,
      tree,
      floats,
      focus: contains(tree, tab.focus) ? tab.focus : leavesOf(tree)[0].key,
    }];
  }
  const [first, ...others] = floats;
  // Under another id, since whoever was let watch the old tab has not been shown its floats.
  return first ? settled({ ...tab, id: hashOf(tab.id + first.key) }, first, others) : [];
}

function editTab(
  layout: Layout,
  id: string,
  change: (tab: TabLayout) => Partial<TabLayout>,
): Layout {
  return {
    ...layout,
    tabs: layout.tabs.map((tab) => tab.id === id ? { ...tab, ...change(tab) } : tab),
  };
}

function editTrees(layout: Layout, change: (tree: Tree, tab: TabLayout) => Tree): Layout {
  return { ...layout, tabs: layout.tabs.flatMap((tab) => settled(tab, change(tab.tree, tab))) };
}

function editTree(layout: Layout, id: string, change: (tree: Tree) => Tree): Layout {
  return editTrees(layout, (tree, tab) => tab.id === id ? change(tree) : tree);
}

/** Replaces each pane and float by what `change` returns, or drops it. */
function editPanes(
  layout: Layout,
  change: (pane: PaneNode, tab: TabLayout) => PaneNode | undefined,
): Layout {
  const tabs = layout.tabs.flatMap((tab) =>
    settled(
      tab,
      mapPanes(tab.tree, (pane) => change(pane, tab)),
      tab.floats.flatMap((pane) => change(pane, tab) ?? []),
    )
  );
  return { ...layout, tabs };
}

function findPane({ tabs }: Layout, key: string): PaneNode | undefined {
  return tabs.flatMap(leavesAndFloats).find((pane) => pane.key === key);
}

/** The tab of `layout` that `wanted` means, if it has been made. */
export function tabAt(layout: Layout, wanted: TabRef): TabLayout | undefined {
  return tabWithId(layout, wanted.id) ??
    layout.tabs.find(({ name }) => wanted.isByName && name === wanted.name);
}

/** `tree` with `pane` at `spot`. */
export function treeWith(
  tree: Tree,
  pane: PaneNode,
  { anchor = "", direction, across, exact }: Spot,
): Tree {
  const added = addPane(tree, pane, anchor, direction ?? "beside");
  if (added === tree) return tree;
  if (exact && tree && direction && contains(tree, anchor) && fits(added, exact.area)) {
    return splitExactly(tree, pane, exact.whole ? undefined : anchor, direction, exact);
  }
  return across ? gridOf(leavesOf(added), across) : direction ? added : shareRoom(added, pane.key);
}

function add(layout: Layout, { pane, spot }: { pane: PaneNode; spot: Spot }): Layout {
  if (findPane(layout, pane.key)) return layout;
  const tab = tabAt(layout, spot.tab);
  if (tab) return editTree(layout, tab.id, (tree) => treeWith(tree, pane, spot));
  const { id, name } = spot.tab, tree = { ...pane, weight: 1 };
  const made = {
    id,
    name: freeTabName(layout, name),
    tree,
    floats: [],
    focus: pane.key,
    forwards: [],
  };
  return { ...layout, tabs: [...layout.tabs, made] };
}

/** With `before`, the tree that the pane was added to, its neighbours get their old sizes back. */
function remove(layout: Layout, { key, before }: { key: string; before?: Tree }): Layout {
  const withdrawn = editTrees(
    layout,
    (tree) => before && contains(tree, key) ? withdrawPane(tree, key, before) : tree,
  );
  return editPanes(withdrawn, (pane) => pane.key === key ? undefined : pane);
}

const EDITS = {
  add,
  remove,

  move(layout: Layout, { key, spot }: { key: string; spot: Spot }): Layout {
    const pane = findPane(layout, key);
    if (!pane || contains(tabAt(layout, spot.tab)?.tree, key)) return layout;
    return add(remove(layout, { key }), { pane, spot });
  },

  /** If its tab has gone, it becomes a pane of that tab again. */
  float(layout: Layout, { pane, tab }: { pane: PaneNode; tab: TabRef }): Layout {
    if (findPane(layout, pane.key) || !tabWithId(layout, tab.id)) {
      return add(layout, { pane, spot: { tab } });
    }
    return editTab(layout, tab.id, ({ floats }) => ({ floats: [...floats, pane] }));
  },

  /** Has the panes of each session `from` show `to`. A tab that shows that already needs no second pane of it. */
  bind(layout: Layout, { bindings }: { bindings: Binding[] }): Layout {
    const held = new Set(allLeaves(layout).map(({ uid }) => uid));
    const wanted = new Map(
      bindings.filter(({ to, isSuccessor }) => !isSuccessor || !held.has(to.uid)).map((
        { from, to },
      ) => [sessionKey(from), to]),
    );
    const shownIn = new Map<TabLayout, Set<string>>();
    return editPanes(layout, (pane, tab) => {
      const bound = { ...pane, ...wanted.get(sessionKey(pane)) }, key = sessionKey(bound);
      if (key === sessionKey(pane) || tab.floats.includes(pane)) return bound;
      const shown = shownIn.getOrInsertComputed(
        tab,
        () => new Set(leavesOf(tab.tree).map(sessionKey)),
      );
      return shown.has(key) ? undefined : (shown.add(key), bound);
    });
  },

  recipe(layout: Layout, { key, cwd, run }: { key: string } & Recipe): Layout {
    return editPanes(layout, (pane) => pane.key === key ? { ...pane, cwd, run } : pane);
  },

  swap(layout: Layout, { keys: [first, second] }: { keys: [string, string] }): Layout {
    return editTrees(layout, (tree) => swapPanes(tree, first, second));
  },

  resize(layout: Layout, { area, ...resize }: Resize & { area: Rect }): Layout {
    return editTrees(layout, (tree) => resizePane(tree, area, resize));
  },

  tile(layout: Layout, { tab, as }: { tab: string; as: ArrangementName }): Layout {
    return editTree(layout, tab, (tree) => arranged(tree, as));
  },

  even(layout: Layout, { tab }: { tab: string }): Layout {
    return editTree(layout, tab, evenOut);
  },

  /** Arranges the panes of `tree` as it does, if they are all of one tab's. */
  shape(layout: Layout, { tree }: { tree: TreeNode }): Layout {
    return editTrees(layout, (old) => {
      const present = new Map(leavesOf(old).map((pane) => [pane.key, pane])),
        wanted = leavesOf(tree);
      if (wanted.length !== present.size || !wanted.every(({ key }) => present.has(key))) {
        return old;
      }
      return mapPanes(tree, ({ key, weight }) => ({ ...present.get(key)!, weight }));
    });
  },

  /** Each of `keys` gets the focus of its tab. */
  focus(layout: Layout, { keys }: { keys: string[] }): Layout {
    const focusOf = ({ tree, focus }: TabLayout): string =>
      leavesOf(tree).find(({ key }) => keys.includes(key))?.key ?? focus;
    return { ...layout, tabs: layout.tabs.map((tab) => ({ ...tab, focus: focusOf(tab) })) };
  },

  /** The tab that was last used. */
  current(layout: Layout, { tab: id }: { tab: string }): Layout {
    if (!tabWithId(layout, id)) return layout;
    const mark = ({ isCurrent: _, ...tab }: TabLayout): TabLayout =>
      tab.id === id ? { ...tab, isCurrent: true } : tab;
    return { ...layout, tabs: layout.tabs.map(mark) };
  },

  /** A whole tab, from another workspace. Any of its panes that has come first stays where it is. */
  addTab(layout: Layout, { whole }: { whole: TabLayout }): Layout {
    const isNew = ({ key }: PaneNode): boolean => !findPane(layout, key);
    const id = tabWithId(layout, whole.id) ? hashOf(whole.id + whole.focus) : whole.id;
    const tab = { ...whole, id, name: freeTabName(layout, whole.name) };
    const added = settled(
      tab,
      removePanes(whole.tree, (pane) => !isNew(pane)),
      whole.floats.filter(isNew),
    );
    return { ...layout, tabs: [...layout.tabs, ...added] };
  },

  /** Gives a tab, and those of its panes that are among `keys`, other ids, since another workspace has the same. */
  renumber(
    layout: Layout,
    { tab, keys, salt }: { tab: string; keys: string[]; salt: string },
  ): Layout {
    const taken = new Set([
      ...keys,
      ...layout.tabs.map(({ id }) => id),
      ...allLeaves(layout).map(({ key }) => key),
    ]);
    // An earlier tab may have been renumbered from the same ids.
    const unused = (id: string): string => {
      const next = hashOf(salt + id).padStart(16, "0");
      return taken.has(next) ? unused(next) : next;
    };
    const fresh = (id: string): string => id === tab || keys.includes(id) ? unused(id) : id;
    const rekeyed = (pane: PaneNode): PaneNode => ({ ...pane, key: fresh(pane.key) });
    const at = layout.tabs.findLastIndex(({ id }) => id === tab), old = layout.tabs[at];
    if (!old) return layout;
    const ids = {
      id: fresh(old.id),
      tree: mapPanes(old.tree, rekeyed)!,
      floats: old.floats.map(rekeyed),
      focus: fresh(old.focus),
    };
    return { ...layout, tabs: layout.tabs.with(at, { ...old, ...ids }) };
  },

  renameTab(layout: Layout, { tab, name }: { tab: string; name: string }): Layout {
    return editTab(layout, tab, () => ({ name }));
  },

  /** `index` counts from 0. */
  moveTab(layout: Layout, { tab: id, index }: { tab: string; index: number }): Layout {
    const tab = tabWithId(layout, id), others = layout.tabs.filter((other) => other !== tab);
    return tab ? { ...layout, tabs: others.toSpliced(Math.max(0, index), 0, tab) } : layout;
  },

  removeTab(layout: Layout, { tab }: { tab: string }): Layout {
    return { ...layout, tabs: layout.tabs.filter(({ id }) => id !== tab) };
  },

  /** It takes the place of any other on that local port. */
  forward(layout: Layout, { tab, forward }: { tab: string; forward: Forward }): Layout {
    return editTab(layout, tab, ({ forwards }) => ({
      forwards: [...forwards.filter(({ localPort }) => localPort !== forward.localPort), forward],
    }));
  },

  unforward(
    layout: Layout,
    { tab, host, port }: { tab: string; host: string; port: number },
  ): Layout {
    return editTab(layout, tab, ({ forwards }) => ({
      forwards: forwards.filter((one) => one.host !== host || one.port !== port),
    }));
  },

  removeHost(layout: Layout, { line }: { line: string }): Layout {
    const tabs = layout.tabs.map((tab) => ({
      ...tab,
      forwards: tab.forwards.filter(({ host }) => host !== line),
    }));
    return editPanes({ ...layout, tabs }, (pane) => pane.host === line ? undefined : pane);
  },
};

/** One change. */
export type Edit = {
  [N in keyof typeof EDITS]: { do: N } & Parameters<typeof EDITS[N]>[1];
}[keyof typeof EDITS];

/** `layout` after all of `edits`. Throws if that passes a limit. */
export function applyEdits(layout: Layout, edits: readonly Edit[]): Layout {
  return checkLimits(edits.reduce((edited, edit) => EDITS[edit.do](edited, edit as never), layout));
}

/** Whether `edit` has to do with `layout`, of the several that a wall has. */
export function concerns(edit: Edit, layout: Layout): boolean {
  if (edit.do === "bind") {
    const wanted = new Set(edit.bindings.map(({ from }) => sessionKey(from)));
    return layout.tabs.flatMap(leavesAndFloats).some((pane) => wanted.has(sessionKey(pane)));
  }
  const keys = "key" in edit ? [edit.key] : "keys" in edit ? edit.keys : [];
  const tab = "spot" in edit ? edit.spot.tab : "tab" in edit ? edit.tab : "";
  return keys.length > 0
    ? keys.some((key) => findPane(layout, key))
    : !!tabWithId(layout, typeof tab === "string" ? tab : tab.id);
}

/** What undo makes of the layout `earlier`. Floats come and go outside its steps, and names are
 * those of `present`.
 */
export function undone(earlier: Layout, present: Layout): Layout {
  const keysIn = (panes: PaneNode[]): Set<string> => new Set(panes.map(({ key }) => key));
  const tiled = keysIn(allLeaves(earlier)),
    floating = keysIn(present.tabs.flatMap(({ floats }) => floats));
  const nowTiled = keysIn(allLeaves(present));
  const tabs = earlier.tabs.map((tab) => {
    const now = tabWithId(present, tab.id)?.floats;
    const returning = tab.floats.filter(({ key }) => now ? nowTiled.has(key) : !floating.has(key));
    return { ...tab, floats: [...returning, ...now?.filter(({ key }) => !tiled.has(key)) ?? []] };
  });
  const panes = present.tabs.flatMap(leavesAndFloats);
  const byKey = new Map(panes.map((pane) => [pane.key, pane]));
  const bySession = new Map(panes.map((pane) => [sessionKey(pane), pane]));
  return editPanes({ ...earlier, tabs }, (pane) => {
    // A step from before the pane was bound has no id for its session.
    const { session, uid } = (pane.uid ? bySession.get(sessionKey(pane)) : byKey.get(pane.key)) ??
      pane;
    return { ...pane, session, uid };
  });
}
