/** Which of its tabs' floats one viewer has on show. */

import type { Tab } from "../model/wall.ts";
import type { Pane } from "../panes/pane.ts";

export class Floats {
  /** The one in front is last. */
  readonly #shown = new WeakMap<Tab, Pane[]>();

  /** The one in front, if any is on show. */
  over(tab: Tab | undefined): Pane | undefined {
    return tab && this.#shown.get(tab)?.findLast((pane) => tab.floatPanes.includes(pane));
  }

  show(tab: Tab, pane: Pane): void {
    const others = this.#shown.get(tab)?.filter((one) =>
      one !== pane && tab.floatPanes.includes(one)
    );
    this.#shown.set(tab, [...others ?? [], pane]);
  }

  hide(tab: Tab | undefined): void {
    if (tab) this.#shown.delete(tab);
  }
}
