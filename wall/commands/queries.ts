/** The commands that only tell how the wall is. */

import { splitLines } from "../../state/files.ts";
import { formatLayout } from "../../state/layout/format.ts";
import type { Layout } from "../../state/layout/layout.ts";
import { mapPanes, type PaneNode } from "../../state/layout/tree.ts";
import type { Link } from "../../wire/link.ts";
import { MAX_COMMAND_LENGTH, type SessionInfo } from "../../wire/protocol.ts";
import { SessionPane } from "../panes/session_pane.ts";
import type { Tab, Wall } from "../model/wall.ts";
import { command, tabOf } from "./command.ts";

/** The sessions of `link`'s host as they are now; none if it does not answer. */
async function sessionsNow(link: Link): Promise<SessionInfo[]> {
  try {
    return (await (await link.open({ prompt: true })).list(true)).sessions;
  } catch {
    return [];
  }
}

/** `tabs`, with each pane's present folder and command. A pane that cannot be asked keeps its own. */
async function asProject(wall: Wall, tabs: readonly Tab[]): Promise<Layout> {
  const links = new Set(
    tabs.flatMap(({ panes }) => panes).flatMap((pane) =>
      pane instanceof SessionPane ? pane.link : []
    ),
  );
  const lists = new Map(
    await Promise.all(
      [...links].map(async (link) => [link.host.line, await sessionsNow(link)] as const),
    ),
  );
  const describe = (pane: PaneNode): PaneNode => {
    const info = lists.get(pane.host)?.find(({ name }) => name === pane.session);
    if (!info) return pane;
    const { cwd, id } = info,
      command = info.line ?? info.command ?? "",
      { ownSession } = wall.options;
    const isAsking = ownSession?.id === id &&
      ownSession.instance === wall.links.get(pane.host)!.connection?.hello.instance;
    return {
      ...pane,
      cwd,
      run: isAsking || command.length >= MAX_COMMAND_LENGTH
        ? undefined
        : command && pane.run?.includes(command)
        ? pane.run
        : command,
    };
  };
  return {
    tabs: tabs.map((tab) => ({ ...tab, tree: mapPanes(tab.tree, describe)! })),
    comments: [],
  };
}

export const QUERY_COMMANDS = {
  list: command({
    help: "list the tabs and panes",
    scope: "query",
    run: ({ wall: { tabs, names } }) => ({
      json: tabs.map(({ name, panes }) => ({
        name,
        panes: panes.map(({ host, name }) => ({ host: names.proper(host.line), session: name })),
      })),
      lines: tabs.flatMap(({ name, panes }) => [name, ...panes.map(({ label }) => `  ${label}`)]),
    }),
  }),
  save: command({
    help: "give tabs as a project file",
    args: { tabs: { kind: "tabs", help: "the tabs; by default, all" } },
    scope: "query",
    async run(viewer, { tabs }) {
      const { wall } = viewer,
        chosen = tabs ? [...new Set(tabs)].map((name) => tabOf(viewer, name)) : wall.tabs;
      const text = formatLayout(await asProject(wall, chosen), wall.names, true);
      return { json: { text }, lines: splitLines(text) };
    },
  }),
};
