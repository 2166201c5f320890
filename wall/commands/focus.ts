/** The commands that move the focus within a tab, or to a pane wherever it is. */

import { neighbours, type Side } from "../../state/layout/geometry.ts";
import { MuxError } from "../../system/errors.ts";
import { waitersOf } from "../model/waiting.ts";
import { showLeaf } from "../viewer/navigation.ts";
import type { Pane } from "../panes/pane.ts";
import type { Viewer } from "../viewer/viewer.ts";
import { type Command, command, PANE_ARGUMENT, panesNamed } from "./command.ts";

function towards(side: Side, keys: string[]): Command {
  return command({
    help: `focus ${side}`,
    keys,
    scope: "view",
    run(viewer) {
      const { arrangement: { tiled }, focus, tab } = viewer;
      const from = tiled.find(({ key }) => key === focus.pane?.key);
      const keys = from ? neighbours(tiled, from, side).map(({ key }) => key) : [];
      const near = tab?.panes.filter(({ key }) => keys.includes(key)) ?? [];
      // Of several, the one used last, so that left and then right comes back.
      const pane = focus.recent.findLast((pane) => near.includes(pane)) ?? near[0];
      if (pane) viewer.focusOn(pane, false);
    },
  });
}

/** The pane `step` places on from the focus, going round. */
export function paneAlong({ tab, focus }: Viewer, step: number): Pane | undefined {
  return tab?.panes.at((tab.panes.indexOf(focus.pane!) + step) % tab.panes.length);
}

function focusIfAny(viewer: Viewer, pane: Pane | undefined): void {
  if (pane) viewer.focusOn(pane);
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
    help: "next pane",
    keys: ["n", "o"],
    scope: "view",
    run: (viewer) => focusIfAny(viewer, paneAlong(viewer, 1)),
  }),
  focus_previous: command({
    help: "previous pane",
    keys: ["p"],
    scope: "view",
    run: (viewer) => focusIfAny(viewer, paneAlong(viewer, -1)),
  }),
  last_pane: command({
    help: "last pane",
    keys: [";"],
    scope: "view",
    run(viewer) {
      const others = viewer.focus.recent.slice(0, -1);
      focusIfAny(
        viewer,
        others.findLast((pane) => viewer.tab!.panes.includes(pane)) ?? others.at(-1),
      );
    },
  }),
  pane_number: command({
    help: "focus that pane",
    args: { number: { kind: "number", help: "the pane's number", required: true } },
    keys: digitKeys(),
    scope: "view",
    run(viewer, { number }) {
      const pane = viewer.tab?.panes[number - 1];
      if (!pane) throw new MuxError(`there is no pane ${number}`);
      viewer.focusOn(pane);
    },
  }),
  focus: command({
    help: "focus a pane by name",
    args: { pane: { ...PANE_ARGUMENT, required: true } },
    scope: "view",
    run: (viewer, { pane }) => viewer.focusOn(panesNamed(viewer, pane)[0]),
  }),
  attention: command({
    help: "go to the next that waits",
    keys: ["a"],
    scope: "view",
    run(viewer) {
      const { wall, focused, options: { readOnly } } = viewer;
      const waiters = waitersOf(wall).filter(({ id }) =>
        !readOnly || wall.panes.some(({ key }) => key === id)
      );
      const next = waiters[
        (waiters.findIndex(({ id }) => id === focused?.key) + 1) % waiters.length
      ];
      if (!next) throw new MuxError("nothing is waiting, and no pane is marked");
      showLeaf(viewer, next.leaf);
    },
  }),
  zoom: command({
    help: "zoom or unzoom",
    keys: ["z"],
    scope: "view",
    run: (viewer) => viewer.setZoom(!viewer.arrangement.zoomed),
  }),
};
