/** Opening the wall: the files, the entry, and then the terminal. */

import { messageOf, MuxError } from "../state/errors.ts";
import { fits } from "../state/geometry.ts";
import { checkSessionName, type Host, hostLabel, socketHost } from "../state/host.ts";
import { checkRoom, LayoutStore } from "../state/layout_store.ts";
import { stateFolder } from "../state/paths.ts";
import type { Preferences } from "../state/preferences.ts";
import { addPane, contains, keyOf, type Leaf } from "../state/tree.ts";
import { printable } from "../term/unicode.ts";
import { readConfig } from "../wire/config.ts";
import type { Connection } from "../wire/connection.ts";
import { dial } from "../wire/dial.ts";
import { enclosingError, findEnclosingSession, isEnclosing } from "../wire/enclosing.ts";
import type { SessionIdentity, SessionSeat } from "../wire/session_seat.ts";
import { areaOf } from "./arrangement.ts";
import { entryDescriptor, seatBackendEntry } from "./backend_entry.ts";
import { Wall } from "./wall.ts";

/** The session that the command line names. */
export interface Entry {
  host: Host;
  session: string;
  forwardAgent?: boolean;
  /** The command line named the session, rather than leaving it to the default. */
  named?: boolean;
  /** What the command line says in place of the host's preferences. */
  overrides?: Partial<Preferences>;
}

/** What habit types in the place of a host, and the command that does the same. */
const TMUX_COMMANDS: readonly [RegExp, string][] = [
  [/^(at|attach|attach-session)$/, "mux"],
  [/^(new|new-session)$/, "mux -s NAME"],
  [/^(list|list-sessions)$/, "mux ls"],
  [/^kill-session$/, "mux a end NAME"],
  [/^kill-server$/, "mux d stop --force"],
];

function leafOf({ host, session }: Entry): Leaf {
  return { host: host.line, session };
}

/** Connects to the entry's host, and refuses the session that this process runs inside. */
export async function dialEntry(entry: Entry, enclosing?: SessionIdentity): Promise<Connection> {
  const { host, forwardAgent } = entry;
  const connection = await dial(host, { start: true, prompting: "terminal", forwardAgent }).catch(
    (error) => {
      if (host.kind === "sock") throw error;
      const meant = TMUX_COMMANDS.find(([pattern]) => pattern.test(host.line))?.[1];
      const advice = meant &&
        { hint: `that word was taken for a host; did you mean \`${meant}\`?` };
      throw new MuxError(`${hostLabel(host)}: ${messageOf(error)}`, { ...error, ...advice });
    },
  );
  const sessions = enclosing ? (await connection.list()).sessions : [];
  if (isEnclosing(enclosing, connection.hello.instance, sessions, entry.session)) {
    throw enclosingError(entry.session);
  }
  return connection;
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
