/** A frozen transcript in the daemon, fetched a page at a time as it is looked at. */

import type { Row } from "../../../term/screen/row.ts";
import type { Attachment, Rows } from "../../../wire/attachment.ts";

const PAGE_ROWS = 128;
/** A few screens on each side of the view. */
const KEPT_PAGES = 16;

/** The rows of one frozen transcript. */
export class Pages {
  readonly #loading = new Map<number, Promise<void>>();
  readonly #loaded = new Map<number, Row[]>();

  private constructor(readonly attachment: Attachment, readonly shape: Omit<Rows, "rows">) {}

  /** Freezes the session's history and screen as they are now. */
  static async freeze(attachment: Attachment): Promise<Pages> {
    return new Pages(attachment, await attachment.rows(0, 0, "all"));
  }

  /** Row `y`, if it has been loaded. */
  row(y: number): Row | undefined {
    return this.#loaded.get(Math.floor(y / PAGE_ROWS))?.[y % PAGE_ROWS];
  }

  /** Row `y`, loading it if need be. */
  async fetch(y: number): Promise<Row | undefined> {
    if (!this.row(y)) await this.load(y, y + 1);
    return this.row(y);
  }

  /** Loads the rows from `from` up to `to`. */
  async load(from: number, to: number): Promise<void> {
    const pages: Promise<void>[] = [];
    const last = Math.floor((Math.min(to, this.shape.length) - 1) / PAGE_ROWS);
    for (let page = Math.floor(Math.max(0, from) / PAGE_ROWS); page <= last; page++) {
      const loading = this.#loading.get(page) ?? this.#loadPage(page);
      // Set again, so that the map's order is that of last use.
      this.#loading.delete(page);
      this.#loading.set(page, loading);
      pages.push(loading);
    }
    for (const page of [...this.#loading.keys()].slice(0, -KEPT_PAGES)) {
      this.#loading.delete(page);
      this.#loaded.delete(page);
    }
    await Promise.all(pages);
  }

  async #loadPage(page: number): Promise<void> {
    const from = page * PAGE_ROWS;
    const rows = await Array.fromAsync(
      this.attachment.stream(from, Math.min(from + PAGE_ROWS, this.shape.length)),
    );
    if (this.#loading.has(page)) this.#loaded.set(page, rows);
  }
}
