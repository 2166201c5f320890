/** Giving a new pane a new session of a daemon. */

import { type Direction, keyOf } from "../state/tree.ts";
import { codeOf } from "../system/errors.ts";
import type { Link } from "../wire/link.ts";
import type { Creation } from "../wire/protocol.ts";
import type { SessionSeat } from "./panes/session_pane.ts";
import type { WallModel } from "./wall.ts";

/** Names tried when others keep taking the one that looked free. */
const NAMING_ATTEMPTS = 8;

/** Saves the lowest free number with `save`. Under the lock, so that two walls never get the same. */
function claimName<T>(
  model: WallModel,
  link: Link,
  tried: Set<string>,
  save: (session: string) => T,
): T {
  return model.store.exclusively(() => {
    model.refresh();
    const isTaken = (session: string): boolean =>
      tried.has(session) || link.sessions.some(({ name }) => name === session) ||
      model.seats.has(keyOf({ host: link.host.line, session }));
    let number = 0;
    while (isTaken(`${number}`)) number++;
    tried.add(`${number}`);
    return save(`${number}`);
  });
}

/** Adds a pane on a new session of `link`'s host. The pane is saved first, so no session is unnamed. */
export async function birth(
  model: WallModel,
  link: Link,
  anchor: string,
  direction: Direction,
  creation: Omit<Creation, "size"> = {},
): Promise<SessionSeat> {
  const tried = new Set<string>(), host = link.host.line;
  const seat = claimName(
    model,
    link,
    tried,
    (session) => model.add({ host, session }, anchor, direction) as SessionSeat,
  );
  for (;;) {
    try {
      await seat.create(creation);
      return seat;
    } catch (error) {
      const code = codeOf(error);
      if (code !== "exists" || tried.size === NAMING_ATTEMPTS) {
        // A request that left just before the connection broke may have made the session.
        if (code !== "lost" || !seat.attachment) model.leave(seat);
        throw error;
      }
      claimName(model, seat.link, tried, (session) => model.renamed(seat, session));
    }
  }
}
