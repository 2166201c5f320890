/** `mux -s NAME` typed in a pane: the wall around it shows the session, rather than a second wall inside it. */

import { readConfig } from "../state/config.ts";
import { stateFolder } from "../state/folders.ts";
import { checkSessionName } from "../state/host.ts";
import { findOpenViewer } from "../wall/app/control/client.ts";
import { dialEntry, type Entry } from "../wall/hosts/entry.ts";
import { findOwnSession } from "../wall/hosts/own_session.ts";
import { entryDescriptor } from "../wall/model/backend_entry.ts";
import { Attachment } from "../wire/attachment.ts";
import type { Creation } from "../wire/protocol.ts";

/** False if this terminal is no pane that a person is looking at. */
export async function showOnOuterWall(entry: Entry): Promise<boolean> {
  const isPlain = entry.host.kind !== "via" && !entry.forwardAgent &&
    !entryDescriptor(entry, readConfig());
  const ownSession = isPlain ? await findOwnSession() : undefined;
  const viewer = ownSession?.sharesTerminal
    ? await findOpenViewer(stateFolder(), ownSession)
    : undefined;
  if (!viewer || viewer.focus?.uid !== ownSession!.uid) return false;
  const name = checkSessionName(entry.session), { connection } = await dialEntry(entry, ownSession);
  try {
    const create: Creation = { size: viewer.size, ifTaken: "join", isAutomatic: !entry.named };
    await new Attachment(connection, { name, create, output: "none", holder: false }).ready;
  } finally {
    connection.close();
  }
  const target = `${entry.host.line}#${name}`;
  await viewer.run({ name: "focus", args: { pane: target } })
    .catch(() => viewer.run({ name: "add", args: { session: target } }));
  return true;
}

/** The same for `mux -w NAME`. */
export async function switchOuterWall(name: string): Promise<boolean> {
  const own = await findOwnSession(),
    viewer = own?.sharesTerminal ? await findOpenViewer(stateFolder(), own) : undefined;
  if (!viewer || viewer.focus?.uid !== own!.uid) return false;
  await viewer.run({ name: "workspace", args: { name } });
  return true;
}
