/** Recognising the session that this process runs inside, which a wall must never show. */

import { socketHost } from "../state/host.ts";
import { MuxError } from "../system/errors.ts";
import { dial } from "../wire/dial.ts";
import type { SessionInfo } from "../wire/protocol.ts";
import type { SessionIdentity } from "./panes/session_pane.ts";

export interface EnclosingSession extends SessionIdentity {
  /** Its name, then those that it had before. */
  names: string[];
}

/** The session named by `MUX_SOCK` and `MUX_SESSION`, if it exists. */
export async function findEnclosingSession(): Promise<EnclosingSession | undefined> {
  const name = Deno.env.get("MUX_SESSION");
  const connection = name ? await dial(socketHost()).catch(() => undefined) : undefined;
  if (!connection) return undefined;
  try {
    const session = (await connection.list()).sessions.find((session) =>
      session.name === name || session.former?.includes(name!)
    );
    const { instance } = connection.hello;
    return session && { instance, id: session.id, names: [session.name, ...session.former ?? []] };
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
