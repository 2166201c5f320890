/** The commands that bring sessions onto the wall, and take them off it or end them. */

import { checkSessionName } from "../../state/host.ts";
import { fits } from "../../state/layout/geometry.ts";
import { MAIN_TAB } from "../../state/layout/layout.ts";
import { addPane, type Direction } from "../../state/layout/tree.ts";
import { messageOf, MuxError } from "../../system/errors.ts";
import { createLike } from "../model/creation.ts";
import { BackendPane } from "../panes/backend_pane.ts";
import type { Pane } from "../panes/pane.ts";
import { placeAt, placeUsably } from "../model/placement.ts";
import { Menu } from "../dialogs/menu.ts";
import { restorePanes } from "../model/restore.ts";
import type { Viewer } from "../viewer/viewer.ts";
import {
  answerWith,
  type Command,
  command,
  launchWords,
  PANE_ARGUMENT,
  panesNamed,
  parseTarget,
  tabOf,
} from "./command.ts";

/** A new session like that of `model`, in half of its room. */
export function splitPane(
  viewer: Viewer,
  model: Pane | undefined,
  direction: Direction,
  creation: Parameters<typeof createLike>[3] = {},
): Promise<Pane> {
  const { wall, arrangement: { area }, options: { isScript, isNarrow } } = viewer;
  const spot = { tab: model?.tabName ?? MAIN_TAB, anchor: model?.key ?? "", direction };
  const trial = addPane(
    wall.tabNamed(spot.tab)?.tree,
    { host: "", session: "" },
    spot.anchor,
    direction,
  );
  if (!isScript && !isNarrow && !fits(trial, area)) throw new MuxError("no room for another pane");
  return createLike(wall, model, {
    place: (leaf) =>
      isScript ? placeUsably(wall.store.layout, leaf, spot, area) : placeAt(leaf, spot),
    added: (pane) => viewer.focusOn(pane, false),
  }, creation);
}

function splitting(help: string, keys: string[], direction: Direction): Command {
  return command({
    help,
    keys,
    scope: "layout",
    run: async (viewer) => answerWith(await splitPane(viewer, viewer.focus.pane, direction)),
  });
}

function focusedPane({ focused }: Viewer): Pane {
  if (focused) return focused;
  throw new MuxError("the wall is empty");
}

export const SESSION_COMMANDS = {
  split_beside: splitting("new session beside", ["|", "%"], "beside"),
  split_below: splitting("new session below", ["-", '"'], "stacked"),
  split: command({
    help: "new session next to a pane",
    args: {
      pane: PANE_ARGUMENT,
      below: { kind: "flag", help: "below it, rather than beside" },
      name: { kind: "name", help: "the session's name", named: true },
      cwd: { kind: "folder", help: "where it starts", named: true },
      command: { kind: "command", help: "what it runs, in place of a shell" },
    },
    scope: "layout",
    async run(viewer, { pane, below, name, cwd, command }) {
      const model = pane === undefined ? viewer.focus.pane : panesNamed(viewer, pane)[0];
      const creation = { name, cwd, command: launchWords(command) };
      return answerWith(await splitPane(viewer, model, below ? "stacked" : "beside", creation));
    },
  }),
  add: command({
    help: "put a session on the wall",
    args: {
      session: { kind: "session", help: "the session, as HOST#SESSION", required: true },
      tab: { kind: "tab", help: "the tab, which is made if it is missing", named: true },
    },
    scope: "layout",
    async run(viewer, { session: text, tab = viewer.tab?.name ?? MAIN_TAB }) {
      const { wall } = viewer,
        { host, session } = parseTarget(wall.names, text),
        link = wall.links.to(host);
      checkSessionName(session);
      await link.reach({ prompt: true });
      if (!link.sessionNamed(session)) await link.refresh();
      if (!link.sessionNamed(session)) {
        throw new MuxError(`no session named ${text}`, { hint: "`mux ls` lists the sessions" });
      }
      const leaf = { host: host.line, session }, target = wall.tabNamed(tab);
      const spot = { tab, anchor: target?.panes.at(-1)?.key ?? "" };
      const pane = wall.add(
        leaf,
        placeUsably(wall.store.layout, leaf, spot, viewer.arrangement.area),
      );
      viewer.focusOn(pane);
      return answerWith(pane);
    },
  }),
  rename: command({
    help: "rename the session",
    args: { name: { kind: "name", help: "rename the session to", required: true } },
    keys: [",", "$"],
    run: (viewer, { name }) => focusedPane(viewer).rename(name),
  }),
  remove: command({
    help: "remove pane, keep session",
    args: { pane: PANE_ARGUMENT, tab: { kind: "tab", help: "only from this tab", named: true } },
    keys: ["x"],
    scope: "layout",
    run(viewer, args) {
      const tab = args.tab === undefined ? undefined : tabOf(viewer, args.tab);
      const named = args.pane === undefined ? [focusedPane(viewer)] : panesNamed(viewer, args.pane);
      const panes = named.filter((pane) => !tab || tab.panes.includes(pane));
      if (panes.length === 0) throw new MuxError(`tab ${tab!.name} has no such pane`);
      const fate = panes[0] instanceof BackendPane ? "runs on" : "is still on its daemon";
      viewer.notify(`pane removed - the session ${fate}`);
      for (const pane of panes) {
        const wasInFront = pane === viewer.focus.pane && viewer.tab!.panes.length > 1;
        pane.removed();
        viewer.wall.leave(pane);
        if (wasInFront) viewer.setZoom(false);
      }
    },
  }),
  end: command({
    help: "end the session",
    keys: ["X"],
    async run(viewer) {
      const pane = focusedPane(viewer);
      const end = (isSure: boolean): Promise<boolean> =>
        viewer.endConfirmation.press(
          pane.id,
          pane.name,
          (confirmed) => pane.end(confirmed || isSure),
        );
      if (!viewer.options.isNarrow) return void await end(false);
      // On a phone it is one slip of a thumb away.
      const items = [{ id: "keep", label: "keep it", notes: [], choose(): void {} }, {
        id: "end",
        label: "end it",
        notes: [pane.info?.command ?? ""],
        choose: () => end(true),
      }];
      viewer.popups.open(new Menu(viewer, { title: `End ${pane.label}?`, items: () => items }));
    },
  }),
  restore: command({
    help: "restore all gone panes",
    keys: ["R"],
    scope: "layout",
    async run(viewer) {
      const { "true": restored = [], "false": failed = [] } = Object.groupBy(
        await restorePanes(viewer.wall.panes),
        ({ error }) => `${error === undefined}`,
      );
      const summary = restored.length > 0
        ? `restored ${restored.length} pane(s)`
        : "no pane is gone";
      if (failed.length > 0) {
        const [{ pane, error }] = failed;
        throw new MuxError(
          `restored ${restored.length} of ${restored.length + failed.length} - ${pane.label}: ${
            messageOf(error)
          }`,
        );
      }
      viewer.notify(summary);
      return {
        json: restored.map(({ pane }) => answerWith(pane).json),
        lines: restored.map(({ pane }) => pane.label),
      };
    },
  }),
  detach: command({
    help: "detach; sessions run on",
    keys: ["d"],
    scope: "view",
    run: ({ frontEnd }) => frontEnd.leave(),
  }),
};
