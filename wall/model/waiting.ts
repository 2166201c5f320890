/** The sessions of every host that want a person, on the wall or not. */

import { type Leaf, sessionKey } from "../../state/layout/tree.ts";
import type { Work } from "../../wire/protocol.ts";
import { type AttentionState, flagOf } from "../panes/flags.ts";
import type { Source } from "../panes/pane.ts";
import type { Wall } from "./wall.ts";

export interface Waiter {
  /** The `sessionKey` of its leaf. */
  id: string;
  leaf: Leaf;
  /** `HOST#SESSION`. */
  label: string;
  attention: AttentionState & Work;
  /** Its session has ended, and this is its outcome. */
  isOver?: boolean;
  /** When it began to wait, by this machine's calendar. */
  since?: number;
  /** Where to attach to look at it. */
  source?: Source;
}

/** Questions first, and then the longest wait. */
export function byUrgency(a: Waiter, b: Waiter): number {
  const asks = ({ attention }: Waiter): number => +(attention.state === "blocked");
  return asks(b) - asks(a) || (a.since ?? 0) - (b.since ?? 0);
}

/** The most urgent first. With `also`, that session is among them whatever its state. */
export function waitersOf(wall: Wall, also?: string): Waiter[] {
  const isWanted = (attention: AttentionState, leaf: Leaf): boolean =>
    flagOf(attention) !== "" || (also !== undefined && sessionKey(leaf) === also);
  const waiters = new Map<string, Waiter>();
  for (const link of wall.hosts.all) {
    for (const { name, uid, outcome } of link.saved) {
      if (!outcome) continue;
      const { connection, host: { line } } = link,
        leaf = { host: line, session: name, uid },
        id = sessionKey(leaf);
      const since = outcome.since - (connection?.skewMs ?? 0),
        source = connection && { connection, session: { name, uid } };
      waiters.set(id, {
        id,
        leaf,
        label: `${wall.names.label(line)}#${name}`,
        attention: outcome,
        since,
        source,
        isOver: true,
      });
    }
    for (const attention of link.sessions) {
      const { name, uid } = attention, { connection, host: { line } } = link;
      const leaf = { host: line, session: name, uid };
      if (!isWanted(attention, leaf) || wall.isOwnSession(link, attention)) continue;
      const label = `${wall.names.label(line)}#${name}`, id = sessionKey(leaf);
      // A pane knows that it has been seen before the host's list does.
      const pane = wall.panesAndFloats.find((pane) => pane.sessionKey === id);
      if (pane?.hasBeenSeen && !isWanted(pane.attention, leaf)) continue;
      const isOnlyMarked = flagOf({ state: attention.state }) === "";
      const since = (isOnlyMarked && attention.markedAt) || attention.since;
      waiters.set(id, {
        id,
        leaf,
        label,
        attention,
        since: since - (connection?.skewMs ?? 0),
        source: connection && { connection, session: { name, uid } },
      });
    }
  }
  for (const pane of wall.panes) {
    const { sessionKey: id, leaf, label, attention, source } = pane;
    if (!pane.info && pane.state !== "gone" && isWanted(attention, leaf)) {
      const since = flagOf({ state: attention.state }) ? attention.since : undefined;
      waiters.set(id, { id, leaf, label, attention, since, source });
    }
  }
  return [...waiters.values()].sort(byUrgency);
}
