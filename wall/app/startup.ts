/** Opening the wall for a terminal: the files, the entry, and then its one viewer. */

import { stateFolder } from "../../state/folders.ts";
import { checkSessionName, type Host, socketHost } from "../../state/host.ts";
import { fits } from "../../state/layout/geometry.ts";
import { allLeaves, checkLimits, MAIN_TAB, tabNamed } from "../../state/layout/layout.ts";
import { LayoutStore } from "../../state/layout/store.ts";
import { keyOf, type Leaf } from "../../state/layout/tree.ts";
import { recallViewer, rememberViewer } from "../../state/viewer_memory.ts";
import { codeOf, MuxError } from "../../system/errors.ts";
import { MAX_SIZE, type Size } from "../../term/screen/cell.ts";
import type { Connection } from "../../wire/connection.ts";
import { chooseDescriptor, entryDescriptor } from "../model/backend_entry.ts";
import { COMMANDS, RUNNER } from "../commands/table.ts";
import { findOwnSession } from "../hosts/own_session.ts";
import { dialEntry, type Entry } from "../hosts/entry.ts";
import { showDescriptor, showLeaf } from "../viewer/navigation.ts";
import { creationOf, type SessionPane } from "../panes/session_pane.ts";
import { placeUsably } from "../model/placement.ts";
import { readSettings } from "../config/settings.ts";
import { type FrontEnd, Viewer } from "../viewer/viewer.ts";
import { Wall } from "../model/wall.ts";

export interface Opening {
  entry?: Entry;
  /** The tab to open on. */
  tab?: string;
  /** Logins that have been made already. */
  connections?: ReadonlyMap<Host, Connection>;
  notice?: string;
}

/** A wall, and the way to show it once there is a front end. */
export interface PreparedWall {
  wall: Wall;
  open(frontEnd: FrontEnd, size: Size): Viewer;
}

async function enterSession(viewer: Viewer, { host, session }: Entry): Promise<void> {
  const { wall } = viewer, leaf = { host: host.line, session };
  const isNew = !wall.panes.some(({ key }) => key === keyOf(leaf));
  const pane = showLeaf(viewer, leaf, true) as SessionPane, { cwd, run } = pane.leaf;
  pane.isAwaited = true;
  // By then the pane has its size.
  await undefined;
  try {
    await pane.create({
      ...run === undefined ? { cwd, orJoin: true } : creationOf(pane.leaf),
      restore: "type",
    });
  } catch (error) {
    if (codeOf(error) === "exists") return pane.onSessionList();
    if (isNew) wall.leave(pane);
    throw error;
  }
}

/** Does all that may ask or fail on the plain terminal. `say` prints there. */
export async function prepareWall(
  opening: Opening,
  say: (lines: string[]) => void,
): Promise<PreparedWall> {
  const settings = readSettings(COMMANDS), store = new LayoutStore(stateFolder());
  const refusal = store.describeRefusal(), { tab } = opening;
  if (refusal.length > 0) say(refusal);
  if (tab !== undefined && !tabNamed(store.layout, tab)) {
    throw new MuxError(`no tab named ${tab}`, { hint: "`mux w list` lists the tabs" });
  }
  const isFirstRun = !store.existed && store.hosts.length === 0;
  const entry = opening.entry ?? (isFirstRun ? { host: socketHost(), session: "0" } : undefined);
  const ownSession = await findOwnSession();
  const isShown = ({ host, session }: Leaf): boolean =>
    host === socketHost().line && ownSession!.names.includes(session);
  // Before the entry is added, which would be saved.
  if (ownSession && allLeaves(store.layout).some(isShown)) {
    store.savingOff ??= `this mux runs inside ${ownSession.names[0]}`;
  }
  const wanted = entry && entryDescriptor(entry, settings.config);
  const connections = new Map(opening.connections);
  if (entry && !wanted) {
    const leaf = { host: entry.host.line, session: checkSessionName(entry.session) };
    const spot = { tab: store.layout.tabs[0]?.name ?? MAIN_TAB, anchor: "" };
    const isKnown = allLeaves(store.layout).some((other) => keyOf(other) === keyOf(leaf));
    if (!isKnown) {
      checkLimits(
        placeUsably(store.layout, leaf, spot, { x: 0, y: 0, ...MAX_SIZE }).edit(store.layout),
      );
    }
    connections.set(entry.host, await dialEntry(entry, ownSession));
  }
  const agentHost = entry?.forwardAgent ? entry.host.line : undefined;
  const wall = new Wall(store, { settings, agentHost, ownSession });
  const descriptor = wanted && await chooseDescriptor(wall, wanted).catch(() => wanted);

  const open = (frontEnd: FrontEnd, size: Size): Viewer => {
    const viewer = new Viewer(wall, frontEnd, RUNNER, {
      size,
      passive: ownSession !== undefined,
    });
    const memory = recallViewer(store.folder);
    if (opening.notice) viewer.notify(opening.notice);
    if (refusal.length > 0) viewer.notify(refusal.join(" - "));
    viewer.open(tab === undefined ? memory : { zoomed: memory?.zoomed ?? [], tab }, () => {
      const hindrance = entry?.host.kind === "via"
        ? "a --via host cannot be named in the file"
        : !fits(viewer.tab?.tree, viewer.arrangement.area) &&
          "panes were left out to fit the terminal";
      if (hindrance) viewer.notify(`layout not saved: ${store.savingOff ??= hindrance}`);
      for (const [host, connection] of connections) wall.links.to(host).adopt(connection);
      if (descriptor) viewer.attempt(() => showDescriptor(viewer, descriptor, true));
      else if (entry) viewer.attempt(() => enterSession(viewer, entry));
    });
    wall.start();
    return viewer;
  };
  return { wall, open };
}

/** Saves how `viewer` was left, for the next one. */
export async function leaveViewer(viewer: Viewer): Promise<void> {
  const { wall, wall: { store }, memory } = viewer;
  const isKept = viewer.canAnswer && store.savingOff === undefined;
  if (isKept) wall.saveFocus();
  viewer.close();
  if (isKept) await rememberViewer(store.folder, memory).catch(() => {});
}
