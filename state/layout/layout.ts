/** What the user has arranged: tabs of panes. A layout is never changed in place. */

import { BAD_INPUT, MuxError } from "../../system/errors.ts";
import { hasControls, printable } from "../../term/screen/unicode.ts";
import { encodingFault } from "../files.ts";
import { leavesOf, mapPanes, MAX_PANES, type PaneNode, type TreeNode } from "./tree.ts";

export const MAX_TABS = 64;

/** Longer than any bar has room for. */
export const MAX_TAB_NAME = 200;

/** The tab that a format 1 file describes. */
export const MAIN_TAB = "main";

/** A host's loopback port, which answers on `localPort` here. */
export interface Forward {
  host: string;
  port: number;
  localPort: number;
}

export interface TabLayout {
  id: string;
  /** Only a label: two tabs can have the same. */
  name: string;
  tree: TreeNode;
  /** The panes that float over it, the newest last. */
  floats: readonly PaneNode[];
  /** The key of the pane that had the focus when it was saved. */
  focus: string;
  forwards: readonly Forward[];
  /** It is the one that was last used, on any machine. */
  isCurrent?: boolean;
}

/** A comment, and what it stands above: the header, a tab by its id, or a pane by its key. */
export interface LayoutComment {
  text: string;
  above: string;
}

export interface Layout {
  tabs: readonly TabLayout[];
  comments: readonly LayoutComment[];
}

export const EMPTY_LAYOUT: Layout = { tabs: [], comments: [] };

/** `name` without the spaces around it, if it can name a tab. */
export function checkTabName(name: string): string {
  const trimmed = name.trim();
  const isPrintable = !hasControls(trimmed) && !encodingFault(trimmed) && trimmed.isWellFormed();
  if (trimmed !== "" && trimmed.length <= MAX_TAB_NAME && isPrintable) return trimmed;
  throw new MuxError(`bad tab name ${JSON.stringify(name.slice(0, 80))}`, {
    status: BAD_INPUT,
    hint: `a tab's name is one line of printable text, of up to ${MAX_TAB_NAME} characters`,
  });
}

/** The one of `tabs` that `text` names, by its name or as `@ID`. Throws if it fits several. */
export function findTab<T extends TabLayout>(tabs: readonly T[], text: string): T | undefined {
  const byId = tabs.find(({ id }) => `@${id}` === text);
  const named = byId ? [byId] : tabs.filter(({ name }) => name === text.trim());
  if (named.length <= 1) return named[0];
  const listed = named.map(({ id, tree }) => `@${id} (${leavesOf(tree)[0].session})`).join(", ");
  throw new MuxError(`${named.length} tabs are named ${text}: ${listed}`, {
    hint: "name one of them by its @ID",
  });
}

/** As {@link findTab}, but it throws if there is none too. */
export function getTab<T extends TabLayout>(tabs: readonly T[], text: string): T {
  const tab = findTab(tabs, text);
  if (tab) return tab;
  throw new MuxError(`no tab named ${text}`, { hint: "`mux w list` lists the tabs" });
}

export function tabWithId({ tabs }: Layout, id: string): TabLayout | undefined {
  return tabs.find((tab) => tab.id === id);
}

/** The tiled panes of every tab, in order. */
export function allLeaves({ tabs }: Layout): PaneNode[] {
  return tabs.flatMap(({ tree }) => leavesOf(tree));
}

/** The panes of `tab`, and then its floats. */
export function leavesAndFloats({ tree, floats }: TabLayout): PaneNode[] {
  return [...leavesOf(tree), ...floats];
}

/** The lines of the hosts that it names. */
export function hostsIn({ tabs }: Layout): string[] {
  const users = tabs.flatMap((tab) => [...leavesAndFloats(tab), ...tab.forwards]);
  return [...new Set(users.map(({ host }) => host))];
}

/** `layout` with each of its hosts as `spell` has it. */
export function mapHosts(layout: Layout, spell: (line: string) => string): Layout {
  const respelled = <T extends { host: string }>(one: T): T => ({ ...one, host: spell(one.host) });
  const tabs = layout.tabs.map((tab) => ({
    ...tab,
    tree: mapPanes(tab.tree, respelled)!,
    floats: tab.floats.map(respelled),
    forwards: tab.forwards.map(respelled),
  }));
  return { ...layout, tabs };
}

/** `layout`, if the loader would take that many panes and tabs. */
export function checkLimits(layout: Layout): Layout {
  const limit = layout.tabs.length > MAX_TABS
    ? `${MAX_TABS} tabs`
    : layout.tabs.some(({ tree, floats }) =>
      Math.max(leavesOf(tree).length, floats.length) > MAX_PANES
    ) &&
      `${MAX_PANES} panes in a tab`;
  if (!limit) return layout;
  throw new MuxError(`the wall is full: the limit is ${limit}`, { code: "WallFull" });
}

/** `wanted`, or the like with a number after it, so that no tab has that name. */
export function freeTabName(layout: Layout, wanted: string): string {
  const stem = printable(wanted.slice(0, MAX_TAB_NAME - 4).toWellFormed())
    .replaceAll("\ufffd", "").trim() || "tab";
  let name = stem;
  for (let number = 2; layout.tabs.some((tab) => tab.name === name); number++) {
    name = `${stem}-${number}`;
  }
  return name;
}
