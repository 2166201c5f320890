/** Giving a new pane a new session. */

import { another, leafOf } from "../../backends/descriptors.ts";
import type { Descriptor } from "../../state/backend_store.ts";
import { type Host, parseHost } from "../../state/host.ts";
import { flatten, type Rect } from "../../state/layout/geometry.ts";
import { newPane, type PaneNode } from "../../state/layout/tree.ts";
import { waitAtMost } from "../../system/clock.ts";
import { codeOf, MuxError } from "../../system/errors.ts";
import { newId } from "../../system/ids.ts";
import { absolute } from "../../system/paths.ts";
import type { Size } from "../../term/screen/cell.ts";
import type { Link } from "../../wire/link.ts";
import type { Creation } from "../../wire/protocol.ts";
import { BackendPane } from "../panes/backend_pane.ts";
import type { Pane } from "../panes/pane.ts";
import type { SessionPane } from "../panes/session_pane.ts";
import type { Tab, Wall } from "./wall.ts";

/** A session is created after its pane has been saved, unless the lock is held for longer than this. */
const SAVE_PATIENCE_MS = 2000;

/** How a new pane comes onto the wall. */
export interface Arrival {
  /** Puts `node` in the layout. */
  add(node: PaneNode): Pane;
  /** What a tab has room for, where no viewer gives the pane a size. */
  area?: Rect;
}

/** What a new session is asked to be. With no `name` it gets a number, after `stem` if that is given. */
export type Wanted = Partial<Creation> & { name?: string; stem?: string };

/** The lowest number that, after `stem`, names no pane, and no running or saved session of `link`'s host. */
function freeSessionName(wall: Wall, link: Link, stem = ""): string {
  const panes = wall.panesAndFloats.filter(({ host }) => host.line === link.host.line);
  const taken = new Set([...link.sessions, ...link.saved, ...panes].map(({ name }) => name));
  let number = 0;
  while (taken.has(stem + number)) number++;
  return stem + number;
}

function sizeIn(area: Rect, tab: Tab, { key }: Pane): Size | undefined {
  const tile = flatten(tab.tree, area, key).find((tile) => tile.key === key);
  return tile && { cols: tile.cols, rows: tile.rows - 1 };
}

/** Adds a pane on a new session of `link`'s host. The pane is saved first, so that no session is left that no wall names. */
export async function createPane(
  wall: Wall,
  link: Link,
  { add, area }: Arrival,
  { name, stem, ...creation }: Wanted = {},
): Promise<SessionPane> {
  const naming: Partial<Creation> = name === undefined
    ? { isAutomatic: true, ifTaken: "rename" }
    : {};
  if (name !== undefined && !creation.ifTaken && link.sessionNamed(name)) {
    throw new MuxError(`a session named ${name} already exists`, { code: "exists" });
  }
  wall.workspaces.refresh();
  const session = name ?? freeSessionName(wall, link, stem);
  const pane = add(newPane({ host: link.host.line, session, uid: newId() })) as SessionPane;
  const size = area && sizeIn(area, wall.tabWithId(pane.tabId)!, pane);
  pane.isAwaited = true;
  await waitAtMost(SAVE_PATIENCE_MS, wall.workspaces.saved(), wall.clock);
  try {
    await pane.create({ size, ...naming, ...creation });
    return pane;
  } catch (error) {
    // A request that left just before the connection broke may have made the session.
    if (codeOf(error) !== "lost" || !pane.attachment) wall.leave(pane);
    throw error;
  }
}

/** Adds the pane of a backend's `descriptor`, which is saved first. */
export function addBackendPane(wall: Wall, descriptor: Descriptor, { add }: Arrival): BackendPane {
  wall.backends.store.put(descriptor);
  try {
    return add(newPane(leafOf(descriptor))) as BackendPane;
  } catch (error) {
    if (!descriptor.reference && !descriptor.carried) wall.backends.discard(descriptor);
    throw error;
  }
}

/** Adds a pane on a new session of the same host and kind as `model`, in the same folder; with no model, on `host`. */
export async function createLike(
  wall: Wall,
  model: Pane | undefined,
  arrival: Arrival,
  wanted: Wanted = {},
  host: Host = model?.host ?? parseHost(wall.names.local),
): Promise<Pane> {
  const { command, cwd, name } = wanted;
  if (host.kind === "away") throw new MuxError(`${host.label} is not a host of this machine`);
  if (model instanceof BackendPane && model.descriptor && !command && !cwd && !name) {
    const pane = addBackendPane(wall, another(model.descriptor), arrival);
    pane.beside = model.session;
    return pane;
  }
  const place = cwd === undefined
    ? { cwdOf: model?.leaf.uid }
    : { cwd: host.kind === "sock" ? absolute(cwd) : cwd };
  return await createPane(wall, wall.hosts.to(host), arrival, { ...wanted, ...place });
}
