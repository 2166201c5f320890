/** Opening the wall for a terminal: the files, the entry, and then its one viewer. */

import { configPath } from "../../state/config.ts";
import { stateFolder, tmuxConfigPath } from "../../state/folders.ts";
import { checkSessionName, type Host, socketHost } from "../../state/host.ts";
import { applyEdits } from "../../state/layout/edits.ts";
import { fits } from "../../state/layout/geometry.ts";
import { allLeaves, findTab, getTab, type Layout } from "../../state/layout/layout.ts";
import { placeUsably, tabOrNew } from "../../state/layout/placement.ts";
import { LayoutStore } from "../../state/layout/store.ts";
import { type Leaf, leafName, newPane, sessionKey } from "../../state/layout/tree.ts";
import { Workspaces } from "../../state/layout/workspaces.ts";
import { recallViewer, rememberViewer } from "../../state/viewer_memory.ts";
import { BAD_INPUT, MuxError } from "../../system/errors.ts";
import { newId } from "../../system/ids.ts";
import { statOf } from "../../system/paths.ts";
import { MAX_SIZE, type Size } from "../../term/screen/cell.ts";
import type { Connection } from "../../wire/connection.ts";
import { COMMANDS, RUNNER } from "../commands/table.ts";
import { readSettings } from "../config/settings.ts";
import { dialEntry, type DialledEntry, type Entry } from "../hosts/entry.ts";
import { findOwnSession } from "../hosts/own_session.ts";
import { chooseDescriptor, entryDescriptor } from "../model/backend_entry.ts";
import { createLike } from "../model/creation.ts";
import { Wall } from "../model/wall.ts";
import { successorOf } from "../panes/binding.ts";
import type { SessionPane } from "../panes/session_pane.ts";
import { arrivalFor, showDescriptor, showLeaf } from "../viewer/navigation.ts";
import { type FrontEnd, Viewer } from "../viewer/viewer.ts";

export interface Opening {
  entry?: Entry;
  /** The tab to open on, as a command would name it. */
  tab?: string;
  /** The workspace to open, which is made if need be. */
  workspace?: string;
  /** Logins that have been made already. */
  connections?: ReadonlyMap<Host, Connection>;
  notice?: string;
}

/** A wall, and the way to show it once there is a front end. */
export interface PreparedWall {
  wall: Wall;
  open(frontEnd: FrontEnd, size: Size): Viewer;
}

/** The session that the entry's name means: one that runs, or is saved, or that a pane is waiting for; or else a new one. */
function leafFor(
  { host, session }: Entry,
  { listing, running }: DialledEntry,
  layout: Layout,
): Leaf {
  const isElsewhere = (uid: string | undefined): boolean =>
    [...listing.sessions, ...listing.saved].some((one) => one.uid === uid);
  const panes = allLeaves(layout).filter((pane) =>
    pane.host === host.line && pane.session === session
  );
  const known = running ?? listing.saved.find(({ name }) => name === session);
  const waiting = panes.find(({ uid }) => uid === undefined || (!known && !isElsewhere(uid)));
  return { host: host.line, session, uid: waiting ? waiting.uid : known?.uid ?? newId() };
}

async function enterSession(viewer: Viewer, leaf: Leaf, { named = false }: Entry): Promise<void> {
  const { wall } = viewer,
    isNew = !wall.panesAndFloats.some((pane) => pane.sessionKey === sessionKey(leaf));
  const pane = showLeaf(viewer, leaf, true) as SessionPane;
  pane.isAwaited = true;
  // By then the pane has its size.
  await undefined;
  try {
    await pane.create({
      ...pane.recipe,
      restore: "type",
      ifTaken: "join",
      isAutomatic: !named,
    });
  } catch (error) {
    if (isNew) wall.leave(pane);
    throw error;
  }
}

