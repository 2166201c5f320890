/** The commands that only tell how the wall is. */

import { ANY_SOURCE, approve, farSteps } from "../../state/approvals.ts";
import { splitLines } from "../../state/files.ts";
import { parseHost } from "../../state/host.ts";
import { formatProject } from "../../state/layout/format.ts";
import { getTab, type Layout, type TabLayout } from "../../state/layout/layout.ts";
import { leafName, mapPanes, type PaneNode, removePanes } from "../../state/layout/tree.ts";
import { ownFolder } from "../../system/inheritance.ts";
import type { Link } from "../../wire/link.ts";
import { MAX_COMMAND_LENGTH, type SessionInfo } from "../../wire/protocol.ts";
import type { Tab } from "../model/wall.ts";
import type { Pane } from "../panes/pane.ts";
import { SessionPane } from "../panes/session_pane.ts";
import { command } from "./command.ts";
import type { Target } from "./target.ts";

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
    run({ wall: { tabs, names } }) {
      const describe = ({ host, name, key }: Pane): object => ({
        host: names.proper(host.line),
        session: name,
        id: `@${key}`,
      });
      return {
        json: tabs.map(({ id, name, panes, floatPanes }) => ({
          name,
          id: `@${id}`,
          panes: panes.map(describe),
          floats: floatPanes.map(describe),
        })),
        lines: tabs.flatMap(({ name, panes, floatPanes }) => [
          name,
          ...[...panes, ...floatPanes].map(({ label, isFloat }) =>
            `  ${label}${isFloat ? " (float)" : ""}`
          ),
        ]),
      };
    },
  }),
  save: command({
    help: "give tabs as a project file",
    args: { tabs: { kind: "tab", many: true, help: "the tabs; by default, all" } },
    scope: "query",
    async run(target, { tabs }) {
      const { wall } = target;
      const chosen = tabs ? [...new Set(tabs.map((name) => getTab(wall.tabs, name)))] : wall.tabs;
      const project = await asProject(target, chosen), text = formatProject(project, wall.names);
      await approve(wall.store.folder, ANY_SOURCE, farSteps(project, wall.names));
      return { json: { text }, lines: splitLines(text) };
    },
  }),
};
