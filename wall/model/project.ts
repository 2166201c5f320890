/** What a project file does to the wall's layout. */

import { readBytes } from "../../state/files.ts";
import { parseHost } from "../../state/host.ts";
import type { HostNames } from "../../state/host_names.ts";
import { applyEdits, type Edit } from "../../state/layout/edits.ts";
import type { Rect } from "../../state/layout/geometry.ts";
import type { Layout, TabLayout } from "../../state/layout/layout.ts";
import { overflowOf, placeUsably, tabOrNew } from "../../state/layout/placement.ts";
import { LayoutError, parseLayout } from "../../state/layout/text.ts";
import {
  contains,
  type Leaf,
  leafName,
  leavesOf,
  mapPanes,
  type PaneNode,
  sessionKey,
} from "../../state/layout/tree.ts";
import { BAD_INPUT, MuxError } from "../../system/errors.ts";
import { newId } from "../../system/ids.ts";
import { absolute, folderOf, isRooted } from "../../system/paths.ts";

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
    pane.cwd === undefined || parseHost(pane.host).kind !== "sock" || isRooted(pane.cwd)
      ? pane
      : { ...pane, cwd: absolute(`${folderOf(full)}/${pane.cwd}`) };
  // A file that was copied from a wall has that wall's ids.
  const tabs = layout.tabs.map((tab) => ({
    ...tab,
    floats: [],
    tree: mapPanes(tab.tree, (pane) => ({ ...locate(pane), uid: undefined }))!,
  }));
  return { path: Deno.realPathSync(full), layout: { tabs, comments: [] } };
}

/** The wall's tabs that stand for the project's tab `name`. */
export function tabsFor(layout: Layout, name: string): TabLayout[] {
  return [
    ...layout.tabs.filter((tab) => tab.name === name).slice(0, 1),
    ...overflowOf(layout, name),
  ];
}

/** The pane of `layout` that stands for `wanted` of the project's tab `name`. */
function paneFor(layout: Layout, name: string, wanted: Leaf): PaneNode | undefined {
  const isIt = (pane: Leaf): boolean =>
    pane.uid && wanted.uid
      ? sessionKey(pane) === sessionKey(wanted)
      : leafName(pane) === leafName(wanted);
  return tabsFor(layout, name).flatMap(({ tree }) => leavesOf(tree)).find(isIt);
}

/** The panes of `tab` that the wall's tab of that name lacks. */
export function missingPanes(layout: Layout, tab: TabLayout): PaneNode[] {
  return leavesOf(tab.tree).filter((leaf) => !paneFor(layout, tab.name, leaf));
}

function addTab(start: Layout, { name, tree, focus, forwards }: TabLayout, area: Rect): Edit[] {
  const old = start.tabs.find((tab) => tab.name === name),
    tab = tabOrNew(old, name),
    edits: Edit[] = [];
  const present = new Map(leavesOf(tree).map((leaf) => [leaf.key, paneFor(start, name, leaf)]));
  const kept = present.values().filter(Boolean).map((pane) => pane!.key).toArray();
  // A tab that holds only the project's panes gets the project's arrangement back along with them.
  const isOwn = leavesOf(old?.tree).length === kept.length &&
    kept.every((key) => contains(old?.tree, key));
  let focusKey = "";
  const shape = mapPanes(tree, (leaf) => {
    const known = present.get(leaf.key),
      { cwd, run } = leaf,
      pane = { ...leaf, key: known?.key ?? newId() };
    if (leaf.key === focus) focusKey = pane.key;
    if (known) edits.push({ do: "recipe", key: known.key, cwd, run });
    else {
      const spot = isOwn ? { tab } : placeUsably(applyEdits(start, edits), pane, { tab }, area);
      edits.push({ do: "add", pane, spot });
    }
    return pane;
  })!;
  if (isOwn && kept.length < present.size) edits.push({ do: "shape", tree: shape });
  if (!old) edits.push({ do: "focus", keys: [focusKey] });
  const fresh = forwards.filter((one) =>
    !old?.forwards.some(({ localPort }) => localPort === one.localPort)
  );
  return [...edits, ...fresh.map((forward): Edit => ({ do: "forward", tab: tab.id, forward }))];
}

/** The edits that add what `layout` lacks of `tabs`. They remove nothing. */
export function addProject(layout: Layout, tabs: readonly TabLayout[], area: Rect): Edit[] {
  return tabs.flatMap((tab) => {
    const edits = addTab(layout, tab, area);
    layout = applyEdits(layout, edits);
    return edits;
  });
}

/** The edits that take the panes and forwards of a project's `tabs` out of `layout`, but for the panes that `isSpared`. */
export function removeProject(
  layout: Layout,
  tabs: readonly TabLayout[],
  isSpared: (pane: PaneNode) => boolean,
): Edit[] {
  return tabs.flatMap((tab): Edit[] => [
    ...tabsFor(layout, tab.name).flatMap(({ id }) =>
      tab.forwards.map(({ host, port }): Edit => ({ do: "unforward", tab: id, host, port }))
    ),
    ...leavesOf(tab.tree).flatMap((leaf) => paneFor(layout, tab.name, leaf) ?? [])
      .filter((pane) => !isSpared(pane)).map(({ key }): Edit => ({ do: "remove", key })),
  ]);
}
