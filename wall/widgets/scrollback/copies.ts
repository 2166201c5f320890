/** What has been copied in one viewer. */

import { MAX_COPY_BYTES } from "./selection.ts";

const MAX_COPIES = 50;
/** Of those from panes without the focus, which must not crowd out the person's own. */
const MAX_OFFERS = 10;

/** Together they are no larger than one copy may be. */
function withNewest(text: string, older: readonly string[], count: number): string[] {
  let size = 0;
  return [text, ...older.filter((old) => old !== text)].slice(0, count)
    .filter(({ length }, i) => (size += length) <= MAX_COPY_BYTES || i === 0);
}

export class Copies {
  #own: string[] = [];
  #offered: string[] = [];

  /** The person's own last copy is first. */
  get all(): string[] {
    return [...new Set([...this.#own.slice(0, 1), ...this.#offered, ...this.#own])];
  }

  add(text: string): void {
    this.#own = withNewest(text, this.#own, MAX_COPIES);
  }

  /** A pane without the focus has copied `text`. */
  offer(text: string): void {
    if (text !== "") this.#offered = withNewest(text, this.#offered, MAX_OFFERS);
  }
}
