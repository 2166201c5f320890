/** The session that the command line names, and reaching its host. */

import type { Host } from "../../state/host.ts";
import type { Preferences } from "../../state/preferences.ts";
import { messageOf, MuxError } from "../../system/errors.ts";
import type { Connection } from "../../wire/connection.ts";
import { dial } from "../../wire/dial.ts";
import { isOwnSession, ownSessionError, type SessionIdentity } from "./own_session.ts";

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

/** Connects to the entry's host, and refuses the session that this process runs inside. */
export async function dialEntry(entry: Entry, ownSession?: SessionIdentity): Promise<Connection> {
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
  const sessions = ownSession ? (await connection.list()).sessions : [];
  if (
    isOwnSession(ownSession, { host, instance: connection.hello.instance, sessions }, entry.session)
  ) {
    throw ownSessionError(entry.session);
  }
  return connection;
}
