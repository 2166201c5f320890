/** Which pane has one viewer's keyboard, and which had it before. The tab on show is that pane's. */

import type { LayoutStore } from "../../state/layout/store.ts";
import type { Tab, Wall } from "../model/wall.ts";
import type { Pane } from "../panes/pane.ts";

export class Focus {
  pane: Pane | undefined;
  /** How often it has gone to another pane. */
  moves = 0;
  /** Panes in the order in which they last had it. */
  recent: Pane[] = [];
  /** The panes of its tab, and that tab's place, when it was last looked at. */
  #neighbours: readonly Pane[] = [];
  #tabIndex = 0;

  /** That of its pane, or the last that it was in. */
  workspace: LayoutStore;
  /** The keys of workspaces, the last used last. */
  visited: string[] = [];

  constructor(readonly wall: Wall) {
    this.workspace = wall.store;
  }

  /** The tab of `workspace` that it was last in, or else the one that any machine was. */
  lastTabOf(workspace: LayoutStore): Tab | undefined {
    const { wall } = this, tabs = wall.tabsOf(workspace);
    const pane = this.recent.findLast(({ tabId }) =>
      wall.tabWithId(tabId)?.workspace === workspace
    );
    return wall.tabWithId(pane?.tabId) ?? tabs.find(({ isCurrent }) => isCurrent) ?? tabs[0];
  }

  get tab(): Tab | undefined {
    return this.wall.tabWithId(this.pane?.tabId);
  }

  /** The pane of `tab` that has it, or would. */
  within({ panes, focus }: Tab): Pane {
    return this.recent.findLast((pane) => panes.includes(pane)) ??
      panes.find(({ key }) => key === focus) ?? panes[0];
  }

  /** Has it come back to `panes`, as if it had just been in each. */
  prefer(panes: readonly Pane[]): void {
    const last = [...new Set([...panes, ...this.pane ? [this.pane] : []])];
    this.recent = [...this.recent.filter((pane) => !last.includes(pane)), ...last];
  }

  move(pane: Pane | undefined): void {
    if (pane !== this.pane) this.moves++;
    this.pane = pane;
    if (pane) this.recent = [...this.recent.filter((other) => other !== pane), pane];
    this.#neighbours = this.tab?.panes ?? [];
    const { key } = this.workspace = this.tab?.workspace ?? this.workspace;
    if (pane && this.visited.at(-1) !== key) {
      this.visited = [...this.visited.filter((one) => one !== key), key];
    }
    this.#tabIndex = Math.max(0, this.wall.tabsOf(this.workspace).indexOf(this.tab!));
  }

  /** The wall has changed. The focus stays with its pane wherever that has gone, or finds an heir. */
  mend(): void {
    const present = new Set(this.wall.panes);
    this.recent = this.recent.filter((pane) => present.has(pane));
    this.move(present.has(this.pane!) ? this.pane : this.#heir());
  }

  #heir(): Pane | undefined {
    const { wall } = this,
      tabs = wall.tabsOf(this.workspace),
      before = this.#neighbours,
      index = before.indexOf(this.pane!);
    const now = this.tab?.panes;
    if (!now) {
      const used = this.recent.findLast(({ tabId }) =>
        tabs.length === 0 || tabs.includes(wall.tabWithId(tabId)!)
      );
      const tab = tabs[Math.min(this.#tabIndex, tabs.length - 1)] ?? wall.tabs[0];
      return used ?? (tab && this.within(tab));
    }

    const near = [...before.slice(0, index).reverse(), ...before.slice(index + 1)];
    return near.find((pane) => now.includes(pane)) ?? now[0];
  }
}
