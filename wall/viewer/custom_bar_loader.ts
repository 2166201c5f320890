/** Loads the code for the config's own formats of the bar, only once the config has any. */

import { loadCode } from "../../system/unpacked.ts";
import type { StyledBar } from "../tmux/styles.ts";
import type { BarOwner, CustomBar } from "./custom_bar.ts";

export class CustomBarLoader {
  #bar: CustomBar | undefined;
  #isWanted = false;

  constructor(readonly viewer: BarOwner) {}

  view(): StyledBar | undefined {
    return this.#bar?.view();
  }

  async followConfig(): Promise<void> {
    const isWanted = Object.keys(this.viewer.wall.config).some((key) =>
      /^bar_(?!interval)/.test(key)
    );
    if (isWanted === this.#isWanted) return;
    if (!isWanted) return this.close();
    this.#isWanted = true;
    const { CustomBar } = await loadCode(() => import("./custom_bar.ts"));
    if (this.#isWanted) this.#bar ??= new CustomBar(this.viewer);
    this.viewer.redraw();
  }

  close(): void {
    this.#isWanted = false;
    this.#bar?.close();
    this.#bar = undefined;
  }
}
