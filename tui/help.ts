/** The popup that lists the keys. */

import { formatKey, type Key } from "../term/input/keys.ts";
import { type Action, ACTIONS, describeKey } from "../wall/input/bindings.ts";
import { areaOf } from "./arrangement.ts";
import { centred, type Layer } from "./layer.ts";
import type { Popup } from "./popup.ts";
import type { Wall } from "./wall.ts";

/** The border, the title and the footer. */
const CHROME_ROWS = 4;
const COLUMN_WIDTH = 37;

/** Shows the bindings in force, in as many columns as fit. It scrolls when that is not enough. */
export class Help implements Popup {
  #top = 0;

  constructor(readonly wall: Wall) {}

  key(key: Key): void {
    const step = { j: 1, Down: 1, k: -1, Up: -1 }[formatKey(key)];
    if (step) this.#top = Math.max(0, this.#top + step);
    else this.wall.closePopup(this);
  }

  layers(): Layer[] {
    const { config: { bindings }, size, display } = this.wall;
    const prefix = describeKey(bindings.prefix);
    const keysOf = (action: Action): string =>
      [...bindings.actions].filter(([, bound]) => bound === action).map(([key]) => describeKey(key))
        .join(" ");
    const entries = (Object.keys(ACTIONS) as Action[])
      .map((action): [string, string] => [keysOf(action), ACTIONS[action].help])
      .filter(([keys]) => keys !== "")
      .concat([["1-9", "focus that pane"], [prefix, "send the prefix itself"]]);
    const across = Math.max(1, Math.min(2, Math.floor((size.cols - 4) / COLUMN_WIDTH)));
    const down = Math.ceil(entries.length / across), room = Math.max(1, size.rows - CHROME_ROWS);
    const top = this.#top = Math.min(this.#top, Math.max(0, down - room));
    const columns = Array.from(
      { length: across },
      (_, i) => entries.slice(i * down, (i + 1) * down).slice(top, top + room),
    );
    const footer = down > room ? "j/k scroll · any other key closes" : "any key closes";
    const props = { title: `Keys: press ${prefix}, then`, columns, width: COLUMN_WIDTH, footer };
    return [centred(display.views.render("KeyList", props, size.cols), areaOf(size))];
  }
}
