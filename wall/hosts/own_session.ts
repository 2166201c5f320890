/** Finding the session that this process runs inside. */

import { type Host, socketHost } from "../../state/host.ts";
import { MuxError } from "../../system/errors.ts";
import { libc } from "../../system/libc.ts";
import { dial } from "../../wire/dial.ts";
import type { SessionInfo } from "../../wire/protocol.ts";

export interface OwnSession {
  name: string;
  uid: string;
  /** This process is on its terminal, rather than behind tmux, sudo or the like, or started from there. */
  sharesTerminal: boolean;
  /** A window that was opened from a session has its variables, and is not inside it. */
  isInside: boolean;
  /** Some client holds it. */
  isHeld: boolean;
}

/** The session of `MUX_SOCK` whose terminal this is, or else the one that this process's variables name. */
export async function findOwnSession(): Promise<OwnSession | undefined> {
  const uid = Deno.env.get("MUX_SESSION_ID"), firstName = Deno.env.get("MUX_SESSION");
  const connection = uid || firstName ? await dial(socketHost()).catch(() => undefined) : undefined;
  if (!connection) return undefined;
  const { sessions } = await connection.list(true).finally(() => connection.close());
  const leader = libc.getsid(0);
  const session = sessions.find(({ pid }) => pid === leader) ??
    sessions.find((one) => uid ? one.uid === uid : one.former?.includes(firstName!)) ??
    sessions.find(({ name }) => !uid && name === firstName);
  if (!session) return undefined;
  const sharesTerminal = session.pid === leader;
  const isInside = sharesTerminal || session.command !== undefined;
  return {
    name: session.name,
    uid: session.uid,
    sharesTerminal,
    isInside,
    isHeld: !!session.clients,
  };
}

/** Whether a wall in this process would show itself by showing `session` of `host`. */
export function isOwnSession(
  own: OwnSession | undefined,
  host: Host,
  session: SessionInfo | undefined,
): boolean {
  if (!session) return false;
  // With no variables to tell, as after `env -i`, the terminal still does.
  return (own?.isInside === true && own.uid === session.uid) ||
    (host.kind === "sock" && session.pid === libc.getsid(0));
}

/** The refusal to show the session that this process runs inside. */
export function ownSessionError(name: string): MuxError {
  return new MuxError(`this mux runs inside session ${name}, and cannot show it`, {
    hint: "name another session with -s, or detach first",
  });
}
