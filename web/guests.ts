/** All that a guest may do, and is told. Both are lists of what passes, so that nothing new does by default. */

import type { ViewerInput } from "../wall/input/viewer_input.ts";
import type { PaneState } from "../wall/panes/status.ts";
import type { CardView, Scene } from "../wall/viewer/scene.ts";

/** It can scroll, and choose which pane of its tab a narrow screen shows. */
export function isWatching(input: ViewerInput): boolean {
  return input.kind === "scrolled" ||
    (input.kind === "command" && /^(pane_number|zoom)$/.test(input.invocation.name) &&
      Object.keys(input.invocation.args).every((name) => name === "number"));
}

/** A card's detail can name a jump host, or hold the link that approves a login; its rows are other sessions. */
export function cardForGuest({ state }: { state: PaneState }): CardView {
  return { heading: `this pane is ${state}`, detail: "", hints: [], takesEnter: false };
}

export function sceneForGuest({ panes, bar: { tabs, covered }, title }: Scene): Scene {
  return {
    panes: panes.map((pane) => ({ ...pane, card: pane.card && cardForGuest(pane) })),
    bar: {
      tabs: tabs.filter(({ isCurrent }) => isCurrent).map((tab) => ({
        ...tab,
        number: 1,
        guests: undefined,
      })),
      workspace: "",
      covered,
      waiting: { count: 0, flag: "", key: "" },
      troubles: [],
      mode: "read-only",
      prefix: "",
      hints: [],
    },
    notice: "",
    title,
  };
}
