/**
 * Identity and ownership for backends that list neither. A session is its socket's inode and time,
 * which a rename keeps and a new session does not; its token is in a file named after those.
 */

import { quoteWord } from "../../system/shell_words.ts";
import { backendError, type BackendSession, type Runner, stdoutOf } from "../contract.ts";
import { HOST_STATE } from "../host_shell.ts";
import type { SessionMarking } from "./dialect.ts";

const OWNERS = `${HOST_STATE}/owners`;

/** A shell word for the identity of the session that listens on `socket`. */
export type Stamp = (socket: string) => string;

/** The socket's inode and time, in GNU's spelling and then BSD's. */
export function socketStampCommand(socket: string): string {
  return stampOfWord(quoteWord(socket));
}

/** As {@link socketStampCommand}, for a `path` that is a shell word already. */
export function stampOfWord(path: string): string {
  return `"$({ TZ=UTC stat -c %i-%y ${path} || stat -f %i-%Fm ${path}; } 2>/dev/null | tr -cd 0-9-)"`;
}

function ownerFile({ identity }: BackendSession): string {
  return `${OWNERS}/${quoteWord(identity)}`;
}

/** Completes listed sessions, whose handles are their sockets. */
export async function identify(
  host: Runner,
  listed: { name: string; handle: string }[],
  stamp: Stamp,
): Promise<BackendSession[]> {
  if (listed.length === 0) return [];
  const script = listed.map(({ handle }) =>
    `id=${stamp(handle)}; echo "$id $(cat ${OWNERS}/"$id" 2>/dev/null)"`
  );
  const lines = stdoutOf("stat", await host.run(script.join("\n"))).split("\n");
  return listed.map((session, i) => {
    const match = /^([\d-]*) (\w*)$/.exec(lines[i] ?? "");
    if (!match) throw backendError(`cannot identify the session ${session.name}`);
    return { ...session, identity: match[1], owner: match[2] };
  });
}

/** The ownership of sessions that `stamp` identifies. */
export function socketOwnership(stamp: Stamp): SessionMarking {
  return {
    isSame: ({ handle, identity }) => `[ ${stamp(handle)} = ${quoteWord(identity)} ]`,
    carries: (session, token) => `[ "$(cat ${ownerFile(session)})" = ${quoteWord(token)} ]`,
    mark: (session, token) =>
      `umask 077; mkdir -p ${OWNERS} && echo ${quoteWord(token)} >${ownerFile(session)}`,
    unmark: (session) => `rm -f ${ownerFile(session)}`,
  };
}
