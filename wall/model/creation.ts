/** Giving a new pane a new session. */

import { another, leafOf } from "../../backends/descriptors.ts";
import type { Descriptor } from "../../state/backend_store.ts";
import { parseHost } from "../../state/host.ts";
import { allLeaves, checkLimits, type Edit } from "../../state/layout/layout.ts";
import { keyOf, type Leaf } from "../../state/layout/tree.ts";
import { delay, waitAtMost } from "../../system/clock.ts";
import { codeOf, MuxError } from "../../system/errors.ts";
import { absolute } from "../../system/paths.ts";
import type { Link } from "../../wire/link.ts";
import type { Creation } from "../../wire/protocol.ts";
import { BackendPane } from "../panes/backend_pane.ts";
import type { Pane } from "../panes/pane.ts";
import type { SessionPane } from "../panes/session_pane.ts";
import type { Placement } from "./placement.ts";
import type { Wall } from "./wall.ts";

/** Names tried when others keep taking the one that looked free. */
const NAMING_ATTEMPTS = 8;
/**
 * A session is created after its pane has been saved, unless the lock is held for longer than this.
 * Only the save tells whether another wall has taken the name, so this must outlast a busy disk.
 */
const SAVE_PATIENCE_MS = 2000;
const QUICK_COMMAND_MS = 100;

/** How a new pane comes onto the wall. */
export interface Arrival {
  place(leaf: Leaf): Placement;
  /** Told at once, so that the pane has its size and the keyboard before its session exists. */
  added?(pane: Pane): void;
}

/** The lowest number that, after `stem`, names no pane, and no running or saved session of `link`'s host. */
export function freeSessionName(
  wall: Wall,
  link: Link,
  stem = "",
  tried = new Set<string>(),
): string {
  const keys = new Set([...wall.panes, ...wall.floats].map(({ key }) => key));
  for (let number = 0;; number++) {
    const session = stem + number;
    const isTaken = tried.has(session) || link.sessionNamed(session) ||
      link.savedNames.includes(session) ||
      keys.has(keyOf({ host: link.host.line, session }));
    if (!isTaken) return session;
  }
}

/** Adds and saves a pane; undefined if another wall turns out to have saved that name first. */
async function claim(wall: Wall, leaf: Leaf, arrival: Arrival): Promise<SessionPane | undefined> {
  const { tab, edit } = arrival.place(leaf);
  let isLost = false;
  const noting: Edit = (layout) => {
    isLost ||= allLeaves(layout).some((other) => keyOf(other) === keyOf(leaf));
    return isLost ? layout : edit(layout);
  };
  const pane = wall.add(leaf, { tab, edit: noting }) as SessionPane;
  pane.isAwaited = true;
  arrival.added?.(pane);
  await waitAtMost(SAVE_PATIENCE_MS, wall.store.saved(), wall.clock);
  if (isLost) pane.disown();
  return isLost ? undefined : pane;
}

/** A script's command can end before any wall has heard of its session, and so would leave a `gone` pane. */
async function leaveIfOver(wall: Wall, pane: SessionPane): Promise<void> {
  await delay(QUICK_COMMAND_MS, undefined, wall.clock);
  await pane.link.refresh();
  const { link: { status }, identity } = pane;
  if (status.kind === "answered" && status.listing.ended.includes(identity!.id)) wall.leave(pane);
}

/**
 * Adds a pane on a new session of `link`'s host, by default under the lowest free number. The pane
 * is saved first, so that no session is left that no wall names.
 */
export async function createPane(
  wall: Wall,
  link: Link,
  arrival: Arrival,
  { name, ...creation }: Partial<Creation> & { name?: string } = {},
): Promise<SessionPane> {
  const tried = new Set<string>(), host = link.host.line;
  const nextName = (): string => {
    wall.store.refresh();
    const session = name ?? freeSessionName(wall, link, "", tried);
    const isTaken = tried.has(session) || link.sessionNamed(session) ||
      wall.panes.some(({ key }) => key === keyOf({ host, session }));
    if (isTaken) {
      throw new MuxError(`a session named ${session} already exists`, { code: "exists" });
    }
    tried.add(session);
    return session;
  };
  let pane: SessionPane | undefined;
  while (!pane) pane = await claim(wall, { host, session: nextName() }, arrival);
  for (;;) {
    try {
      await pane.create(creation);
      if (!wall.attaches && creation.command) await leaveIfOver(wall, pane);
      return pane;
    } catch (error) {
      const code = codeOf(error);
      if (code !== "exists" || name !== undefined || tried.size >= NAMING_ATTEMPTS) {
        // A request that left just before the connection broke may have made the session.
        if (code !== "lost" || !pane.attachment) wall.leave(pane);
        throw error;
      }
      pane.isAwaited = true;
      wall.renamed(pane, nextName());
    }
  }
}

/** Adds the pane of a backend's `descriptor`, which is saved first. */
export function addBackendPane(wall: Wall, descriptor: Descriptor, arrival: Arrival): BackendPane {
  const leaf = leafOf(descriptor), placement = arrival.place(leaf);
  checkLimits(placement.edit(wall.store.layout));
  wall.backends.store.put(descriptor);
  const pane = wall.add(leaf, placement) as BackendPane;
  arrival.added?.(pane);
  return pane;
}

/** Adds a pane on a new session of the same host and kind as `model`, in the same folder. */
export async function createLike(
  wall: Wall,
  model: Pane | undefined,
  arrival: Arrival,
  creation: Parameters<typeof createPane>[3] = {},
): Promise<Pane> {
  const isPlain = !creation.command && !creation.cwd && !creation.name;
  if (model instanceof BackendPane && model.descriptor && isPlain) {
    const pane = addBackendPane(wall, another(model.descriptor), arrival);
    pane.beside = model.session;
    return pane;
  }
  const link = wall.links.to(model?.host ?? parseHost(wall.names.local));
  const { cwd } = creation;
  const place = cwd === undefined
    ? { cwdOf: model?.leaf.session }
    : { cwd: link.host.kind === "sock" ? absolute(cwd) : cwd };
  return await createPane(wall, link, arrival, { ...creation, ...place });
}
