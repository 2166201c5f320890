/** Tabs that have the ids of others: the two halves of a move, or a workspace's file that has been copied. */

import type { Edit } from "../../state/layout/edits.ts";
import { leavesAndFloats, type TabLayout } from "../../state/layout/layout.ts";
import type { ChangeOptions, LayoutStore } from "../../state/layout/store.ts";
import type { Workspaces } from "../../state/layout/workspaces.ts";
import { type Clock, Timer } from "../../system/clock.ts";
import type { Homes } from "./homes.ts";
import { idsOf } from "./matching.ts";

/** A tab is in two workspaces for a moment as it moves. For longer than this, it has been copied. */
const MOVING_MS = 3000;

type StoredTab = TabLayout & { workspace: LayoutStore };

/** What it needs of a wall. */
interface RepeatOwner {
  readonly workspaces: Workspaces;
  readonly homes: Pick<Homes, "canStore">;
  readonly attaches: boolean;
  readonly onlyReads: boolean;
  editIn(changes: readonly [LayoutStore, readonly Edit[]][], options: ChangeOptions): void;
}

export class RepeatedTabs {
  readonly #timer: Timer;

  constructor(readonly wall: RepeatOwner, clock: Clock) {
    this.#timer = new Timer(() => {
      // The other half of a move may be waiting for a home that is down.
      const isSure = wall.workspaces.inUse.every(({ file: { home } }) =>
        !home || wall.homes.canStore(home)
      );
      if (isSure) this.#renumber();
      else this.#timer.set(MOVING_MS);
    }, clock);
  }

  /** The tabs to show, each id once. Undefined if it has edited the workspaces instead, and so been asked again. */
  distinct(): StoredTab[] | undefined {
    const { shown = [], repeated } = this.#sort(),
      taken = new Set(repeated && shown.flatMap(idsOf));
    // What is left of a tab that has moved shares only its id with that.
    const isApart = repeated?.every((tab) =>
      !leavesAndFloats(tab).some(({ key }) => taken.has(key))
    );
    if (isApart && !this.wall.onlyReads) return void this.#renumber();
    if (repeated && this.wall.attaches) this.#timer.ensure(MOVING_MS);
    else this.#timer.clear();
    return shown;
  }

  close(): void {
    this.#timer.clear();
  }

  #sort(): Partial<Record<"shown" | "repeated", StoredTab[]>> {
    const seen = new Set<string>();
    const tabs = this.wall.workspaces.all.flatMap((workspace) =>
      workspace.layout.tabs.map((tab) => ({ ...tab, workspace }))
    );
    return Object.groupBy(tabs, (tab) => {
      const ids = idsOf(tab);
      if (ids.some((id) => seen.has(id))) return "repeated";
      for (const id of ids) seen.add(id);
      return "shown";
    });
  }

  #renumber(): void {
    const { shown = [], repeated = [] } = this.#sort(), keys = shown.flatMap(idsOf);
    const changes = repeated.map(({ id, workspace }): [LayoutStore, Edit[]] => [
      workspace,
      [{ do: "renumber", tab: id, keys, salt: workspace.name }],
    ]);
    if (changes.length > 0) this.wall.editIn(changes, { isSilent: true });
  }
}
