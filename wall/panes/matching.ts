/** Telling which of a wall's panes each leaf of a new layout is, so that panes outlive edits. */

import type { Layout } from "../../state/layout/layout.ts";
import { keyOf, type Leaf, leavesOf, type PaneNode } from "../../state/layout/tree.ts";

/** What is known of a pane that is on the wall. */
export interface Placed {
  readonly tabName: string;
  readonly leaf: Leaf;
  /** What its host calls its session now. */
  readonly listedName?: string;
}

export interface Slot<P> {
  tabName: string;
  node: PaneNode;
  /** Undefined if the leaf is new. */
  pane?: P;
}

/** The best likeness first: in place, renamed, moved to another tab, then both. */
const LIKENESSES: readonly { sameTab: boolean; renamed: boolean }[] = [
  { sameTab: true, renamed: false },
  { sameTab: true, renamed: true },
  { sameTab: false, renamed: false },
  { sameTab: false, renamed: true },
];

/** A slot for each leaf of `layout`, in order. No pane fills two. */
export function matchPanes<P extends Placed>(layout: Layout, panes: readonly P[]): Slot<P>[] {
  const slots = layout.tabs.flatMap(({ name, tree }) =>
    leavesOf(tree).map((node): Slot<P> => ({ tabName: name, node }))
  );
  const free = new Set(panes);
  for (const { sameTab, renamed } of LIKENESSES) {
    const sign = (tabName: string, leaf: Leaf): string =>
      `${sameTab ? tabName : ""} ${keyOf(leaf)}`;
    const bySign = Map.groupBy(
      free,
      ({ tabName, leaf, listedName }) =>
        sign(tabName, renamed ? { ...leaf, session: listedName ?? "" } : leaf),
    );
    for (const slot of slots) {
      slot.pane ??= bySign.get(sign(slot.tabName, slot.node))?.shift();
      if (slot.pane) free.delete(slot.pane);
    }
  }
  return slots;
}
