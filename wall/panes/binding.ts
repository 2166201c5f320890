/** Which session a pane shows. A name decides that once, and the session's id from then on. */

import type { Leaf } from "../../state/layout/tree.ts";
import type { Listing, PastSession } from "../../wire/protocol.ts";

/** What a list has under the name `name`. */
export function sessionCalled(name: string, { sessions, saved }: Listing): PastSession | undefined {
  return sessions.find((one) => one.name === name) ??
    sessions.find(({ former }) => former?.includes(name)) ?? saved.find((one) => one.name === name);
}

/**
 * For a pane whose session does not run: the new session that is to take it, or else its own under
 * the name that it last had. `hasPane` says whether a session is on the wall already.
 */
export function successorOf(
  { session: label, uid }: Leaf,
  { sessions, saved, ended }: Listing,
  hasPane: (uid: string) => boolean,
): PastSession | undefined {
  const own = [...saved, ...ended].find((one) => one.uid === uid);
  // Its session may never have been made, and its number was then only a guess at a free one.
  if (!own && /^\d+$/.test(label)) return undefined;
  // A record makes way for a new session of its name by taking a number after it.
  const name = !own || own.name.replace(/\.\d+$/, "") === label ? label : own.name;
  return sessions.find((one) => one.name === name && !one.isAutomatic && !hasPane(one.uid)) ?? own;
}
