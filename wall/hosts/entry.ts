/** The session that the command line names, and reaching its host. */

import type { Host } from "../../state/host.ts";
import type { Preferences } from "../../state/preferences.ts";
import { messageOf, MuxError } from "../../system/errors.ts";
import type { Connection } from "../../wire/connection.ts";
import { dial } from "../../wire/dial.ts";
import type { Listing, SessionInfo } from "../../wire/protocol.ts";
import { isOwnSession, type OwnSession, ownSessionError } from "./own_session.ts";

export interface Entry {
  host: Host;
  session: string;
  forwardAgent?: boolean;
  /** The command line named the session, rather than leaving it to the default. */
  named?: boolean;
  /** What the command line says in place of the host's preferences. */
  overrides?: Partial<Preferences>;
}

/** What habit puts in the place of a host, and the command that was meant. */
const MISTAKEN_HOSTS: readonly [RegExp, string][] = [
  [/^(at|attach|attach-session)$/, "mux"],
  [/^(new|new-session)$/, "mux -s NAME"],
  [/^(list|list-sessions)$/, "mux ls"],
  [/^kill-session$/, "mux a end NAME"],
  [/^kill-server$/, "mux d stop --force"],
];

/** The entry's host, and the session that has the entry's name there. */
export interface DialledEntry {
  connection: Connection;
  listing: Listing;
  running?: SessionInfo;
}

/** Connects to the entry's host, and refuses the session that this process runs inside. */
export async function dialEntry(entry: Entry, ownSession?: OwnSession): Promise<DialledEntry> {
  const { host, forwardAgent } = entry;
  const connection = await dial(host, {
    start: true,
    prompting: "terminal",
    sharesLogin: true,
    forwardAgent,
  }).catch(
    (error) => {
      if (host.kind === "sock") throw error;
      const meant = MISTAKEN_HOSTS.find(([pattern]) => pattern.test(host.line))?.[1];
      const advice = meant &&
        { hint: `that word was taken for a host; did you mean \`${meant}\`?` };
      throw new MuxError(`${host.kind === "via" ? "via" : host.line}: ${messageOf(error)}`, {
        ...error,
        ...advice,
      });
    },
  );
  const listing = await connection.list();
  const running = listing.sessions.find(({ name }) => name === entry.session);
  if (isOwnSession(ownSession, host, running)) throw ownSessionError(entry.session);
  return { connection, listing, running };
}
