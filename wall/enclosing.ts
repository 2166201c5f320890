/** Recognising the session that this process runs inside, which a wall must never show. */

import { socketHost } from "../state/host.ts";
import { MuxError } from "../system/errors.ts";
import { libc } from "../system/libc.ts";
import { dial } from "../wire/dial.ts";
import type { SessionInfo } from "../wire/protocol.ts";
import type { SessionIdentity } from "./panes/session_pane.ts";

export interface EnclosingSession extends SessionIdentity {
  /** Its name, then those that it had before. */
  names: string[];
  /** This process is on its terminal, rather than behind tmux, sudo or the like, or started from there. */
  sharesTerminal: boolean;
}

/** The session of `MUX_SOCK` whose terminal this is, or else the one that `MUX_SESSION` names. */
export async function findEnclosingSession(): Promise<EnclosingSession | undefined> {
  const name = Deno.env.get("MUX_SESSION");
  const connection = name ? await dial(socketHost()).catch(() => undefined) : undefined;
  if (!connection) return undefined;
  try {
    const { sessions } = await connection.list(), leader = libc.getsid(0);
    const session = sessions.find(({ pid }) => pid === leader) ??
      sessions.find((session) => session.name === name || session.former?.includes(name!));
    const { instance } = connection.hello;
    return session &&
      {
        instance,
        id: session.id,
        names: [session.name, ...session.former ?? []],
        sharesTerminal: session.pid === leader,
      };
  } finally {
    connection.close();
  }
}

/** Whether `name`, among the `sessions` of daemon `instance`, is the `enclosing` session. */
export function isEnclosing(
  enclosing: SessionIdentity | undefined,
  instance: string,
  sessions: readonly SessionInfo[],
  name: string,
): boolean {
  return enclosing?.instance === instance &&
    sessions.some((session) => session.name === name && session.id === enclosing.id);
}

/** The refusal to show the enclosing session. */
export function enclosingError(name: string): MuxError {
  return new MuxError(`this mux runs inside session ${name}, and cannot show it`, {
    hint: "name another session with -s, or detach first",
  });
}
