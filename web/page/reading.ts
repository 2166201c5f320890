/** What the browser's own gestures mean on a screen: copying a selection, and following a link. */

import type { Point } from "../../term/screen/cell.ts";
import { findUrls } from "../../wall/widgets/scrollback/patterns.ts";
import { textOfSelection } from "../../wall/widgets/scrollback/selection.ts";
import type { ScreenView } from "./screen.ts";

/** A line is followed over at most this many rows each way to find a link in it. */
const LINK_ROWS = 20;

/** The selected text as it was printed, however much of it has scrolled out of the document. */
export function selectedText(screen: ScreenView): Promise<string> | undefined {
  const [anchor, after] = screen.selection() ?? [];
  if (!anchor || !after) return undefined;
  const head = after.x > 0
    ? { x: after.x - 1, y: after.y }
    : { x: screen.mirror.cols, y: after.y - 1 };
  const drawn = Array.from(
    { length: Math.min(head.y + 1 - anchor.y, 1000) },
    (_, i) => screen.rowAt(anchor.y + i),
  );
  const isAtHand = drawn.length === head.y + 1 - anchor.y && drawn.every(Boolean);
  const rows = isAtHand || !screen.frozen
    ? drawn.filter((row) => row !== undefined)
    : screen.frozen.stream(anchor.y, head.y + 1);
  return textOfSelection({ kind: "characters", anchor, head }, rows);
}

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
