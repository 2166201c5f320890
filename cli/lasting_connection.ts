/** A connection for a command that runs long: dialled again whenever it is wanted and has been lost. */

import type { Host } from "../state/host.ts";
import { realClock } from "../system/clock.ts";
import { codeOf, messageOf, MuxError } from "../system/errors.ts";
import type { Connection } from "../wire/connection.ts";
import { isFutile, retryWait } from "../wire/link.ts";
import { dialAmongOthers } from "./project/logins.ts";

/** Dials now, and may ask on the terminal. The function that it returns gives the connection of the moment. */
export async function keepReaching(host: Host): Promise<() => Promise<Connection>> {
  let connection = await dialAmongOthers(host, { start: true }).catch((error) => {
    throw new MuxError(`${host.line}: ${messageOf(error)}`, error instanceof MuxError ? error : {});
  });
  let dialling: Promise<Connection> | undefined;
  let failures = 0;
  const redial = async (): Promise<Connection> => {
    let rest = 0;
    try {
      connection = await dialAmongOthers(host, { start: true });
      failures = 0;
      return connection;
    } catch (error) {
      // Until then, callers get this same refusal, and the host sees no more logins.
      if (isFutile(codeOf(error))) rest = retryWait(host, codeOf(error), failures++);
      throw error;
    } finally {
      realClock.after(rest, () => dialling = undefined);
    }
  };
  return () => connection.peer.closed ? dialling ??= redial() : Promise.resolve(connection);
}
