/** Something that lies over the panes and takes every key while it is open. */

import type { Key } from "../term/input/keys.ts";
import type { Layer } from "./layer.ts";

export interface Popup {
  key(key: Key): void;
  paste?(text: string): void;
  /** What to draw, bottom first. */
  layers(): Layer[];
  closed?(): void;
}
