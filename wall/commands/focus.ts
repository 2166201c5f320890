/** The commands that move the focus within a tab, or to a pane wherever it is. */

import { flatten, neighbours, type Side } from "../../state/layout/geometry.ts";
import { MuxError } from "../../system/errors.ts";
import { waitersOf } from "../model/waiting.ts";
import type { Pane } from "../panes/pane.ts";
import { showLeaf } from "../viewer/navigation.ts";
import { type Command, command, PANE_ARGUMENT, type TargetOf } from "./command.ts";
import { tiledPane } from "./target.ts";

const FROM_PANE = { on: "pane", scope: "view" } as const;

/** The panes that touch the target's on one side. */
export function panesOn(side: Side, target: TargetOf<"pane">): Pane[] {
  const { key } = tiledPane(target), tiled = flatten(target.tab.tree, target.area, key);
  const from = tiled.find((tile) => tile.key === key);
  const keys = from ? neighbours(tiled, from, side).map(({ key }) => key) : [];
  return target.tab.panes.filter(({ key }) => keys.includes(key));
}

/** The pane `step` places on from the target's, going round. */
export function paneAlong(target: TargetOf<"pane">, step: number): Pane {
  const { panes } = target.tab;
  return panes.at((panes.indexOf(tiledPane(target)) + step) % panes.length)!;
}

function towards(side: Side, keys: string[]): Command {
  return command({
    ...FROM_PANE,
    help: `focus ${side}`,
    keys,
    run(target) {
      const { viewer } = target, near = panesOn(side, target);
      // Of several, the one used last, so that left and then right comes back.
      const pane = viewer.focus.recent.findLast((pane) => near.includes(pane)) ?? near[0];
      if (pane) viewer.focusOn(pane, false);
    },
  });
}

/** Each digit from 1 up, after `modifier`, with itself as the argument. */
export function digitKeys(modifier = ""): Record<string, { number: number }> {
  return Object.fromEntries(
    [..."123456789"].map((digit) => [modifier + digit, { number: +digit }]),
  );
}

export const FOCUS_COMMANDS = {
  focus_left: towards("left", ["h", "Left"]),
  focus_down: towards("down", ["j", "Down"]),
  focus_up: towards("up", ["k", "Up"]),
  focus_right: towards("right", ["l", "Right"]),
  focus_next: command({
    ...FROM_PANE,
    help: "next pane",
    keys: ["n", "o"],
    run: (target) => target.viewer.focusOn(paneAlong(target, 1)),
  }),
  focus_previous: command({
    ...FROM_PANE,
    help: "previous pane",
    keys: ["p"],
    run: (target) => target.viewer.focusOn(paneAlong(target, -1)),
  }),
  last_pane: command({
    help: "last pane",
    keys: [";"],
    scope: "view",
    run({ viewer }) {
      const others = viewer.focus.recent.slice(0, -1);
      const pane = others.findLast((pane) => viewer.tab!.panes.includes(pane)) ?? others.at(-1);
      if (pane) viewer.focusOn(pane);
    },
  }),
  pane_number: command({
    help: "focus that pane",
    args: { number: { kind: "number", help: "the pane's number", required: true } },
    keys: digitKeys(),
    on: "tab",
    scope: "view",
    run({ viewer, tab }, { number }) {
      const pane = tab.panes[number - 1];
      if (!pane) throw new MuxError(`there is no pane ${number}`);
      viewer.focusOn(pane);
    },
  }),
  focus: command({
    ...FROM_PANE,
    help: "focus a pane by name",
    args: { pane: { ...PANE_ARGUMENT, required: true } },
    run: ({ viewer, pane }) => viewer.focusOn(pane),
  }),
  attention: command({
    help: "go to the next that waits",
    keys: ["a"],
    scope: "view",
    run({ wall, viewer }) {
      const { focused, options: { readOnly } } = viewer;
      const waiters = waitersOf(wall).filter(({ id }) =>
        !readOnly || wall.panes.some(({ sessionKey }) => sessionKey === id)
      );
      const next = waiters[
        (waiters.findIndex(({ id }) => id === focused?.sessionKey) + 1) % waiters.length
      ];
      if (!next) throw new MuxError("nothing is waiting, and no pane is marked");
      showLeaf(viewer, next.leaf);
    },
  }),
  zoom: command({
    ...FROM_PANE,
    help: "zoom or unzoom",
    keys: ["z"],
    run({ viewer, pane }) {
      if (pane === viewer.focused) viewer.setZoom(!viewer.arrangement.zoomed);
      else viewer.focusOn(pane, true);
    },
  }),
};
