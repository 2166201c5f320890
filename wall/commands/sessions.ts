/** The commands that bring sessions onto the wall, and take them off it or end them. */

import { checkSessionName, type Host } from "../../state/host.ts";
import { type Spot, treeWith } from "../../state/layout/edits.ts";
import { fits } from "../../state/layout/geometry.ts";
import { MAIN_TAB } from "../../state/layout/layout.ts";
import { placeUsably, tabOrNew } from "../../state/layout/placement.ts";
import { type Direction, newPane, type PaneNode } from "../../state/layout/tree.ts";
import { codeOf, messageOf, MuxError } from "../../system/errors.ts";
import { loadCode } from "../../system/unpacked.ts";
import { Menu } from "../dialogs/menu.ts";
import { createLike, type Wanted } from "../model/creation.ts";
import { restorePanes } from "../model/restore.ts";
import { BackendPane } from "../panes/backend_pane.ts";
import type { Pane } from "../panes/pane.ts";
import { SessionPane } from "../panes/session_pane.ts";
import {
  answerWith,
  arrivalAt,
  type Command,
  command,
  destinationOf,
  PANE_ARGUMENT,
  tell,
} from "./command.ts";
import { LAUNCHING, launchOf, PLACING, spotFor } from "./exact.ts";
import { parseTarget, type Target, tiledPane } from "./target.ts";

/** A new session like the target's model, in half of the room of its pane. */
export function splitPane(
  target: Target,
  direction: Direction,
  wanted: Wanted = {},
  host?: Host,
): Promise<Pane> {
  const { wall, viewer, script, area, tab, pane, model } = target;
  const spot = {
    tab: tabOrNew(tab, MAIN_TAB, target.workspace.key),
    anchor: tab && pane && tiledPane({ ...target, tab, pane }).key,
    direction,
  };
  const trial = treeWith(tab?.tree, newPane({ host: "", session: "" }), spot);
  if (!script && !viewer?.options.isNarrow && !fits(trial, area)) {
    throw new MuxError("no room for another pane");
  }
  const place = (node: PaneNode): Spot =>
    script ? placeUsably(target.workspace.layout, node, spot, area) : spot;
  return createLike(wall, model, arrivalAt(target, place, false), wanted, host);
}

function splitting(help: string, keys: string[], direction: Direction): Command {
  return command({
    help,
    keys,
    on: "place",
    scope: "layout",
    run: async (target) => answerWith(target.wall, await splitPane(target, direction)),
  });
}

async function endForScript(pane: Pane, force: boolean): Promise<void> {
  const { accepted, others } = await pane.end(force);
  if (accepted) return;
  throw new MuxError(`${others} other client(s) hold ${pane.label}`, {
    hint: "add --force to end it anyway",
  });
}

