/** The commands that change where panes are, and how large. */

import {
  arranged,
  type ArrangementName,
  ARRANGEMENTS,
  nextArrangement,
} from "../../state/layout/arrangements.ts";
import { neighbours, resizePane } from "../../state/layout/geometry.ts";
import { editTree, freeTabName, inOrder } from "../../state/layout/layout.ts";
import { type Direction, evenOut, removePane, swapPanes } from "../../state/layout/tree.ts";
import { MuxError } from "../../system/errors.ts";
import type { Pane } from "../panes/pane.ts";
import { placeAt, placeInTab } from "../model/placement.ts";
import { restorePanes } from "../model/restore.ts";
import type { Viewer } from "../viewer/viewer.ts";
import type { Tab } from "../model/wall.ts";
import {
  type Answer,
  answerWith,
  type Command,
  command,
  PANE_ARGUMENT,
  panesNamed,
  TAB_ARGUMENT,
  tabOf,
} from "./command.ts";
import { paneAlong } from "./focus.ts";
import { tabNameFor } from "./tabs.ts";

/** Cells for one press; a cell is about twice as tall as it is wide. */
const RESIZE_STEP: Record<Direction, number> = { beside: 2, stacked: 1 };

function resize(viewer: Viewer, direction: Direction, cells: number): void {
  const [{ key, tabName }] = panesNamed(viewer, undefined), { area } = viewer.arrangement;
  viewer.wall.edit(editTree(tabName, (tree) => resizePane(tree, area, { key, direction, cells })), {
    isPartial: true,
  });
  viewer.setZoom(false);
}

function resizing(help: string, key: string, direction: Direction, sign: number): Command {
  return command({
    help,
    args: { cells: { kind: "number", help: "by how many cells" } },
    keys: [key],
    repeats: "resize",
    run: (viewer, { cells = RESIZE_STEP[direction] }) => resize(viewer, direction, sign * cells),
  });
}

function swap(viewer: Viewer, step: number): void {
  const [{ key, tabName }] = panesNamed(viewer, undefined), other = paneAlong(viewer, step)!.key;
  viewer.wall.edit(editTree(tabName, (tree) => swapPanes(tree, key, other)));
}

function tile(viewer: Viewer, tab: Tab, name: ArrangementName): void {
  viewer.wall.edit(editTree(tab.name, (tree) => arranged(tree, name)));
  if (tab === viewer.tab) viewer.setZoom(false);
}

/** Moves `pane` to the tab `to`, which is made if need be. The pane stays the same one. */
function move(viewer: Viewer, pane: Pane, to: string): Answer {
  const { wall, arrangement: { area } } = viewer, { leaf, key, tabName } = pane;
  if (to === tabName) return answerWith(pane);
  const target = wall.tabNamed(to),
    spot = { tab: to, anchor: target ? viewer.focusIn(target).key : "" };
  const placed = placeInTab(wall.store.layout, leaf, spot, area)?.edit ??
    inOrder(placeAt(leaf, spot).edit, editTree(to, (tree) => arranged(tree, "grid")));
  const hadFocus = viewer.focus.pane === pane;
  wall.edit(inOrder(placed, editTree(tabName, (tree) => removePane(tree, key))));
  const moved = wall.tabNamed(to)!.panes.find((other) => other.key === key)!;
  if (hadFocus) viewer.focusOn(moved, false);
  return answerWith(moved);
}

export const ARRANGING_COMMANDS = {
  wider: resizing("wider", "L", "beside", 1),
  narrower: resizing("narrower", "H", "beside", -1),
  taller: resizing("taller", "J", "stacked", 1),
  shorter: resizing("shorter", "K", "stacked", -1),
  move_border: command({
    help: "move the pane's border",
    args: {
      side: {
        kind: "choice",
        choices: ["left", "right", "up", "down"],
        help: "which way",
        required: true,
      },
      cells: { kind: "number", help: "by how many cells" },
    },
    repeats: "resize",
    run(viewer, { side, cells = 1 }) {
      const { tiled } = viewer.arrangement,
        tile = tiled.find(({ key }) => key === viewer.focus.pane?.key);
      const [direction, far] = /left|right/.test(side)
        ? ["beside", "right"] as const
        : ["stacked", "down"] as const;
      // The last pane has only its near border to move.
      const hasFarBorder = tile !== undefined && neighbours(tiled, tile, far).length > 0;
      resize(viewer, direction, (side === far) === hasFarBorder ? cells : -cells);
    },
  }),
  swap_previous: command({
    help: "swap with previous pane",
    keys: ["{"],
    run: (viewer) => swap(viewer, -1),
  }),
  swap_next: command({
    help: "swap with next pane",
    keys: ["}"],
    run: (viewer) => swap(viewer, 1),
  }),
  even: command({
    help: "even out the sizes",
    args: { tab: { ...TAB_ARGUMENT, named: true } },
    keys: ["="],
    scope: "layout",
    run: (viewer, { tab }) => viewer.wall.edit(editTree(tabOf(viewer, tab).name, evenOut)),
  }),
  next_arrangement: command({
    help: "next arrangement",
    keys: ["Space"],
    scope: "layout",
    run: (viewer) => tile(viewer, tabOf(viewer), nextArrangement(tabOf(viewer).tree)),
  }),
  tile: command({
    help: "arrange a tab's panes",
    args: {
      arrangement: {
        kind: "choice",
        choices: ARRANGEMENTS,
        help: "the arrangement",
        required: true,
      },
      tab: { ...TAB_ARGUMENT, named: true },
    },
    scope: "layout",
    run: (viewer, { arrangement, tab }) => tile(viewer, tabOf(viewer, tab), arrangement),
  }),
  move: command({
    help: "move pane to a tab",
    args: {
      pane: PANE_ARGUMENT,
      tab: { kind: "tab", help: "the tab to move it to", named: true, required: true },
    },
    keys: ["m"],
    scope: "layout",
    run(viewer, { pane, tab }) {
      const panes = panesNamed(viewer, pane);
      return move(viewer, panes.find(({ tabName }) => tabName !== tab) ?? panes[0], tab);
    },
  }),
  break_pane: command({
    help: "move pane to a new tab",
    args: { pane: PANE_ARGUMENT },
    keys: ["!"],
    scope: "layout",
    run(viewer, args) {
      const [pane] = panesNamed(viewer, args.pane), { wall } = viewer;
      if (wall.tabNamed(pane.tabName)!.panes.length === 1) {
        throw new MuxError("the pane has a tab to itself already");
      }
      return move(
        viewer,
        pane,
        freeTabName(wall.store.layout, /^\d+$/.test(pane.name) ? tabNameFor(pane) : pane.name),
      );
    },
  }),
  undo: command({
    help: "undo a layout change",
    keys: ["u"],
    scope: "layout",
    async run(viewer) {
      const { wall } = viewer, before = new Set(wall.panes);
      await wall.store.undo();
      await wall.refresh();
      viewer.notify("undone");
      await restorePanes(wall.panes.filter((pane) => !before.has(pane)), "undo");
      return { json: {}, lines: ["undone"] };
    },
  }),
};
