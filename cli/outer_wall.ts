/** `mux -s NAME` typed in a pane: the wall around it shows the session, rather than a second wall inside it. */

import { readConfig } from "../state/config.ts";
import { stateFolder } from "../state/folders.ts";
import { checkSessionName, socketHost } from "../state/host.ts";
import { keyOf } from "../state/layout/tree.ts";
import { entryDescriptor } from "../wall/model/backend_entry.ts";
import { findOpenViewer } from "../wall/app/control/client.ts";
import { findOwnSession } from "../wall/hosts/own_session.ts";
import { dialEntry, type Entry } from "../wall/hosts/entry.ts";
import { Attachment } from "../wire/attachment.ts";

/** False if this terminal is no pane that a person is looking at. */
export async function showOnOuterWall(entry: Entry): Promise<boolean> {
  const isPlain = entry.host.kind !== "via" && !entry.forwardAgent &&
    !entryDescriptor(entry, readConfig());
  const ownSession = isPlain ? await findOwnSession() : undefined;
  const viewer = ownSession?.sharesTerminal ? await findOpenViewer(stateFolder()) : undefined;
  if (
    !viewer || viewer.focus !== keyOf({ host: socketHost().line, session: ownSession!.names[0] })
  ) return false;
  const name = checkSessionName(entry.session), connection = await dialEntry(entry, ownSession);
  try {
    const create = { size: viewer.size, orJoin: true };
    await new Attachment(connection, { name, create, output: "none", holder: false }).ready;
  } finally {
    connection.close();
  }
  const target = `${entry.host.line}#${name}`;
  await viewer.run({ name: "focus", args: { pane: target } })
    .catch(() => viewer.run({ name: "add", args: { session: target } }));
  return true;
}
