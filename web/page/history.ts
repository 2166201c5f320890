/** A frozen transcript as the page holds it: fetched from the hub a page at a time, as it is looked at. */

import { unpackRows } from "../../term/history/row_codec.ts";
import type { Row } from "../../term/screen/row.ts";
import { HISTORY_PAGE_ROWS } from "../frames.ts";
import type { HistoryView } from "../messages.ts";

/** Pages that stay when they are out of view. */
const KEPT_PAGES = 64;

export class FrozenRows {
  readonly #pages = new Map<number, PromiseWithResolvers<Row[]> & { rows?: Row[] }>();

  constructor(
    public view: HistoryView,
    readonly ask: (page: number) => void,
    readonly arrived: () => void,
  ) {}

  /** Row `y`. If it has not come yet, it is asked for. */
  row(y: number): Row | undefined {
    if (y < 0 || y >= this.view.length) return undefined;
    return this.#page(Math.floor(y / HISTORY_PAGE_ROWS)).rows?.[y % HISTORY_PAGE_ROWS];
  }

  /** The rows from `from` up to `to`. */
  async *stream(from: number, to: number): AsyncGenerator<Row> {
    for (let y = Math.max(0, from); y < Math.min(to, this.view.length); y++) {
      // Asking ahead keeps a long copy from taking a round trip for each page.
      this.row(Math.min(to - 1, y + 8 * HISTORY_PAGE_ROWS));
      yield this.row(y) ??
        (await this.#page(Math.floor(y / HISTORY_PAGE_ROWS)).promise)[y % HISTORY_PAGE_ROWS];
    }
  }

  take(page: number, packed: string): void {
    const entry = this.#pages.get(page);
    entry?.resolve(
      entry.rows = unpackRows(bytesOf(packed), this.view.size.cols, HISTORY_PAGE_ROWS),
    );
    this.arrived();
  }

  #page(page: number): { promise: Promise<Row[]>; rows?: Row[] } {
    if (!this.#pages.has(page)) {
      const [oldest] = [...this.#pages].find(([, { rows }]) => rows) ?? [];
      if (this.#pages.size >= KEPT_PAGES) this.#pages.delete(oldest!);
      this.#pages.set(page, Promise.withResolvers());
      this.ask(page);
    }
    return this.#pages.get(page)!;
  }
}

/** Not every browser has `Uint8Array.fromBase64` yet. */
export function bytesOf(base64: string): Uint8Array {
  return Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
}
