/** The session in a popup: its screen, with the end of its history above that. */

import { unpackRows } from "../../term/history/row_codec.ts";
import { PREVIEW_HISTORY_ROWS } from "../frames.ts";
import type { HubMessage } from "../messages.ts";
import { CELL } from "./cell.ts";
import { make } from "./dom.ts";
import { bytesOf } from "./history.ts";
import { PagePictures } from "./pictures.ts";
import { drawRow } from "./rows.ts";
import { ScreenView } from "./screen.ts";

export class PreviewElement {
  readonly #screen = new ScreenView();
  readonly #earlier = make("div", "", "earlier");
  #key: string | undefined;
  /** The screen's count of scrolled rows when the history was last asked for. */
  #askedAt = 0;
  #isAsking = false;

  constructor(box: HTMLElement, readonly page: string, readonly askEarlier: () => void) {
    this.#screen.box.append(this.#earlier);
    box.append(this.#screen.box);
    new ResizeObserver(([{ contentRect: { width, height } }]) =>
      this.#screen.resize({ cols: width / CELL.width, rows: height / CELL.height })
    ).observe(box);
  }

  /** `key` tells the session that it shows from every other. */
  follow(key: string | undefined): void {
    if (key === this.#key) return;
    [this.#key, this.#askedAt, this.#isAsking] = [key, 0, false];
    this.#earlier.replaceChildren();
    this.#screen.box.scrollTop = 0;
    this.#screen.pictures?.close();
    this.#screen.pictures = new PagePictures(this.page);
  }

  apply(update: Uint8Array): void {
    this.#screen.apply(update);
    this.#ask();
  }

  takeEarlier({ preview, cols, packed }: HubMessage & { kind: "earlier" }): void {
    if (preview !== this.#key) return;
    this.#earlier.replaceChildren(
      ...unpackRows(bytesOf(packed), cols, PREVIEW_HISTORY_ROWS).map((row) => {
        const element = make("div", "", "row");
        drawRow(element, row, cols);
        return element;
      }),
    );
    // A flood would have it fetched without a pause.
    setTimeout(() => (this.#isAsking = false, this.#ask()), 1000);
  }

  #ask(): void {
    const { scrolled } = this.#screen.mirror;
    if (this.#isAsking || scrolled === this.#askedAt || this.#key === undefined) return;
    [this.#isAsking, this.#askedAt] = [true, scrolled];
    this.askEarlier();
  }
}
