/** Searching a frozen transcript, in the daemon. */

import { messageOf } from "../../../system/errors.ts";
import { widthOf } from "../../../term/painting/text.ts";
import type { Point } from "../../../term/screen/cell.ts";
import type { Row } from "../../../term/screen/row.ts";
import type { Result } from "../../../wire/protocol.ts";
import type { Pages } from "./pages.ts";
import { columnAt, type Span } from "./selection.ts";

/** One search: its pattern as typed so far, and the matches around the current one. */
export class Search {
  pattern = "";
  typing = true;
  /** The pattern has changed since the last search. */
  stale = false;
  #result: Result<"search"> | undefined;
  #error = "";

  /** `origin` is where the cursor was, which each change of the pattern searches from again. */
  constructor(
    readonly backward: boolean,
    readonly origin: Point,
    readonly closesScrollback: boolean,
  ) {}

  /** The line that shows the search. In a narrow pane it loses its start, and keeps the result. */
  status(cols = Infinity): string {
    const result = this.#result;
    const count = !result
      ? ""
      : result.total === 0
      ? "no match"
      : `${result.index + 1}/${result.total}`;
    const typed = [
      ...`search ${this.backward ? "up" : "down"}: ${this.pattern}${this.typing ? "▏" : ""}`,
    ];
    const outcome = `  ${this.#error || count}`, room = Math.max(cols - widthOf(outcome), cols / 2);
    let width = widthOf(typed.join("")), from = 0;
    while (width > room) width -= widthOf(typed[from++]);
    return typed.slice(from).join("") + outcome;
  }

  /** The next match from `from`. Case matters only if the pattern has a capital. */
  async seek(pages: Pages, from: Point, backward: boolean): Promise<Point | undefined> {
    const { attachment } = pages, { pattern } = this;
    const row = await pages.fetch(from.y);
    const before = row ? row.text(0, from.x).length + Math.max(0, from.x - row.textEnd()) : 0;
    try {
      // An empty pattern is sent too: it has the daemon prepare the text.
      const result = await attachment.connection.request("search", {
        attachment: attachment.channel,
        pattern: pattern || "$^",
        ignoreCase: !/\p{Lu}/u.test(pattern.replace(/\\./g, "")),
        from: { row: from.y, offset: backward ? before : before + 1 },
        backward,
      });
      this.#error = "";
      this.#result = pattern === "" ? undefined : result;
    } catch (error) {
      this.#error = messageOf(error);
      this.#result = undefined;
    }
    const start = this.#result?.matches[this.#result.index - this.#result.first]?.start;
    const found = start && await pages.fetch(start.row);
    return found && { x: columnAt(found, start.offset), y: start.row };
  }

  /** The matched columns of `row`, which is row `y`. */
  spansOf(y: number, row: Row): Span[] {
    return (this.#result?.matches ?? []).filter(({ start, last }) =>
      start.row <= y && y <= last.row
    )
      .map(({ start, last }) => {
        const to = last.row === y ? columnAt(row, last.offset) + 1 : row.cols;
        return [start.row === y ? columnAt(row, start.offset) : 0, row.isTail(to) ? to + 1 : to];
      });
  }
}