/** Has the panes that are waiting for a session of the entry's name show it, so that it gets no second one. */
function bindEntry(store: LayoutStore, { host }: Entry, { listing, running }: DialledEntry): void {
  const panes = allLeaves(store.layout).filter((pane) =>
    pane.host === host.line && pane.uid !== undefined
  );
  if (!running || panes.some(({ uid }) => uid === running.uid)) return;
  const to = { session: running.name, uid: running.uid };
  const bindings = panes.filter((pane) =>
    !listing.sessions.some(({ uid }) => uid === pane.uid) &&
    successorOf(pane, listing, () => false) === running
  ).map((from) => ({ from, to }));
  if (bindings.length > 0) store.change([{ do: "bind", bindings }], { isSilent: true });
}

/** The key of the workspace that `text` means, after asking its homes, with `entry`'s host first. */
async function findWorkspace(
  wall: Wall,
  text: string,
  entry: Entry | undefined,
): Promise<LayoutStore> {
  const wanted = wall.workspaces.parse(text), host = entry?.host;
  const home = wanted.home ??
    (host?.kind === "ssh" || host?.kind === "quic" ? host.line : undefined);
  return (home ? await wall.homes.find({ ...wanted, home }) : undefined) ??
    await wall.workspaceFor(wanted);
}

/** `mux -w NAME`. A workspace that has tabs opens as it was left, unless a session is named too. */
async function prepareWorkspace(
  opening: Opening,
  text: string,
  say: (lines: string[]) => void,
): Promise<PreparedWall> {
  const { entry } = opening, settings = readSettings(COMMANDS), ownSession = await findOwnSession();
  const agentHost = entry?.forwardAgent ? entry.host.line : undefined;
  const wall = new Wall(new LayoutStore(stateFolder()), { settings, agentHost, ownSession });
  const { workspaces } = wall,
    { name } = workspaces.parse(text),
    wanted = entry && entryDescriptor(entry, settings.config);
  for (const [host, connection] of opening.connections ?? []) wall.hosts.to(host).adopt(connection);
  if (entry?.host.kind === "via") {
    throw new MuxError("a --via host cannot be in a workspace", { status: BAD_INPUT });
  }
  const isKnown = entry && !entry.named &&
    workspaces.find({ name, home: workspaces.homeFor(entry.host.line) });
  const dialled = entry && !wanted && !isKnown ? await dialEntry(entry, ownSession) : undefined;
  if (dialled) {
    await wall.store.recordHosts([entry!.host.line]);
    wall.hosts.to(entry!.host).adopt(dialled.connection);
  }
  const workspace = await findWorkspace(wall, text, entry),
    isNew = workspace.layout.tabs.length === 0;
  if (workspace.refusal) say(workspace.describeRefusal());
  const tab = opening.tab === undefined ? undefined : getTab(wall.tabsOf(workspace), opening.tab);
  const descriptor = wanted && (isNew || entry.named)
    ? await chooseDescriptor(wall, wanted).catch(() => wanted)
    : undefined;
  const open = (frontEnd: FrontEnd, size: Size): Viewer => {
    const viewer = new Viewer(wall, frontEnd, RUNNER, { size, passive: ownSession?.isInside });
    const memory = recallViewer(wall.store.folder), left = wall.tabWithId(memory?.tab);
    const first = tab ??
      (left?.workspace === workspace && !workspace.file.home
        ? left
        : viewer.focus.lastTabOf(workspace));
    if (opening.notice) viewer.notify(opening.notice);
    viewer.open(memory, () => {
      viewer.focus.move(first && viewer.focus.within(first));
      viewer.focus.workspace = workspace;
      const arrival = arrivalFor(viewer);
      if (descriptor) viewer.attempt(() => showDescriptor(viewer, descriptor, true));
      else if (entry?.named) {
        const leaf = leafFor(entry, dialled!, workspace.layout);
        if (isNew) arrival.add(newPane(leaf));
        viewer.attempt(() => enterSession(viewer, leaf, entry));
      } else if (isNew) viewer.attempt(() => createLike(wall, undefined, arrival, {}, entry?.host));
    });
    wall.start();
    return viewer;
  };
  return { wall, open };
}

