/** The commands that change where panes are, and how large. */

import {
  type ArrangementName,
  ARRANGEMENTS,
  nextArrangement,
} from "../../state/layout/arrangements.ts";
import type { TabRef } from "../../state/layout/edits.ts";
import { newTab, placeInTab } from "../../state/layout/placement.ts";
import type { Direction } from "../../state/layout/tree.ts";
import { MuxError } from "../../system/errors.ts";
import type { Pane } from "../panes/pane.ts";
import {
  type Answer,
  answerWith,
  type Command,
  command,
  destinationOf,
  type TargetOf,
  tell,
} from "./command.ts";
import { paneAlong, panesOn } from "./focus.ts";
import { tabNameFor } from "./tabs.ts";
import { focusIn, type Target, tiledPane } from "./target.ts";
import { undoStep } from "./workspaces.ts";

/** Cells for one press; a cell is about twice as tall as it is wide. */
const RESIZE_STEP: Record<Direction, number> = { beside: 2, stacked: 1 };

const ON_PANE = { on: "pane", scope: "layout", arranges: true } as const;
const ON_TAB = { on: "tab", scope: "layout", arranges: true } as const;
const CELLS = { kind: "number", help: "by how many cells" } as const;

function unzoom({ viewer, tab }: Target): void {
  if (viewer && viewer.tab === tab) viewer.setZoom(false);
}

function resize(target: TargetOf<"pane">, direction: Direction, cells: number): void {
  const { wall, area } = target;
  wall.edit([{ do: "resize", area, key: tiledPane(target).key, direction, cells }], {
    isPartial: true,
  });
  unzoom(target);
}

function resizing(help: string, key: string, direction: Direction, sign: number): Command {
  return command({
    ...ON_PANE,
    help,
    args: { cells: CELLS },
    keys: [key],
    repeats: "resize",
    run: (target, { cells = RESIZE_STEP[direction] }) => resize(target, direction, sign * cells),
  });
}

function swapping(help: string, key: string, step: number): Command {
  return command({
    ...ON_PANE,
    help,
    keys: [key],
    run: (target) =>
      target.wall.edit([{
        do: "swap",
        keys: [tiledPane(target).key, paneAlong(target, step).key],
      }]),
  });
}

function tile(target: TargetOf<"tab">, as: ArrangementName): void {
  target.wall.edit([{ do: "tile", tab: target.tab.id, as }]);
  unzoom(target);
}

/** Moves `pane` to the tab `to`. It stays the same pane. */
function move(target: Target, pane: Pane, to: TabRef): Answer {
  const { wall, viewer, area } = target, { leaf, key } = pane, tab = wall.tabWithId(to.id);
  if (tab?.panes.includes(pane)) return answerWith(wall, pane);
  const wanted = { tab: to, anchor: tab && focusIn(target, tab).key };
  const across = Math.ceil(Math.sqrt((tab?.panes.length ?? 0) + 1)),
    hadFocus = viewer?.focused === pane;
  const spot = placeInTab(target.workspace.layout, leaf, wanted, area) ?? { ...wanted, across };
  wall.edit([{ do: "move", key, spot }]);
  const moved = wall.paneWithKey(key) ??
    tab!.panes.find(({ sessionKey }) => sessionKey === pane.sessionKey)!;
  if (hadFocus) viewer.focusOn(moved, false);
  return answerWith(wall, moved);
}

export const ARRANGING_COMMANDS = {
  wider: resizing("wider", "L", "beside", 1),
  narrower: resizing("narrower", "H", "beside", -1),
  taller: resizing("taller", "J", "stacked", 1),
  shorter: resizing("shorter", "K", "stacked", -1),
  move_border: command({
    ...ON_PANE,
    help: "move the pane's border",
    args: {
      side: {
        kind: "choice",
        choices: ["left", "right", "up", "down"],
        help: "which way",
        required: true,
      },
      cells: CELLS,
    },
    repeats: "resize",
    run(target, { side, cells = 1 }) {
      const [direction, far] = /left|right/.test(side)
        ? ["beside", "right"] as const
        : ["stacked", "down"] as const;
      // The last pane has only its near border to move.
      const hasFarBorder = panesOn(far, target).length > 0;
      resize(target, direction, (side === far) === hasFarBorder ? cells : -cells);
    },
  }),
  swap_previous: swapping("swap with previous pane", "{", -1),
  swap_next: swapping("swap with next pane", "}", 1),
  even: command({
    ...ON_TAB,
    help: "even out the sizes",
    keys: ["="],
    run: ({ wall, tab }) => wall.edit([{ do: "even", tab: tab.id }]),
  }),
  next_arrangement: command({
    ...ON_TAB,
    help: "next arrangement",
    keys: ["Space"],
    run: (target) => tile(target, nextArrangement(target.tab.tree)),
  }),
  tile: command({
    ...ON_TAB,
    help: "arrange a tab's panes",
    args: {
      arrangement: {
        kind: "choice",
        choices: ARRANGEMENTS,
        help: "the arrangement",
        required: true,
      },
    },
    run: (target, { arrangement }) => tile(target, arrangement),
  }),
  move: command({
    ...ON_PANE,
    help: "move pane to a tab",
    args: {
      tab: { kind: "destination", help: "the tab to move it to", named: true, required: true },
    },
    keys: ["m"],
    run: (target, { tab }) => move(target, target.pane, destinationOf(target, tab)),
  }),
  break_pane: command({
    ...ON_PANE,
    help: "move pane to a new tab",
    keys: ["!"],
    run(target) {
      const { pane, tab } = target;
      if (tab.panes.length === 1 && !pane.isFloat) {
        throw new MuxError("the pane has a tab to itself already");
      }
      return move(
        target,
        pane,
        newTab(/^\d+$/.test(pane.name) ? tabNameFor(pane) : pane.name, target.workspace.key),
      );
    },
  }),
  undo: command({
    help: "undo a layout change",
    keys: ["u"],
    scope: "layout",
    async run(target) {
      await undoStep(target);
      tell(target, "undone");
      return { json: {}, lines: ["undone"] };
    },
  }),
};
