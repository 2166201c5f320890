/** The wall's door to Ink, which is loaded on first use and renders each view only once. */

import { loadCode } from "../system/unpacked.ts";
import type { Row } from "../term/screen/row.ts";
import type { renderView, ViewName, ViewProps } from "./ink/mod.ts";

/** Enough for a card on every pane and a popup. */
const CACHED_VIEWS = 80;

/** Renders views, or starts loading Ink and renders nothing yet. */
export class Views {
  #render: typeof renderView | undefined;
  #loading = false;
  #cache = new Map<string, Row[]>();

  constructor(readonly onLoaded: () => void) {}

  render<N extends ViewName>(name: N, props: ViewProps<N>, cols: number): Row[] {
    if (!this.#render) {
      // On a timer, so that the frame being drawn goes out first.
      if (!this.#loading) setTimeout(() => this.#load(), 0);
      this.#loading = true;
      return [];
    }
    const key = JSON.stringify([name, props, cols]);
    const rows = this.#cache.get(key) ?? this.#render(name, props, cols);
    if (this.#cache.size >= CACHED_VIEWS) this.#cache.clear();
    this.#cache.set(key, rows);
    return rows;
  }

  async #load(): Promise<void> {
    this.#render = (await loadCode(() => import("./ink/mod.ts"))).renderView;
    this.onLoaded();
  }
}
