/** The commands that make, show, name and order tabs. */

import { type Host, isSameHost, sessionNameFrom } from "../../state/host.ts";
import { MAIN_TAB } from "../../state/layout/layout.ts";
import { newTab } from "../../state/layout/placement.ts";
import { MuxError } from "../../system/errors.ts";
import { absolute, nameOf } from "../../system/paths.ts";
import { describeChord } from "../config/keymap.ts";
import { createLike, type Wanted } from "../model/creation.ts";
import type { Pane } from "../panes/pane.ts";
import { answerWith, arrivalAt, type Command, command, TAB_ARGUMENT, tell } from "./command.ts";
import { LAUNCHING, launchOf } from "./exact.ts";
import { digitKeys } from "./focus.ts";
import { hostNamed, tabsInReach, type Target } from "./target.ts";

const SAME_NAME = { kind: "flag", help: "even if another tab has that name" } as const;

/** A name for a tab that grows out of `pane`: that of its folder, or else of its host. */
export function tabNameFor(pane: Pane | undefined): string {
  const folder = nameOf(pane?.info?.folder ?? "");
  return /^[\p{L}\p{N}_]/u.test(folder) ? folder : pane?.label.split("#")[0] ?? MAIN_TAB;
}

/** The name that the floating shell of the tab `name` is given. */
export function floatingShellName(name: string): string {
  return `float-${sessionNameFrom(name).slice(0, 50)}`;
}

function checkFree(target: Target, name: string): void {
  if (tabsInReach(target).some((tab) => tab.workspace === target.workspace && tab.name === name)) {
    throw new MuxError(`a tab named ${name} already exists`);
  }
}

/** A new session like the target's model, or on `host`, in a tab of its own that is named after `name`. */
export function createInNewTab(
  target: Target,
  name: string,
  wanted: Wanted,
  host?: Host,
): Promise<Pane> {
  const { wall, model } = target, isLike = !host || (model && isSameHost(model.host, host));
  return createLike(
    wall,
    isLike ? model : undefined,
    arrivalAt(target, () => ({ tab: newTab(name, target.workspace.key) })),
    wanted,
    host,
  );
}

/** The repository is that of `wanted.cwd`, or else of where the caller or the model is. */
async function createInWorktree(
  target: Target,
  branch: string,
  tab: string,
  wanted: Wanted,
  given?: Host,
): Promise<Pane> {
  const { wall, model, script } = target,
    host = given ?? model?.host ?? hostNamed(target),
    isHere = host.kind === "sock";
  const near = model && isSameHost(model.host, host) ? model.info?.cwd : undefined;
  const folder = isHere && (wanted.cwd !== undefined || script)
    ? absolute(wanted.cwd ?? ".")
    : wanted.cwd ?? near ?? "~";
  const connection = await wall.hosts.to(host).reach({ start: true, prompt: true });
  const { path } = await connection.request("worktree", { folder, branch });
  const naming: Wanted = wanted.name === undefined
    ? { name: sessionNameFrom(branch), ifTaken: "rename" }
    : {};
  return await createInNewTab(target, tab, { ...wanted, ...naming, cwd: path }, host);
}

function stepping(help: string, keys: string[], step: number): Command {
  return command({
    help,
    keys,
    repeats: "tabs",
    scope: "view",
    run({ viewer, viewer: { tabs } }) {
      if (!viewer.tab) throw new MuxError("the wall is empty");
      viewer.showTab(tabs.at((tabs.indexOf(viewer.tab) + step) % tabs.length)!);
    },
  });
}

function shifting(help: string, step: number): Command {
  return command({
    help,
    on: "tab",
    scope: "layout",
    arranges: true,
    run: ({ wall, tab }) =>
      wall.edit([{
        do: "moveTab",
        tab: tab.id,
        index: wall.tabsOf(tab.workspace).indexOf(tab) + step,
      }]),
  });
}

