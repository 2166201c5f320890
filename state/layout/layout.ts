/** What the user has arranged: tabs of panes. A layout is never changed in place. */

import { MuxError } from "../../system/errors.ts";
import {
  contains,
  keyOf,
  leavesOf,
  MAX_PANES,
  type PaneNode,
  removePane,
  removePanes,
  type Tree,
  type TreeNode,
} from "./tree.ts";

export const MAX_TABS = 64;
/** The tab that a format 1 file describes. */
export const MAIN_TAB = "main";

/** A host's loopback port, which answers on `localPort` here. */
export interface Forward {
  host: string;
  port: number;
  localPort: number;
}

export interface TabLayout {
  name: string;
  tree: TreeNode;
  /** The key of the pane that had the focus when it was saved. */
  focus: string;
  forwards: readonly Forward[];
}

/** A comment, and what it stands above: the header, a tab or a pane. */
export interface LayoutComment {
  text: string;
  above: string;
}

export interface Layout {
  tabs: readonly TabLayout[];
  comments: readonly LayoutComment[];
}

export const EMPTY_LAYOUT: Layout = { tabs: [], comments: [] };

/** One change. It is applied to whatever the file holds at the time, so it goes by names and keys. */
export type Edit = (layout: Layout) => Layout;

export function tabNamed({ tabs }: Layout, name: string): TabLayout | undefined {
  return tabs.find((tab) => tab.name === name);
}

/** The panes of every tab, in order. */
export function allLeaves({ tabs }: Layout): PaneNode[] {
  return tabs.flatMap(({ tree }) => leavesOf(tree));
}

/** The lines of the hosts that it names. */
export function hostsIn(layout: Layout): string[] {
  const users = [...allLeaves(layout), ...layout.tabs.flatMap(({ forwards }) => forwards)];
  return [...new Set(users.map(({ host }) => host))];
}

/** `tab` with another tree. It leaves with its last pane, and its focus stays on one that it has. */
function withTree(tab: TabLayout, tree: Tree): TabLayout[] {
  if (!tree) return [];
  return [{
    ...tab,
    tree,
    focus: contains(tree, tab.focus) ? tab.focus : keyOf(leavesOf(tree)[0]),
  }];
}

/** Changes the tree of tab `name`. A missing tab has no tree, and is added at the end if it gets one. */
export function editTree(name: string, change: (tree: Tree) => Tree): Edit {
  return (layout) => {
    const old = tabNamed(layout, name), tree = change(old?.tree);
    const edited = tree ? withTree(old ?? { name, tree, focus: "", forwards: [] }, tree) : [];
    const tabs = old
      ? layout.tabs.flatMap((tab) => tab === old ? edited : tab)
      : [...layout.tabs, ...edited];
    return { ...layout, tabs };
  };
}

/** Changes tab `name`, if there is one. */
export function editTab(name: string, change: (tab: TabLayout) => Partial<TabLayout>): Edit {
  return (layout) => ({
    ...layout,
    tabs: layout.tabs.map((tab) => tab.name === name ? { ...tab, ...change(tab) } : tab),
  });
}

/** All of `edits`, one after the other. */
export function inOrder(...edits: Edit[]): Edit {
  return (layout) => edits.reduce((edited, edit) => edit(edited), layout);
}

export function setFocus(name: string, key: string): Edit {
  return editTab(name, ({ tree, focus }) => ({ focus: contains(tree, key) ? key : focus }));
}

/** It does nothing if another tab has taken the name meanwhile. */
export function renameTab(name: string, to: string): Edit {
  return (layout) => tabNamed(layout, to) ? layout : editTab(name, () => ({ name: to }))(layout);
}

/** Moves tab `name` so that it is number `index`, from 0. */
export function moveTab(name: string, index: number): Edit {
  return (layout) => {
    const tab = tabNamed(layout, name), others = layout.tabs.filter((other) => other !== tab);
    return tab ? { ...layout, tabs: others.toSpliced(Math.max(0, index), 0, tab) } : layout;
  };
}

/** Drops the panes and forwards of a host. */
export function removeHost(line: string): Edit {
  return (layout) => ({
    ...layout,
    tabs: layout.tabs.flatMap((tab) =>
      withTree(
        { ...tab, forwards: tab.forwards.filter(({ host }) => host !== line) },
        removePanes(tab.tree, ({ host }) => host === line),
      )
    ),
  });
}

/** Drops the pane `key` from every tab. */
export function removeEverywhere(key: string): Edit {
  return (layout) => ({
    ...layout,
    tabs: layout.tabs.flatMap((tab) => withTree(tab, removePane(tab.tree, key))),
  });
}

/** `layout`, if the loader would take that many panes and tabs. */
export function checkLimits(layout: Layout): Layout {
  const limit = layout.tabs.length > MAX_TABS
    ? `${MAX_TABS} tabs`
    : layout.tabs.some(({ tree }) => leavesOf(tree).length > MAX_PANES) &&
      `${MAX_PANES} panes in a tab`;
  if (!limit) return layout;
  throw new MuxError(`the wall is full: the limit is ${limit}`, { code: "WallFull" });
}

/** `wanted`, or the like with a number after it, so that no tab has that name. */
export function freeTabName(layout: Layout, wanted: string): string {
  const stem = wanted.replace(/[^\w.-]+/g, "-").replace(/^[.-]+|-+$/g, "").slice(0, 56) || "tab";
  let name = stem;
  for (let number = 2; tabNamed(layout, name); number++) name = `${stem}-${number}`;
  return name;
}