export const SESSION_COMMANDS = {
  split_beside: splitting("new session beside", ["|", "%"], "beside"),
  split_below: splitting("new session below", ["-", '"'], "stacked"),
  split: command({
    help: "new session next to a pane",
    args: {
      pane: PANE_ARGUMENT,
      ...PLACING,
      name: { kind: "name", help: "the session's name", named: true },
      ...LAUNCHING,
    },
    on: "place",
    scope: "layout",
    async run(target, args) {
      const { wall, pane, tab, model } = target, wanted = { name: args.name, ...launchOf(args) };
      const spot = pane && tab && spotFor({ ...target, pane, tab }, args);
      if (!spot?.exact) {
        return answerWith(wall, await splitPane(target, args.below ? "stacked" : "beside", wanted));
      }
      return answerWith(
        wall,
        await createLike(wall, model, arrivalAt(target, () => spot, false), wanted),
      );
    },
  }),
  add: command({
    help: "put a session on the wall",
    args: {
      session: { kind: "session", help: "the session, as HOST#SESSION", required: true },
      tab: { kind: "destination", help: "the tab, which is made if it is missing", named: true },
      pane: { ...PANE_ARGUMENT, named: true },
    },
    on: "place",
    scope: "layout",
    async run(target, { session: text, tab: name }) {
      const { wall, area } = target, { host, session } = parseTarget(target, text);
      const tab = name === undefined
        ? tabOrNew(target.tab, MAIN_TAB, target.workspace.key)
        : destinationOf(target, name);
      checkSessionName(session);
      const link = wall.hosts.to(host);
      await link.reach({ prompt: true });
      await link.refresh();
      const { uid } = link.sessionNamed(session) ?? {};
      if (!uid) {
        throw new MuxError(`no session named ${text}`, { hint: "`mux ls` lists the sessions" });
      }
      const arrival = arrivalAt(
        target,
        (node) => placeUsably(target.workspace.layout, node, { tab }, area),
      );
      return answerWith(wall, arrival.add(newPane({ host: host.line, session, uid })));
    },
  }),
  rename: command({
    help: "rename the session",
    args: { name: { kind: "name", help: "rename the session to", required: true } },
    keys: [",", "$"],
    on: "pane",
    scope: "session",
    run: ({ pane }, { name }) => pane.rename(name),
  }),
  remove: command({
    help: "remove pane, keep session",
    args: { pane: PANE_ARGUMENT, tab: { kind: "tab", help: "only from this tab", named: true } },
    keys: ["x"],
    on: "pane",
    scope: "layout",
    run(target, args) {
      const { wall, viewer, pane } = target;
      const isEverywhere = args.pane !== undefined && !args.pane.startsWith("@") &&
        args.tab === undefined;
      const panes = isEverywhere
        ? wall.tabsOf(target.workspace).flatMap((
          { panes, floatPanes },
        ) => [...panes, ...floatPanes])
          .filter(({ sessionKey }) => sessionKey === pane.sessionKey)
        : [pane];
      tell(
        target,
        `pane removed - the session ${
          pane instanceof BackendPane ? "runs on" : "is still on its daemon"
        }`,
      );
      for (const one of panes) {
        const wasInFront = one === viewer?.focus.pane && viewer.tab!.panes.length > 1;
        one.removed(!target.script && one === viewer?.focused);
        wall.leave(one);
        if (wasInFront) viewer.setZoom(false);
      }
    },
  }),
  end: command({
    help: "end the session",
    args: {
      force: { kind: "flag", help: "even while other clients hold it" },
      remove: { kind: "flag", help: "take its pane away at once, even if nothing runs there" },
    },
    keys: ["X"],
    on: "pane",
    scope: "session",
    async run({ wall, viewer, script, pane }, { force = false, remove }) {
      if (remove) {
        const ending = endForScript(pane, force).catch((error) =>
          codeOf(error) === "no session" || Promise.reject(error)
        );
        return await ending.then(() => wall.leave(pane));
      }
      if (!viewer || script) return await endForScript(pane, force);
      const end = (isSure: boolean): Promise<boolean> =>
        viewer.endConfirmation.press(
          pane.sessionKey,
          pane.name,
          (confirmed) => pane.end(confirmed || isSure),
        );
      if (!viewer.options.isNarrow) return void await end(force);
      // On a phone it is one slip of a thumb away.
      const items = [
        { id: "keep", label: "keep it", notes: [], choose(): void {} },
        { id: "end", label: "end it", notes: [pane.info?.command ?? ""], choose: () => end(true) },
      ];
      viewer.popups.open(new Menu(viewer, { title: `End ${pane.label}?`, items: () => items }));
    },
  }),
  restore: command({
    help: "restore all gone panes",
    keys: ["R"],
    scope: "layout",
    async run(target) {
      const { wall } = target, outcomes = await restorePanes(wall.panes);
      const restored = outcomes.filter(({ error }) => error === undefined);
      const failed = outcomes.find(({ error }) => error !== undefined);
      if (failed) {
        const { pane, error } = failed;
        throw new MuxError(
          `restored ${restored.length} of ${outcomes.length} - ${pane.label}: ${messageOf(error)}`,
        );
      }
      tell(target, restored.length > 0 ? `restored ${restored.length} pane(s)` : "no pane is gone");
      return {
        json: restored.map(({ pane }) => answerWith(wall, pane).json),
        lines: restored.map(({ pane }) => pane.label),
      };
    },
  }),
  keep_output: command({
    help: "keep output after a reboot",
    scope: "session",
    async run(target) {
      const { changeSetting } = await loadCode(() => import("../../state/config_edit.ts"));
      await changeSetting("restore", "history");
      // Or else the notice of the reload could come last, and hide this command's.
      target.wall.lookAtFiles();
      const panes = target.wall.panesAndFloats.filter((pane) => pane instanceof SessionPane);
      // Other hosts do not read this config.
      const answers = await Promise.allSettled(
        panes.map(async ({ link, ref }) => (await link.open({})).request("keep", ref)),
      );
      const left = panes.filter((_, i) =>
        answers[i].status === "rejected" || !answers[i].value.isKept
      );
      const but = left.length > 0
        ? `, but not that of ${left.map(({ label }) => label).join(", ")}`
        : "";
      const said = `output is now saved on each session's host, unencrypted${but}`;
      tell(target, said);
      return { json: {}, lines: [said] };
    },
  }),
  detach: command({
    help: "detach; sessions run on",
    keys: ["d"],
    scope: "view",
    run: ({ viewer }) => viewer.frontEnd.leave(),
  }),
};
