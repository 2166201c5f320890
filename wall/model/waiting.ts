/** The sessions of every host that want a person, on the wall or not. */

import { keyOf, type Leaf } from "../../state/layout/tree.ts";
import type { Connection } from "../../wire/connection.ts";
import type { Wall } from "./wall.ts";
import { type AttentionState, flagOf } from "../panes/flags.ts";

export interface Waiter {
  /** The key of its leaf. */
  id: string;
  leaf: Leaf;
  /** `HOST#SESSION`. */
  label: string;
  attention: AttentionState;
  /** Where to attach to look at it. */
  source?: { connection: Connection; name: string };
}

/** The longest wait first. With `also`, that session is among them whatever its state. */
export function waitersOf(wall: Wall, also?: string): Waiter[] {
  const isWanted = (attention: AttentionState, leaf: Leaf): boolean =>
    flagOf(attention) !== "" || (also !== undefined && keyOf(leaf) === also);
  const waiters = new Map<string, Waiter>();
  for (const link of wall.links.all) {
    for (const attention of link.sessions) {
      const { name } = attention,
        { connection, host: { line } } = link,
        leaf = { host: line, session: name };
      if (!isWanted(attention, leaf) || wall.isOwnSession(link, name)) continue;
      const label = `${wall.names.label(line)}#${name}`, id = keyOf(leaf);
      // A pane knows that it has been seen before the host's list does.
      const pane = wall.panes.find(({ key }) => key === id);
      if (pane?.hasBeenSeen && !isWanted(pane.attention, leaf)) continue;
      waiters.set(id, { id, leaf, label, attention, source: connection && { connection, name } });
    }
  }
  for (const pane of wall.panes) {
    const { key: id, leaf, label, attention, source } = pane;
    if (!pane.info && isWanted(attention, leaf)) {
      waiters.set(id, { id, leaf, label, attention, source });
    }
  }
  return [...waiters.values()].sort((a, b) => (a.attention.since ?? 0) - (b.attention.since ?? 0));
}
