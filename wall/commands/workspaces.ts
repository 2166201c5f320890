/** The commands that show, name, move and remove workspaces. */

import { parseHost } from "../../state/host.ts";
import { LOCAL } from "../../state/host_names.ts";
import { checkWorkspaceName } from "../../state/layout/document.ts";
import type { Edit } from "../../state/layout/edits.ts";
import type { HomeCopy } from "../../state/layout/home_copy.ts";
import { leavesAndFloats, MAIN_TAB } from "../../state/layout/layout.ts";
import type { ChangeOptions, LayoutStore } from "../../state/layout/store.ts";
import { rememberDeparture, takeDeparture } from "../../state/layout/workspaces.ts";
import { waitAtMost } from "../../system/clock.ts";
import { withLock } from "../../state/files.ts";
import { MuxError } from "../../system/errors.ts";
import { describeChord } from "../config/keymap.ts";
import { Menu, type MenuItem } from "../dialogs/menu.ts";
import { HOME_PATIENCE_MS, unallowedIn } from "../model/homes.ts";
import { undoEnds } from "../model/restore.ts";
import type { Tab, Wall } from "../model/wall.ts";
import { type Command, command, tell } from "./command.ts";
import { createInNewTab } from "./tabs.ts";
import { type Origin, tabsInReach, type Target } from "./target.ts";

const WORKSPACE = { kind: "workspace", help: "the workspace", required: true } as const;

/** The workspace that `text` names. With `makes`, one that does not exist is begun. */
export async function workspaceNamed(
  origin: Origin,
  text: string,
  makes: boolean,
): Promise<LayoutStore> {
  const { wall, script, viewer } = origin, { workspaces } = wall;
  const found = script?.host
    ? tabsInReach(origin).find(({ workspace }) => [workspace.name, workspace.key].includes(text))
      ?.workspace ??
      (makes && !workspaces.find({ name: text })
        ? workspaces.open({ name: checkWorkspaceName(text) })
        : undefined)
    : viewer?.options.readOnly
    ? workspaces.find(workspaces.parse(text))
    : makes
    ? await wall.workspaceFor(workspaces.parse(text))
    : await wall.homes.find(workspaces.parse(text)) ??
      workspaces.all.find(({ key, name }) => key === text || name === text);
  if (found) return found;
  throw new MuxError(`no workspace named ${text}`, { hint: "`mux w workspaces` lists them" });
}

/** Moves `tabs`, ids and all. Moves take turns, since two at once would leave a tab in both places. */
function transfer(
  wall: Wall,
  tabs: readonly Tab[],
  to: LayoutStore,
  options?: ChangeOptions,
): Promise<void> {
  return withLock(`${to.folder}/moving`, async () => {
    // A store that is writing cannot read, and would not learn of the move before this one.
    await withLock(to.folder, () => wall.workspaces.refresh(), wall.clock);
    const now = tabs.flatMap(({ id }) => wall.tabWithId(id) ?? []);
    for (const together of Map.groupBy(now, ({ workspace }) => workspace).values()) {
      await moveTabs(wall, together, to, options);
    }
  }, wall.clock);
}

/** They are saved in `to` before they leave, so no crash loses one. */
async function moveTabs(
  wall: Wall,
  tabs: readonly Tab[],
  to: LayoutStore,
  options?: ChangeOptions,
): Promise<void> {
  const [{ workspace: from }] = tabs, ids = tabs.map(({ id }) => id);
  if (from === to) return;
  if (unallowedIn(from, tabs).length > 0) {
    throw new MuxError("nothing moved - it has commands or forwards that wait for `allow`");
  }
  const wholes = from.layout.tabs.filter(({ id }) => ids.includes(id));
  // Pane by pane, so that one which another machine has just added stays.
  const leaving = wholes.flatMap(leavesAndFloats).toReversed().map(({ key }): Edit => ({
    do: "remove",
    key,
  }));
  if (to.savingOff !== from.savingOff) {
    throw new MuxError(`nothing moved - ${to.savingOff ?? from.savingOff}`);
  }
  wall.editIn([[to, wholes.map((whole) => ({ do: "addTab", whole }))]], options);
  await to.saved();
  if (to.saveFailure) throw new MuxError(to.saveFailure);
  // Other machines are to find them there before they miss them here.
  await waitAtMost(HOME_PATIENCE_MS, wall.homes.push(), wall.clock);
  wall.editIn([[from, leaving]], options);
  await from.saved();
}

/** Goes back one step in the target's workspace, or takes back a removal or a move that has just been made. */
export async function undoStep({ wall, viewer, workspace, named }: Target): Promise<void> {
  const { from: key, movedTab } = takeDeparture(workspace.folder) ?? {};
  const from = wall.workspaces.withKey(key), moved = wall.tabWithId(movedTab);
  if (from && moved) return await transfer(wall, [moved], from);
  await (named ?? from ?? workspace).undo((layout) => undoEnds(wall, layout));
  if (from && !named) viewer?.showWorkspace(from);
}

function tabsToMove({ wall, workspace }: Target): Tab[] {
  const tabs = wall.tabsOf(workspace);
  if (tabs.length === 0) throw new MuxError("the wall is empty");
  return tabs;
}

