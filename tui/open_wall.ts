/** Opening the wall: the files, the entry, and then the terminal. */

import { stateFolder } from "../state/folders.ts";
import { fits } from "../state/geometry.ts";
import { checkSessionName, hostLabel, socketHost } from "../state/host.ts";
import { checkRoom, LayoutStore } from "../state/layout_store.ts";
import { addPane, contains, keyOf, type Leaf } from "../state/tree.ts";
import { printable } from "../term/screen/unicode.ts";
import { findEnclosingSession } from "../wall/enclosing.ts";
import { dialEntry, type Entry } from "../wall/entry.ts";
import type { SessionSeat } from "../wall/panes/session_pane.ts";
import { readConfig } from "../wire/config.ts";
import type { Connection } from "../wire/connection.ts";
import { areaOf } from "./arrangement.ts";
import { entryDescriptor, seatBackendEntry } from "./backend_entry.ts";
import { Wall } from "./wall.ts";

function leafOf({ host, session }: Entry): Leaf {
  return { host: host.line, session };
}

async function seatEntry(wall: Wall, entry: Entry, connection: Connection): Promise<void> {
  const { model } = wall, leaf = leafOf(entry);
  const isNew = !contains(model.tree, keyOf(leaf));
  const link = model.linkTo(entry.host);
  if (!link.connection) link.adopt(connection);
  const seat = wall.zoomOn(() => model.add(leaf, model.focus, "beside")) as SessionSeat;
  try {
    await seat.create({ orJoin: true });
  } catch (error) {
    if (isNew) model.leave(seat);
    throw error;
  }
}

/** Runs the wall until it is left, and returns the exit status. */
export async function openWall(named?: Entry): Promise<number> {
  const config = readConfig();
  const store = new LayoutStore(stateFolder());
  const refusal = store.describeRefusal();
  if (refusal.length > 0) console.error("%s", `mux: ${refusal.map(printable).join("\n")}`);
  const isFirstRun = !store.existed && store.hosts.length === 0;
  const entry = named ?? (isFirstRun ? { host: socketHost(), session: "0" } : undefined);
  if (entry) checkRoom(addPane(store.layout.tree, leafOf(entry), "", "beside"));
  const enclosing = await findEnclosingSession();
  const descriptor = entry && entryDescriptor(entry, config);
  if (entry && !descriptor) checkSessionName(entry.session);
  const connection = entry && !descriptor ? await dialEntry(entry, enclosing) : undefined;

  const wall: Wall = new Wall(store, {
    config,
    logins: {
      promptingFor: (host) => wall.questions.askerFor(hostLabel(host)),
      forwardsAgent: (host) => entry?.forwardAgent === true && host.line === entry.host.line,
    },
    passive: Deno.env.has("MUX_SESSION"),
    enclosing,
  });
  wall.isFirstRun = isFirstRun;
  wall.tty.open(wall);
  if (refusal.length > 0) wall.notify(refusal.join(" - "));
  if (!fits(store.layout.tree, areaOf(wall.size))) {
    wall.model.stopSaving("panes were left out to fit the terminal");
  }
  if (entry?.host.kind === "via") wall.model.stopSaving("a --via host cannot be named in the file");
  if (descriptor) await wall.attempt(() => seatBackendEntry(wall, descriptor));
  else if (entry) wall.attempt(() => seatEntry(wall, entry, connection!));
  wall.model.start();
  const status = await wall.closed;
  // The last save's notice was never painted. After a signal there may be no terminal to tell.
  if (status === 0 && store.saveFailure) {
    console.error("%s", printable(`mux: ${store.saveFailure}`));
  }
  return status;
}
