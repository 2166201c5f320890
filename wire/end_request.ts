/** Asking a daemon to end a session. */

import { within } from "../system/clock.ts";
import { MuxError } from "../system/errors.ts";
import type { Connection } from "./connection.ts";
import type { Params, Result } from "./protocol.ts";

/** Beside the link's own round trips. */
const REPLY_PATIENCE_MS = 3000;

/** Asks the daemon to end a session, and waits for its answer. */
export function requestEnd(connection: Connection, params: Params<"end">): Promise<Result<"end">> {
  const late = (): Error => new MuxError("daemon too old to end a session");
  const patience = REPLY_PATIENCE_MS + 2 * connection.roundTripMs;
  return within(patience, connection.request("end", params), late, connection.peer.clock);
}
