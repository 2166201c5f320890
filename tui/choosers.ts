/** The highlight and the keys of each pane's chooser. */

import { formatKey, type Key } from "../term/input/keys.ts";
import type { Card, Seat } from "../wall/panes/pane.ts";
import type { ViewProps } from "./ink/mod.ts";
import { cancels } from "./line_edit.ts";
import { stepOf } from "./picker/state.ts";

/** The border, the title, two lines of trouble and the footer. */
const CHROME_ROWS = 6;

type Chooser = NonNullable<Card["chooser"]>;

/** A key acts on the chooser that was last drawn, so one that nobody has seen is never answered. */
export class Choosers {
  readonly #drawn = new WeakMap<Seat, { generation: number; index: number }>();

  viewOf(seat: Seat, { heading, detail, chooser }: Card, height: number): ViewProps<"Chooser"> {
    const { generation, rows } = chooser!, last = this.#drawn.get(seat);
    const index = last?.generation === generation ? last.index : 0;
    this.#drawn.set(seat, { generation, index });
    const room = Math.max(1, height - CHROME_ROWS);
    const top = Math.max(0, Math.min(index - (room >> 1), rows.length - room));
    return {
      title: heading,
      position: rows.length > room ? `${index + 1}/${rows.length}` : "",
      trouble: detail,
      rows: rows.slice(top, top + room),
      selected: index - top,
      footer: "j/k move · Enter choose · Esc cancel",
    };
  }

  press(seat: Seat, { rows }: Chooser, key: Key): void {
    const drawn = this.#drawn.get(seat), name = formatKey(key), last = rows.length - 1;
    if (!drawn) return;
    if (name === "Enter") seat.choose(drawn.generation, drawn.index);
    // Cancel is the last row.
    else if (cancels(key)) seat.choose(drawn.generation, last);
    else drawn.index = Math.max(0, Math.min(drawn.index + (stepOf(name) ?? 0), last));
  }
}
