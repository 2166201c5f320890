/** Recognising the session that this process runs inside, which a wall must never show. */

import { type Host, socketHost } from "../../state/host.ts";
import { MuxError } from "../../system/errors.ts";
import { libc } from "../../system/libc.ts";
import { dial } from "../../wire/dial.ts";
import type { SessionInfo } from "../../wire/protocol.ts";

/** One session of one daemon, whatever it is called and however the daemon is reached. */
export interface SessionIdentity {
  instance: string;
  id: number;
}

export interface OwnSession extends SessionIdentity {
  /** Its name, then those that it had before. */
  names: string[];
  /** This process is on its terminal, rather than behind tmux, sudo or the like, or started from there. */
  sharesTerminal: boolean;
}

/** The session of `MUX_SOCK` whose terminal this is, or else the one that `MUX_SESSION` names, if that runs something. */
export async function findOwnSession(): Promise<OwnSession | undefined> {
  const name = Deno.env.get("MUX_SESSION");
  const connection = name ? await dial(socketHost()).catch(() => undefined) : undefined;
  if (!connection) return undefined;
  try {
    const { sessions } = await connection.list(true), leader = libc.getsid(0);
    const isOld = !connection.peer.capabilities.has("watch");
    const session = sessions.find(({ pid }) => pid === leader) ??
      sessions.find(({ command, former = [], ...session }) =>
        // A window that was opened from a session has its variables, and is not inside it.
        [session.name, ...former].includes(name!) && (command !== undefined || isOld)
      );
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

/** Whether `name`, among the `sessions` of daemon `instance` on `host`, is the `ownSession` session. */
export function isOwnSession(
  ownSession: SessionIdentity | undefined,
  { host, instance, sessions }: { host: Host; instance: string; sessions: readonly SessionInfo[] },
  name: string,
): boolean {
  const session = sessions.find((session) => session.name === name);
  if (!session) return false;
  // With no variables to tell, as after `env -i`, the terminal still does.
  return (ownSession?.instance === instance && session.id === ownSession.id) ||
    (host.kind === "sock" && session.pid === libc.getsid(0));
}

/** The refusal to show the session that this process runs inside. */
export function ownSessionError(name: string): MuxError {
  return new MuxError(`this mux runs inside session ${name}, and cannot show it`, {
    hint: "name another session with -s, or detach first",
  });
}
