/** The commands that make, show, name and order tabs. */

import { editTree, MAIN_TAB, moveTab, renameTab } from "../../state/layout/layout.ts";
import { MuxError } from "../../system/errors.ts";
import { nameOf } from "../../system/paths.ts";
import type { Creation } from "../../wire/protocol.ts";
import { createLike } from "../model/creation.ts";
import { floatingShellName } from "../viewer/floats.ts";
import { describeChord } from "../config/keymap.ts";
import type { Pane } from "../panes/pane.ts";
import { placeInNewTab } from "../model/placement.ts";
import type { Viewer } from "../viewer/viewer.ts";
import { answerWith, type Command, command, launchWords, TAB_ARGUMENT, tabOf } from "./command.ts";
import { digitKeys } from "./focus.ts";

/** A name for a tab that grows out of `pane`: that of its folder, or else of its host. */
export function tabNameFor(pane: Pane | undefined): string {
  const folder = nameOf(pane?.info?.folder ?? "");
  return /^\w/.test(folder) ? folder : pane?.label.split("#")[0] ?? MAIN_TAB;
}

/** A new session like the focused pane's, in a tab of its own. */
export function createInNewTab(
  viewer: Viewer,
  name: string | undefined,
  creation: Partial<Creation>,
): Promise<Pane> {
  const { wall, focus: { pane } } = viewer;
  if (name !== undefined && wall.tabNamed(name)) {
    throw new MuxError(`a tab named ${name} already exists`);
  }
  return createLike(wall, pane, {
    place: (leaf) => placeInNewTab(wall.store.layout, leaf, name ?? tabNameFor(pane)),
    added: (pane) => viewer.focusOn(pane),
  }, creation);
}

function stepping(help: string, keys: string[], step: number): Command {
  return command({
    help,
    keys,
    repeats: "tabs",
    scope: "view",
    run(viewer) {
      const { tabs } = viewer.wall;
      viewer.showTab(tabs.at((tabs.indexOf(tabOf(viewer)) + step) % tabs.length)!);
    },
  });
}

function shifting(help: string, step: number): Command {
  return command({
    help,
    scope: "layout",
    run(viewer) {
      const { wall } = viewer, tab = tabOf(viewer);
      wall.edit(moveTab(tab.name, wall.tabs.indexOf(tab) + step));
    },
  });
}

export const TAB_COMMANDS = {
  new_tab: command({
    help: "new tab",
    args: {
      tab: { kind: "tab", help: "its name" },
      cwd: { kind: "folder", help: "where its session starts", named: true },
      command: { kind: "command", help: "what that runs, in place of a shell" },
    },
    keys: ["c"],
    scope: "layout",
    run: async (viewer, { tab, cwd, command }) =>
      answerWith(await createInNewTab(viewer, tab, { cwd, command: launchWords(command) })),
  }),
  next_tab: stepping("next tab", [">", "Tab"], 1),
  previous_tab: stepping("previous tab", ["<"], -1),
  last_tab: command({
    help: "last tab",
    keys: ["'"],
    scope: "view",
    run(viewer) {
      const pane = viewer.focus.recent.findLast(({ tabName }) => tabName !== viewer.tab?.name);
      if (pane) viewer.showTab(tabOf(viewer, pane.tabName));
    },
  }),
  tab_number: command({
    help: "show that tab",
    args: { number: { kind: "number", help: "the tab's number", required: true } },
    keys: digitKeys("M-"),
    scope: "view",
    run(viewer, { number }) {
      const { tabs, settings } = viewer.wall, tab = tabs[number - settings.keymap.firstTab];
      if (!tab) throw new MuxError(`there is no tab ${number}`);
      viewer.showTab(tab);
    },
  }),
  tab: command({
    help: "show a tab by name",
    args: { tab: { ...TAB_ARGUMENT, required: true } },
    scope: "view",
    run: (viewer, { tab }) => viewer.showTab(tabOf(viewer, tab)),
  }),
  rename_tab: command({
    help: "rename the tab",
    args: {
      name: { kind: "tab name", help: "the tab's new name", required: true },
      tab: { ...TAB_ARGUMENT, named: true },
    },
    keys: ["."],
    scope: "layout",
    run(viewer, { name, tab }) {
      const { wall } = viewer, old = tabOf(viewer, tab).name;
      if (name === old) return;
      if (wall.tabNamed(name)) throw new MuxError(`a tab named ${name} already exists`);
      wall.edit(renameTab(old, name));
      // The tab's floating shell is found by its name. If that is taken, it stays as it is.
      for (
        const { connection } of wall.links.all.filter((link) =>
          link.sessionNamed(floatingShellName(old))
        )
      ) {
        connection?.request("rename", { name: floatingShellName(old), to: floatingShellName(name) })
          .catch(() => {});
      }
    },
  }),
  remove_tab: command({
    help: "remove tab, keep sessions",
    args: { tab: TAB_ARGUMENT },
    keys: ["&"],
    scope: "layout",
    run(viewer, { tab }) {
      const { wall } = viewer, { name } = tabOf(viewer, tab);
      wall.edit(editTree(name, () => undefined));
      const undo = describeChord(wall.settings.keymap, "undo");
      viewer.notify(`tab ${name} removed - its sessions run on, and ${undo} brings it back`);
    },
  }),
  move_tab: command({
    help: "give a tab another number",
    args: {
      number: { kind: "number", help: "the tab's new number", required: true },
      tab: { ...TAB_ARGUMENT, named: true },
    },
    scope: "layout",
    run(viewer, { number, tab }) {
      const { wall } = viewer;
      wall.edit(moveTab(tabOf(viewer, tab).name, number - wall.settings.keymap.firstTab));
    },
  }),
  move_tab_left: shifting("move the tab left", -1),
  move_tab_right: shifting("move the tab right", 1),
};
