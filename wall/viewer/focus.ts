/** Which pane has one viewer's keyboard, and which had it before. The tab on show is that pane's. */

import type { Pane } from "../panes/pane.ts";
import type { Tab, Wall } from "../model/wall.ts";

export class Focus {
  pane: Pane | undefined;
  /** Panes in the order in which they last had it. */
  recent: Pane[] = [];
  /** The panes of its tab, and that tab's place, when it was last looked at. */
  #neighbours: readonly Pane[] = [];
  #tabIndex = 0;

  constructor(readonly wall: Wall) {}

  get tab(): Tab | undefined {
    return this.wall.tabWithId(this.pane?.tabId);
  }

  /** The pane of `tab` that has it, or would. */
  within({ panes, focus }: Tab): Pane {
    return this.recent.findLast((pane) => panes.includes(pane)) ??
      panes.find(({ key }) => key === focus) ?? panes[0];
  }

  move(pane: Pane | undefined): void {
    this.pane = pane;
    if (pane) this.recent = [...this.recent.filter((other) => other !== pane), pane];
    this.#neighbours = this.tab?.panes ?? [];
    this.#tabIndex = Math.max(0, this.wall.tabs.indexOf(this.tab!));
  }

  /** The wall has changed. The focus stays with its pane wherever that has gone, or finds an heir. */
  mend(): void {
    const present = new Set(this.wall.panes);
    this.recent = this.recent.filter((pane) => present.has(pane));
    this.move(present.has(this.pane!) ? this.pane : this.#heir());
  }

  #heir(): Pane | undefined {
    const { tabs } = this.wall, before = this.#neighbours, index = before.indexOf(this.pane!);
    const now = this.tab?.panes;
    if (!now) {
      const tab = tabs[Math.min(this.#tabIndex, tabs.length - 1)];
      return this.recent.at(-1) ?? (tab && this.within(tab));
    }

    const near = [...before.slice(0, index).reverse(), ...before.slice(index + 1)];
    return near.find((pane) => now.includes(pane)) ?? now[0];
  }
}
