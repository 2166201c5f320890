/** The commands that only tell how the wall is. */

import { ANY_SOURCE, approve, farSteps } from "../../state/approvals.ts";
import { splitLines } from "../../state/files.ts";
import { parseHost } from "../../state/host.ts";
import { LOCAL } from "../../state/host_names.ts";
import { formatProject } from "../../state/layout/format.ts";
import { flatten } from "../../state/layout/geometry.ts";
import { getTab, type Layout, type TabLayout } from "../../state/layout/layout.ts";
import { leafName, mapPanes, type PaneNode, removePanes } from "../../state/layout/tree.ts";
import { ownFolder } from "../../system/inheritance.ts";
import type { Link } from "../../wire/link.ts";
import { MAX_COMMAND_LENGTH, type SessionInfo } from "../../wire/protocol.ts";
import { unallowedIn } from "../model/homes.ts";
import type { Tab } from "../model/wall.ts";
import type { Pane } from "../panes/pane.ts";
import { SessionPane } from "../panes/session_pane.ts";
import { command } from "./command.ts";
import { mayReach, tabNamed, tabsInReach, type Target } from "./target.ts";

/** The sessions of `link`'s host as they are now; none if it does not answer. */
async function sessionsNow(link: Link): Promise<SessionInfo[]> {
  try {
    return (await (await link.open({ prompt: true })).list(true)).sessions;
  } catch {
    return [];
  }
}

/** A session's folder as others can use it: from the present folder if it is inside that, or else from `~`. */
function sharedFolder({ cwd, folder }: SessionInfo, isLocal: boolean): string | undefined {
  const here = isLocal ? ownFolder() : undefined;
  if (!cwd || !here || here === "/" || !`${cwd}/`.startsWith(`${here}/`)) return folder;
  return cwd.slice(here.length + 1).replace(/^~/, "./~") || ".";
}

/** `tabs`, with each pane's present name, folder and command. A pane that cannot be asked keeps its own. */
async function asProject({ script }: Target, tabs: readonly Tab[]): Promise<Layout> {
  const panes = tabs.flatMap(({ panes }) => panes);
  const links = new Set(panes.flatMap((pane) => pane instanceof SessionPane ? pane.link : []));
  const lists = new Map(
    await Promise.all(
      [...links].map(async (link) => [link.host.line, await sessionsNow(link)] as const),
    ),
  );
  const describe = (pane: PaneNode): PaneNode => {
    const info = lists.get(pane.host)?.find(({ name, uid }) =>
      pane.uid ? uid === pane.uid : name === pane.session
    );
    if (!info) return pane;
    const { name, uid, line = "", command = line } = info;
    const isLeftOut = uid === script?.caller?.uid || line === "" ||
      line.length >= MAX_COMMAND_LENGTH;
    return {
      ...pane,
      session: name,
      cwd: sharedFolder(info, parseHost(pane.host).kind === "sock"),
      run: isLeftOut
        ? undefined
        : [line, command].some((text) => pane.run?.includes(text))
        ? pane.run
        : line,
    };
  };
  const describeTab = (tab: Tab): TabLayout => {
    // A pane that is gone can have the name of one that runs, which a file without ids cannot say.
    const named = new Set<string>(),
      isFirst = (pane: PaneNode): boolean => named.size < named.add(leafName(pane)).size;
    return { ...tab, tree: removePanes(mapPanes(tab.tree, describe), (pane) => !isFirst(pane))! };
  };
  return { tabs: tabs.map(describeTab), comments: [] };
}

export const QUERY_COMMANDS = {
  list: command({
    help: "list the tabs and panes",
    scope: "query",
    run(target) {
      const { wall: { names, workspaces }, named, script, area, focus } = target;
      const tabs = tabsInReach(target).filter(({ workspace }) =>
        workspace === (named ?? workspace)
      );
      const known = (panes: Pane[]): Pane[] => panes.filter((pane) => mayReach(target, pane));
      const hostOf = ({ host }: Pane): string => script?.host ? LOCAL : names.proper(host.line);
      const describeTab = (tab: Tab): object => {
        const tiles = flatten(tab.tree, area),
          focused = tab.id === focus?.tabId ? focus.key : tab.focus;
        const describe = (pane: Pane): object => {
          const { x, y, cols, rows } = tiles.find(({ key }) => key === pane.key) ?? {};
          const rect = cols === undefined ? undefined : { x, y: y! - area.y, cols, rows };
          return {
            host: hostOf(pane),
            session: pane.name,
            id: `@${pane.key}`,
            focused: pane.key === focused,
            rect,
          };
        };
        return {
          name: tab.name,
          id: `@${tab.id}`,
          workspace: workspaces.labelOf(tab.workspace),
          focused: tab.id === focus?.tabId && mayReach(target, focus),
          panes: known(tab.panes).map(describe),
          floats: known(tab.floatPanes).map(describe),
        };
      };
      const isAlone = tabs.every(({ workspace }) => workspace === (named ?? workspaces.main));
      return {
        json: tabs.map(describeTab),
        lines: tabs.flatMap(({ name, panes, floatPanes, workspace }) => [
          isAlone ? name : `${name} (${workspaces.labelOf(workspace)})`,
          ...known([...panes, ...floatPanes]).map((pane) =>
            `  ${script?.host ? `${LOCAL}#${pane.name}` : pane.label}${
              pane.isFloat ? " (float)" : ""
            }`
          ),
        ]),
      };
    },
  }),
  save: command({
    help: "give tabs as a project file",
    args: {
      tabs: { kind: "tab", many: true, help: "the tabs; by default, all of the workspace's" },
    },
    scope: "query",
    async run(target, { tabs }) {
      const { wall } = target;
      const order = target.named ? [target.named] : [target.workspace, ...wall.workspaces.all];
      const chosen = tabs
        ? [...new Set(tabs.map((name) => tabNamed(target, name, order) ?? getTab<Tab>([], name)))]
        : wall.tabsOf(target.workspace);
      const project = await asProject(target, chosen), text = formatProject(project, wall.names);
      if (chosen.every((tab) => unallowedIn(tab.workspace, [tab]).length === 0)) {
        await approve(wall.store.folder, ANY_SOURCE, farSteps(project, wall.names));
      }
      return { json: { text }, lines: splitLines(text) };
    },
  }),
};