/** Does all that may ask or fail on the plain terminal. `say` prints there. */
export async function prepareWall(
  opening: Opening,
  say: (lines: string[]) => void,
): Promise<PreparedWall> {
  if (opening.workspace !== undefined) {
    return await prepareWorkspace(opening, opening.workspace, say);
  }
  const settings = readSettings(COMMANDS),
    store = new LayoutStore(stateFolder()),
    workspaces = new Workspaces(store);
  const everything = (): Layout => ({
    tabs: workspaces.all.flatMap(({ layout }) => layout.tabs),
    comments: [],
  });
  const refusal = workspaces.all.flatMap((one) => one.describeRefusal());
  if (refusal.length > 0) say(refusal);
  const used = workspaces.withKey(recallViewer(store.folder)?.workspaces?.at(-1)) ?? store;
  const tab = opening.tab === undefined ? undefined : ([used, ...workspaces.all].values()
    .map(({ layout }) => findTab(layout.tabs, opening.tab!)).find(Boolean) ??
    getTab([], opening.tab)).id;
  const isFirstRun = !store.existed && store.hosts.length === 0 && workspaces.inUse.length === 0;
  const entry = opening.entry ?? (isFirstRun ? { host: socketHost(), session: "0" } : undefined);
  const ownSession = await findOwnSession();
  const isOwn = ({ host, session, uid }: Leaf): boolean =>
    uid ? uid === ownSession!.uid : host === socketHost().line && session === ownSession!.name;
  // Before the entry is added, which would be saved.
  if (ownSession?.isInside && allLeaves(everything()).some(isOwn)) {
    workspaces.stopSaving(`this mux runs inside ${ownSession.name}`);
  }
  const wanted = entry && entryDescriptor(entry, settings.config);
  const connections = new Map(opening.connections);
  let leaf: Leaf | undefined;
  if (entry && !wanted) {
    const trial = newPane({ host: entry.host.line, session: checkSessionName(entry.session) });
    if (!allLeaves(everything()).some((other) => leafName(other) === leafName(trial))) {
      const wide = { x: 0, y: 0, ...MAX_SIZE };
      const spot = placeUsably(used.layout, trial, { tab: tabOrNew(used.layout.tabs[0]) }, wide);
      applyEdits(used.layout, [{ do: "add", pane: trial, spot }]);
    }
    const dialled = await dialEntry(entry, ownSession);
    connections.set(entry.host, dialled.connection);
    for (const one of workspaces.all) bindEntry(one, entry, dialled);
    leaf = leafFor(entry, dialled, everything());
  }
  const agentHost = entry?.forwardAgent ? entry.host.line : undefined;
  const wall = new Wall(store, { settings, workspaces, agentHost, ownSession });
  const descriptor = wanted && await chooseDescriptor(wall, wanted).catch(() => wanted);

  const open = (frontEnd: FrontEnd, size: Size): Viewer => {
    const viewer = new Viewer(wall, frontEnd, RUNNER, {
      size,
      passive: ownSession?.isInside,
    });
    const memory = recallViewer(store.folder);
    if (opening.notice) viewer.notify(opening.notice);
    if (refusal.length > 0) viewer.notify(refusal.join(" - "));
    else if (!memory && !statOf(configPath()) && tmuxConfigPath()) {
      viewer.notify("`mux import tmux --write` brings your tmux config along");
    }
    viewer.open(memory, () => {
      const named = wall.tabWithId(tab);
      if (named) viewer.focus.move(viewer.focus.within(named));
      const hindrance = entry?.host.kind === "via"
        ? "a --via host cannot be named in the file"
        : !fits(viewer.tab?.tree, viewer.arrangement.area) &&
          "panes were left out to fit the terminal";
      if (hindrance) viewer.notify(`layout not saved: ${workspaces.stopSaving(hindrance)}`);
      for (const [host, connection] of connections) wall.hosts.to(host).adopt(connection);
      if (descriptor) viewer.attempt(() => showDescriptor(viewer, descriptor, true));
      else if (leaf) viewer.attempt(() => enterSession(viewer, leaf, entry!));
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
