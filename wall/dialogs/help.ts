/** The popup that lists the keys. */

import { byPlace, formatKey, type Key } from "../../term/input/keys.ts";
import type { Size } from "../../term/screen/cell.ts";
import { type Hint, listKeys } from "../config/key_list.ts";
import { describeKey } from "../config/keymap.ts";
import type { Viewer } from "../viewer/viewer.ts";
import { stepOf } from "../widgets/line_edit.ts";
import type { Popup, PopupView } from "../widgets/popup.ts";

/** The cells of one column of keys. */
export const KEY_COLUMN_WIDTH = 37;
/** The border, the title and the footer. */
const CHROME_ROWS = 4;

/** How `count` keys are shared out over a viewer of `size`: the columns, their length, and the rows in view. */
export function keyColumns(
  count: number,
  { cols, rows }: Size,
): { across: number; down: number; room: number } {
  const across = Math.max(1, Math.min(3, Math.floor((cols - 4) / KEY_COLUMN_WIDTH)));
  return { across, down: Math.ceil(count / across), room: Math.max(1, rows - CHROME_ROWS) };
}

/** Shows the bindings in force. It scrolls if they do not all fit. */
export class Help implements Popup {
  readonly freezesPanes = true;
  #top = 0;

  constructor(readonly viewer: Viewer) {}

  view(): PopupView {
    const title = `Keys: press ${describeKey(this.viewer.wall.settings.keymap.prefix)}, then`;
    const hints: Hint[] = this.#lastTop > 0 ? [["j", "down"], ["k", "up"]] : [];
    return {
      kind: "keys",
      title,
      entries: this.#entries,
      top: Math.min(this.#top, this.#lastTop),
      hints: [...hints, ["", hints.length > 0 ? "any other key closes" : "any key closes"]],
    };
  }

  key(key: Key): void {
    const name = formatKey(byPlace(key)),
      step = /^(j|k|Up|Down|PageUp|PageDown)$/.test(name) && stepOf(name);
    if (step) this.#top = Math.max(0, Math.min(this.#top + step, this.#lastTop));
    else this.viewer.popups.close(this);
  }

  get #entries(): Hint[] {
    const { commands: { descriptions }, wall: { settings: { keymap } } } = this.viewer;
    return [
      ...listKeys(keymap.chords, descriptions),
      [describeKey(keymap.prefix), "send the prefix itself"],
      ...listKeys(keymap.direct, descriptions).map((
        [keys, does],
      ): Hint => [keys, `(no prefix) ${does}`]),
    ];
  }

  get #lastTop(): number {
    const { down, room } = keyColumns(this.#entries.length, this.viewer.options.size);
    return Math.max(0, down - room);
  }
}