/** Moves all of the target's workspace to one that does not exist yet. */
async function relocate(target: Target, name: string, home: string): Promise<void> {
  const { wall } = target, found = await wall.homes.find({ name, home });
  if (found === target.workspace) return;
  if (found) throw new MuxError(`a workspace named ${found.key} already exists`);
  await transfer(wall, tabsToMove(target), wall.workspaces.open({ name, home }), {
    isSilent: true,
  });
}

function stepping(help: string, step: number): Command {
  return command({
    help,
    scope: "view",
    run({ viewer, wall: { workspaces: { inUse } } }) {
      const next = inUse.at((inUse.indexOf(viewer.workspace) + step) % inUse.length);
      if (next) viewer.showWorkspace(next);
    },
  });
}

export const WORKSPACE_COMMANDS = {
  workspace: command({
    help: "go to a workspace",
    args: { name: WORKSPACE },
    keys: ["w"],
    scope: "view",
    run(target, { name }) {
      const { viewer, wall: { workspaces } } = target,
        known = workspaces.find(workspaces.parse(name));
      if (known) return void viewer.showWorkspace(known);
      return workspaceNamed(target, name, true).then(async (workspace) => {
        viewer.line.expectMove(viewer.wall.clock.now());
        if (!viewer.showWorkspace(workspace)) {
          await createInNewTab({ ...target, workspace }, MAIN_TAB, {});
        }
      });
    },
  }),
  last_workspace: command({
    help: "last workspace",
    keys: ["W"],
    scope: "view",
    run({ viewer, wall: { workspaces } }) {
      const others = workspaces.inUse.filter((one) => one !== viewer.workspace),
        { visited } = viewer.focus;
      const [last] = others.sort((a, b) => visited.indexOf(b.key) - visited.indexOf(a.key));
      if (!last) throw new MuxError("there is no other workspace");
      viewer.showWorkspace(last);
    },
  }),
  next_workspace: stepping("next workspace", 1),
  previous_workspace: stepping("previous workspace", -1),
  rename_workspace: command({
    help: "rename the workspace",
    args: { name: { kind: "text", help: "the workspace's new name", required: true } },
    scope: "layout",
    run: (target, { name }) =>
      relocate(target, checkWorkspaceName(name.trim()), target.workspace.file.home ?? LOCAL),
  }),
  remove_workspace: command({
    help: "remove workspace, keep sessions",
    scope: "layout",
    run(target) {
      const { wall, workspace } = target, undo = describeChord(wall.settings.keymap, "undo");
      wall.editIn([[
        workspace,
        tabsToMove(target).map(({ id }) => ({ do: "removeTab", tab: id })),
      ]]);
      rememberDeparture(workspace.folder, { from: workspace.key });
      tell(
        target,
        `workspace ${workspace.name} removed - its sessions run on, and ${undo} brings it back`,
      );
    },
  }),
  move_tab_to: command({
    help: "move the tab to a workspace",
    args: { name: WORKSPACE },
    on: "tab",
    scope: "layout",
    arranges: true,
    async run(target, { name }) {
      const to = await workspaceNamed(target, name, true),
        tab = target.wall.tabWithId(target.tab.id);
      if (!tab || tab.workspace === to) return;
      const from = tab.workspace.key;
      await transfer(target.wall, [tab], to);
      rememberDeparture(to.folder, { from, movedTab: tab.id });
    },
  }),
  home: command({
    help: "store the workspace on a host",
    args: { host: { kind: "host", help: "its new home", required: true } },
    scope: "layout",
    async run(target, { host }) {
      const { wall, workspace } = target, home = wall.workspaces.homeFor(host);
      if (home !== LOCAL) {
        await wall.hosts.to(parseHost(home)).reach({ prompt: true });
        await wall.store.recordHosts([home]);
        await wall.homes.ask([home], { prompt: true });
        if (!wall.homes.canStore(home)) {
          throw new MuxError(`${home} cannot be a home: it has this machine's files`);
        }
      }
      await relocate(target, workspace.name, home);
      tell(target, `${workspace.name} is now stored on ${home}`);
    },
  }),
  allow: command({
    help: "allow a home's commands and forwards",
    opensPopup: true,
    scope: "viewer",
    run({ viewer, workspace }) {
      const items = (): MenuItem[] =>
        unallowedIn(workspace).map((effect) => ({
          id: effect,
          label: effect,
          notes: [],
          choose: () =>
            (workspace.file as HomeCopy).allow([effect]).then(() => workspace.refresh()),
        }));
      viewer.popups.open(
        new Menu(viewer, {
          title: `Allow, from ${workspace.key}`,
          items,
          empty: "nothing waits for that",
        }),
      );
    },
  }),
  workspaces: command({
    help: "list the workspaces",
    scope: "query",
    async run({ wall }) {
      await wall.homes.ask();
      const own = wall.workspaces.inUse.map(({ name, file, layout }) => ({
        name,
        home: file.home ?? LOCAL,
        layout,
      }));
      const json = [...own, ...wall.homes.offered].map(({ name, home, layout }) => ({
        name,
        home,
        tabs: layout.tabs.map(({ name }) => name),
      }));
      return {
        json,
        lines: json.map(({ name, home, tabs }) => `${name} on ${home}: ${tabs.join(", ")}`),
      };
    },
  }),
};
