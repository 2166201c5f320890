/** What a session's `$BROWSER` does. */

import { socketHost } from "../state/host.ts";
import { MuxError } from "../system/errors.ts";
import { findOwnSession } from "../wall/hosts/own_session.ts";
import { withConnection } from "../wire/dial.ts";

export async function offer(address: string): Promise<void> {
  const own = await findOwnSession();
  if (!own) throw new MuxError("this is not a mux session");
  await withConnection(
    socketHost(),
    {},
    (connection) => connection.request("offer", { name: own.name, uid: own.uid, address }),
  );
}
