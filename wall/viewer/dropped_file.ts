/** A file that is dragged onto a remote pane arrives as its path here. This offers to copy it. */

import { nameOf, statOf } from "../../system/paths.ts";
import { toText } from "../../term/bytes.ts";
import { describeChord } from "../config/keymap.ts";
import type { Pane } from "../panes/pane.ts";
import { SessionPane } from "../panes/session_pane.ts";
import type { Viewer } from "./viewer.ts";

/** No path is as long. */
export const MAX_DROP_LENGTH = 8192;

/** The paths that `text` could be, as terminals spell a dropped file. */
function pathsIn(text: string): string[] {
  const word = text.trim(), url = word.startsWith("file://") ? URL.parse(word) : null;
  if (/[\0-\x1f]/.test(text) || text.length >= MAX_DROP_LENGTH) return [];
  const unquoted = /^'(.*)'$/.exec(word)?.[1].replaceAll("'\\''", "'") ??
    word.replace(/^"(.*)"$/, "$1").replace(/\\(.)/g, "$1");
  const decoded = url?.pathname.replace(
    /(%[0-9a-f]{2})+/gi,
    (run) => toText(Uint8Array.fromHex(run.replaceAll("%", ""))),
  );
  return [decoded ?? word, unquoted].filter((path) => path.startsWith("/"));
}

function canTakeFiles({ options }: Viewer): boolean {
  // What a page pastes is on another machine, and names nothing here.
  return !options.readOnly && !options.hasOwnBar;
}

/** The text before the cursor, without the spaces and borders that wrapping puts in it. */
export function leadOf({ mirror: { lines, x, y } }: Pane): string {
  return unwrapped(
    lines.slice(0, y + 1).map((row, i) => i < y ? row.text() : row.text(0, x)).join(""),
  );
}

export function unwrapped(text: string): string {
  return text.replace(/[\s│┃]/g, "");
}

/** `text` has just been pasted in `pane`. */
export function offerDrop(viewer: Viewer, pane: Pane, text: string): void {
  if (!(pane instanceof SessionPane) || pane.host.kind === "sock" || !canTakeFiles(viewer)) return;
  const path = pathsIn(text).find((path) => statOf(path)?.isFile),
    { names, settings: { keymap } } = viewer.wall;
  viewer.drop = path === undefined
    ? undefined
    : { pane, text, path, lead: leadOf(pane), typedCount: pane.typedCount };
  if (path) {
    viewer.notify(
      `${describeChord(keymap, "upload")} copies ${nameOf(path)} to ${names.label(pane.host.line)}`,
    );
  }
}
