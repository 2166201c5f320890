/** A connection for a command that runs long: dialled again whenever it is wanted and has been lost. */

import type { Host } from "../state/host.ts";
import { messageOf, MuxError } from "../system/errors.ts";
import type { Connection } from "../wire/connection.ts";
import { dialAmongOthers } from "./project/logins.ts";

/** Dials now, and may ask on the terminal. The function that it returns gives the connection of the moment. */
export async function keepReaching(host: Host): Promise<() => Promise<Connection>> {
  let connection = await dialAmongOthers(host, { start: true }).catch((error) => {
    throw new MuxError(`${host.line}: ${messageOf(error)}`, error instanceof MuxError ? error : {});
  });
  let dialling: Promise<Connection> | undefined;
  return async () =>
    connection.peer.closed
      ? connection = await (dialling ??= dialAmongOthers(host, { start: true }).finally(() =>
        dialling = undefined
      ))
      : connection;
}
