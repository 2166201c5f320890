/** The highlight and the keys of each pane's chooser. */

import { byPlace, formatKey, type Key } from "../../term/input/keys.ts";
import { cancels, stepOf } from "../widgets/line_edit.ts";
import type { Card, Pane } from "../panes/pane.ts";

type Chooser = NonNullable<Card["chooser"]>;

/** A key acts on the chooser that was last shown, so one that nobody has seen is never answered. */
export class Choosers {
  readonly #shown = new WeakMap<Pane, { generation: number; index: number }>();

  /** Notes that `chooser` is on show, and returns its highlighted row. */
  show(pane: Pane, { generation }: Chooser): number {
    const last = this.#shown.get(pane), index = last?.generation === generation ? last.index : 0;
    this.#shown.set(pane, { generation, index });
    return index;
  }

  press(pane: Pane, { rows }: Chooser, key: Key): void {
    const shown = this.#shown.get(pane), name = formatKey(byPlace(key)), last = rows.length - 1;
    if (!shown) return;
    if (name === "Enter") pane.choose(shown.generation, shown.index);
    // Cancel is the last row.
    else if (cancels(key)) pane.choose(shown.generation, last);
    else shown.index = Math.max(0, Math.min(shown.index + (stepOf(name) ?? 0), last));
  }
}
