/** Bringing back the sessions of panes that are gone. */

import type { Pane } from "../panes/pane.ts";
import { SessionPane } from "../panes/session_pane.ts";

/** What came of one pane. */
export interface Restored {
  pane: SessionPane;
  error?: unknown;
}

/** Restores each of `panes` whose session is not running. Its host is dialled, and a daemon started, if need be. */
export async function restorePanes(
  panes: readonly Pane[],
  how: "type" | "undo" = "type",
): Promise<Restored[]> {
  const byLink = Map.groupBy(
    panes.filter((pane) => pane instanceof SessionPane),
    ({ link }) => link,
  );
  const outcomes = await Promise.all([...byLink].map(async ([link, panes]): Promise<Restored[]> => {
    try {
      const { peer } = await link.reach({ start: how === "type", prompt: true });
      await link.refresh();
      // An older daemon would make a new session of it.
      if (how === "undo" && !peer.capabilities.has("saved")) return [];
    } catch (error) {
      return panes.map((pane) => ({ pane, error }));
    }
    const gone = panes.filter((pane) => !pane.isAwaited && !link.sessionOnceNamed(pane.name));
    // Two tabs may show one session.
    return Promise.all(
      new Map(gone.map((pane) => [pane.name, pane])).values().map((pane) =>
        pane.restore(how).then(() => ({ pane }), (error) => ({ pane, error }))
      ),
    );
  }));
  return outcomes.flat();
}
