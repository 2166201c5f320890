/** Asking a daemon to end a session. */

import { within } from "../system/clock.ts";
import { MuxError } from "../system/errors.ts";
import type { Connection } from "./connection.ts";
import type { Params, Result } from "./protocol.ts";

/** A daemon that does not know the request ignores it. */
const REPLY_PATIENCE_MS = 3000;

/** Asks the daemon to end a session, and waits for its answer. */
export function requestEnd(connection: Connection, params: Params<"end">): Promise<Result<"end">> {
  const reply = connection.request("end", params);
  if (connection.peer.capabilities.has("end")) return reply;
  return within(REPLY_PATIENCE_MS, reply, () => new MuxError("daemon too old to end a session"));
}
