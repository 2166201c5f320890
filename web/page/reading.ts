/** Copying a screen's text, and finding its links. */

import type { Point } from "../../term/screen/cell.ts";
import { findUrls } from "../../wall/widgets/scrollback/patterns.ts";
import type { ScreenView } from "./screen.ts";

/** A line is followed over at most this many rows each way to find a link in it. */
const LINK_ROWS = 20;

/** A browser lets a page write the clipboard only during a gesture, but waits for text that is promised. */
export function copy(text: Promise<string>): Promise<void> {
  const blob = text.then((text) => new Blob([text], { type: "text/plain" }));
  return navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
}

/** The web or mail address at a cell, whether a program named it or only printed it. */
export function linkAt(screen: ScreenView, { x, y }: Point): string | undefined {
  const row = screen.rowAt(y);
  if (!row || x >= row.textEnd()) return undefined;
  let before = row.text(0, x), after = row.text(x);
  for (let i = y - 1; i > y - LINK_ROWS && screen.rowAt(i)?.wrapped; i--) {
    before = screen.rowAt(i)!.text() + before;
  }
  for (let i = y; i < y + LINK_ROWS && screen.rowAt(i)?.wrapped; i++) {
    after += screen.rowAt(i + 1)?.text() ?? "";
  }
  const link = row.extraAt(x).link.replace(/^[^;]*;/, "") ||
    findUrls(before + after).find(({ index, text }) =>
      index <= before.length && before.length < index + text.length
    )?.text;
  return link && /^(https?|mailto):/i.test(link) ? link : undefined;
}
