/** Bringing back the sessions of panes that are gone. */

import { parseHost } from "../../state/host.ts";
import { type Layout, leavesAndFloats } from "../../state/layout/layout.ts";
import { waitAtMost } from "../../system/clock.ts";
import { DEFAULT_SIZE } from "../../term/screen/cell.ts";
import { Attachment } from "../../wire/attachment.ts";
import type { Creation } from "../../wire/protocol.ts";
import type { Pane } from "../panes/pane.ts";
import { namingOf, SessionPane } from "../panes/session_pane.ts";
import type { Wall } from "./wall.ts";

/** Undo does not wait longer for a host. A session that it has missed is `gone`, or leaves again. */
const UNDO_PATIENCE_MS = 3000;

/** What came of one pane. */
export interface Restored {
  pane: SessionPane;
  error?: unknown;
}

/** Restores each of `panes` whose session is not running. Its host is dialled, and a daemon started, if need be. */
export async function restorePanes(panes: readonly Pane[]): Promise<Restored[]> {
  const byLink = Map.groupBy(
    panes.filter((pane) => pane instanceof SessionPane),
    ({ link }) => link,
  );
  const outcomes = await Promise.all([...byLink].map(async ([link, panes]): Promise<Restored[]> => {
    try {
      await link.reach({ start: true, prompt: true });
      await link.refresh();
    } catch (error) {
      return panes.map((pane) => ({ pane, error }));
    }
    const ended = link.status.kind === "answered" ? link.status.listing.ended : [];
    const gone = panes.filter(({ isAwaited, info, leaf }) =>
      !isAwaited && !info && !ended.some(({ uid }) => uid === leaf.uid)
    );
    // Two tabs may show one session.
    return Promise.all(
      new Map(gone.map((pane) => [pane.sessionKey, pane])).values().map((pane) =>
        pane.restore().then(() => ({ pane }), (error) => ({ pane, error }))
      ),
    );
  }));
  return outcomes.flat();
}

/** Takes back the ends of the sessions that `layout` has and `wall` lacks, before any wall sees their panes again. */
export async function undoEnds(wall: Wall, layout: Layout): Promise<void> {
  const returning = layout.tabs.flatMap(leavesAndFloats).filter(({ key, uid }) =>
    uid && !wall.paneWithKey(key)
  );
  const attempts = returning.map(async ({ host, session: name, uid }) => {
    const connection = await wall.hosts.to(parseHost(host)).reach({ prompt: true });
    const create: Creation = { size: DEFAULT_SIZE, restore: "undo", ...namingOf(name) };
    const attachment = new Attachment(connection, { name, uid, create, output: "none" });
    await attachment.ready.finally(() => attachment.detach());
  });
  await waitAtMost(UNDO_PATIENCE_MS, Promise.allSettled(attempts), wall.clock);
}
