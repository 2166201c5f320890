/** The panes that one viewer has floating over its tabs. */

import type { Link } from "../../wire/link.ts";
import type { SessionPane } from "../panes/session_pane.ts";
import type { Tab, Wall } from "../model/wall.ts";

/** Each tab's floating shell is a session with this before the tab's name. */
const FLOAT_STEM = "float-";

export function floatingShellName(tab: string): string {
  return (FLOAT_STEM + tab).slice(0, 64);
}

/** How the sessions of the commands that float over `tab` begin. */
export function commandFloatStem(tab: string): string {
  return `${floatingShellName(tab).slice(0, 56)}.run`;
}

export class Floats {
  /** The newest is last. */
  #all: { tab: Tab; pane: SessionPane; isShown: boolean }[] = [];

  constructor(readonly wall: Wall) {}

  /** The one in front, if any is on show. */
  over(tab: Tab | undefined): SessionPane | undefined {
    return this.#all.findLast((float) => float.tab === tab && float.isShown)?.pane;
  }

  add(tab: Tab, link: Link, session: string): SessionPane {
    const pane = this.wall.addFloat(link, session);
    this.#all.push({ tab, pane, isShown: true });
    return pane;
  }

  hide(tab: Tab | undefined): void {
    for (const float of this.#all) float.isShown &&= float.tab !== tab;
  }

  /** Shows the newest of `tab` again; false if it has none. */
  reveal(tab: Tab): boolean {
    const float = this.#all.findLast((float) => float.tab === tab);
    if (float) float.isShown = true;
    return float !== undefined;
  }

  /** Forgets those that have left, and lets go of those whose tab is not one of `tabs`. */
  keep(tabs: readonly Tab[]): void {
    const orphans = this.#all.filter(({ tab }) => !tabs.includes(tab));
    this.#all = this.#all.filter((float) =>
      !orphans.includes(float) && this.wall.floats.has(float.pane)
    );
    for (const { pane } of orphans) queueMicrotask(() => this.wall.leave(pane));
  }
}