export const TAB_COMMANDS = {
  new_tab: command({
    help: "new tab",
    args: {
      tab: { kind: "tab name", help: "its name" },
      host: { kind: "host", help: "the host of its session", named: true },
      name: { kind: "name", help: "that session's name", named: true },
      force: SAME_NAME,
      worktree: {
        kind: "text",
        help: "in a git worktree of this branch, beside the repository",
        named: true,
      },
      ...LAUNCHING,
    },
    keys: ["c"],
    on: "place",
    scope: "layout",
    async run(target, { tab, host: line, name, force, worktree, ...launch }) {
      const { wall, model } = target,
        host = line === undefined ? undefined : hostNamed(target, line);
      if (tab !== undefined && !force) checkFree(target, tab);
      const usual = host || (target.tab && !model)
        ? wall.names.label(host?.line ?? wall.names.local)
        : tabNameFor(model);
      const wanted = { name, ...launchOf(launch) };
      const pane = worktree === undefined
        ? await createInNewTab(target, tab ?? name ?? usual, wanted, host)
        : await createInWorktree(target, worktree, tab ?? worktree, wanted, host);
      if (force && tab !== undefined && wall.tabWithId(pane.tabId)?.name !== tab) {
        wall.edit([{ do: "renameTab", tab: pane.tabId, name: tab }], { isSilent: true });
      }
      return answerWith(wall, pane);
    },
  }),
  next_tab: stepping("next tab", [">", "Tab"], 1),
  previous_tab: stepping("previous tab", ["<"], -1),
  last_tab: command({
    help: "last tab",
    keys: ["'"],
    scope: "view",
    run({ viewer, wall }) {
      const others = viewer.tabs.filter((tab) => tab !== viewer.tab);
      const pane = viewer.focus.recent.findLast(({ tabId }) =>
        others.some(({ id }) => id === tabId)
      );
      if (pane) viewer.showTab(wall.tabWithId(pane.tabId)!);
    },
  }),
  tab_number: command({
    help: "show that tab",
    args: { number: { kind: "number", help: "the tab's number", required: true } },
    keys: digitKeys("M-"),
    scope: "view",
    run({ viewer, viewer: { tabs }, wall: { settings } }, { number }) {
      const tab = tabs[number - settings.keymap.firstTab];
      if (!tab) throw new MuxError(`there is no tab ${number}`);
      viewer.showTab(tab);
    },
  }),
  tab: command({
    help: "show a tab by name",
    args: { tab: { ...TAB_ARGUMENT, required: true } },
    on: "tab",
    scope: "view",
    run: ({ viewer, tab }) => viewer.showTab(tab),
  }),
  rename_tab: command({
    help: "rename the tab",
    args: {
      name: { kind: "tab name", help: "the tab's new name", required: true },
      force: SAME_NAME,
    },
    keys: ["."],
    on: "tab",
    scope: "layout",
    async run(target, { name, force }) {
      const { wall, tab } = target;
      if (name === tab.name) return;
      if (!force) checkFree(target, name);
      const shell = tab.floatPanes.find((pane) => pane.name === floatingShellName(tab.name));
      wall.edit([{ do: "renameTab", tab: tab.id, name }]);
      // Only so that lists say whose it is, so a name that is taken does no harm.
      await shell?.rename(floatingShellName(name)).catch(() => {});
    },
  }),
  remove_tab: command({
    help: "remove tab, keep sessions",
    keys: ["&"],
    on: "tab",
    scope: "layout",
    run(target) {
      const { wall, tab } = target, undo = describeChord(wall.settings.keymap, "undo");
      wall.edit([{ do: "removeTab", tab: tab.id }]);
      tell(target, `tab ${tab.name} removed - its sessions run on, and ${undo} brings it back`);
    },
  }),
  move_tab: command({
    help: "give a tab another number",
    args: { number: { kind: "number", help: "the tab's new number", required: true } },
    on: "tab",
    scope: "layout",
    arranges: true,
    run: ({ wall, tab }, { number }) =>
      wall.edit([{ do: "moveTab", tab: tab.id, index: number - wall.settings.keymap.firstTab }]),
  }),
  move_tab_left: shifting("move the tab left", -1),
  move_tab_right: shifting("move the tab right", 1),
};
