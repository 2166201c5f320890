/** What a project file does to the wall's layout. */

import { readBytes } from "../../state/files.ts";
import { parseHost } from "../../state/host.ts";
import type { HostNames } from "../../state/host_names.ts";
import type { Rect } from "../../state/layout/geometry.ts";
import {
  type Edit,
  editTab,
  editTree,
  type Forward,
  inOrder,
  type Layout,
  type TabLayout,
  tabNamed,
} from "../../state/layout/layout.ts";
import { LayoutError, parseLayout } from "../../state/layout/text.ts";
import {
  contains,
  keyOf,
  leavesOf,
  mapPanes,
  type PaneNode,
  removePanes,
} from "../../state/layout/tree.ts";
import { BAD_INPUT, MuxError } from "../../system/errors.ts";
import { absolute, folderOf } from "../../system/paths.ts";
import { overflowOf, placeUsably } from "./placement.ts";

/** A project file that has been read. */
export interface Project {
  /** Its real path. */
  path: string;
  layout: Layout;
}

/** Reads and checks the project file at `path`. A folder on this machine is made absolute. */
export function readProject(path: string, names: HostNames): Project {
  const full = absolute(path), bytes = readBytes(full);
  if (!bytes) {
    throw new MuxError(`no such file: ${full}`, {
      status: BAD_INPUT,
      hint: "`mux w save > mux.layout` writes one",
    });
  }
  let layout: Layout | undefined;
  try {
    layout = parseLayout(new TextDecoder().decode(bytes), (name) => names.parse(name).line);
  } catch (error) {
    if (!(error instanceof LayoutError)) throw error;
    const { number, message, line } = error;
    throw new MuxError(`${path}:${number}: ${message}`, {
      status: BAD_INPUT,
      hint: `line ${number} is: ${line}`,
    });
  }
  if (!layout?.tabs.length) throw new MuxError(`${path} has no pane`, { status: BAD_INPUT });
  const locate = (pane: PaneNode): PaneNode =>
    pane.cwd === undefined || parseHost(pane.host).kind !== "sock" || /^[/~]/.test(pane.cwd)
      ? pane
      : { ...pane, cwd: absolute(`${folderOf(full)}/${pane.cwd}`) };
  const tabs = layout.tabs.map((tab) => ({ ...tab, tree: mapPanes(tab.tree, locate)! }));
  return { path: Deno.realPathSync(full), layout: { tabs, comments: [] } };
}

function isInTab(layout: Layout, name: string, key: string): boolean {
  return overflowOf(layout, name).some((tab) => contains(tabNamed(layout, tab)?.tree, key));
}

/** The panes of `tab` that the wall's tab of that name lacks. */
export function missingPanes(layout: Layout, tab: TabLayout): PaneNode[] {
  return leavesOf(tab.tree).filter((leaf) => !isInTab(layout, tab.name, keyOf(leaf)));
}

function addTab(wanted: TabLayout, area: Rect): Edit {
  return (layout) => {
    const { name, tree } = wanted,
      old = tabNamed(layout, name),
      missing = missingPanes(layout, wanted);
    if (!old && missing.length === leavesOf(tree).length) {
      return { ...layout, tabs: [...layout.tabs, wanted] };
    }
    const recipes = new Map(
      leavesOf(tree).map(({ cwd, run, ...leaf }) => [keyOf(leaf), { cwd, run }]),
    );
    // A tab that holds only the project's panes gets the project's arrangement back along with them.
    const kept = leavesOf(old?.tree), isWhole = kept.length + missing.length === recipes.size;
    const isOwn = missing.length > 0 && isWhole && kept.every((leaf) => recipes.has(keyOf(leaf)));
    const adding = missing.map((leaf): Edit => (layout) =>
      placeUsably(layout, leaf, { tab: name, anchor: "" }, area).edit(layout)
    );
    const isNew = (forward: Forward, forwards: readonly Forward[]): boolean =>
      !forwards.some(({ localPort }) => localPort === forward.localPort);
    return inOrder(
      ...isOwn ? [editTree(name, () => tree)] : adding,
      editTree(
        name,
        (tree) => mapPanes(tree, (pane) => ({ ...pane, ...recipes.get(keyOf(pane)) })),
      ),
      editTab(
        name,
        ({ forwards }) => ({
          forwards: [...forwards, ...wanted.forwards.filter((one) => isNew(one, forwards))],
        }),
      ),
    )(layout);
  };
}

/** Adds what the wall lacks of `project`, and removes nothing. */
export function addProject({ layout: { tabs } }: Project, area: Rect): Edit {
  return inOrder(...tabs.map((tab) => addTab(tab, area)));
}

/** Takes the project's panes and forwards out of its tabs. */
export function removeProject({ layout: { tabs } }: Project): Edit {
  return inOrder(...tabs.map(({ name, tree, forwards }): Edit => (layout) =>
    inOrder(
      editTab(name, (tab) => ({
        forwards: tab.forwards.filter((one) =>
          !forwards.some(({ host, port }) => host === one.host && port === one.port)
        ),
      })),
      ...overflowOf(layout, name).map((tab) =>
        editTree(tab, (old) => removePanes(old, (leaf) => contains(tree, keyOf(leaf))))
      ),
    )(layout)
  ));
}
