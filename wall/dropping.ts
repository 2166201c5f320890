/** A file that is dragged onto a remote pane arrives as its path here. This takes it to the pane's host. */

import { Timer } from "../system/clock.ts";
import { MuxError } from "../system/errors.ts";
import { nameOf, statOf } from "../system/paths.ts";
import { commandLine } from "../system/shell_words.ts";
import { toBytes, toText } from "../term/bytes.ts";
import { printable } from "../term/screen/unicode.ts";
import { Copy } from "../wire/copying/copy.ts";
import { entriesFrom, HERE, machineAt } from "../wire/copying/machines.ts";
import { describeChord } from "./input/keymap.ts";
import type { Pane } from "./panes/pane.ts";
import { SessionPane } from "./panes/session_pane.ts";
import type { Viewer } from "./viewer.ts";

/** No path is as long. */
export const MAX_DROP_LENGTH = 8192;

/** The paths that `text` could be, as terminals spell a dropped file. */
export function pathsIn(text: string): string[] {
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

/** `text` has just been pasted in `pane`. */
export function offerDrop(viewer: Viewer, pane: Pane, text: string): void {
  if (!(pane instanceof SessionPane) || pane.host.kind === "sock" || !canTakeFiles(viewer)) return;
  const path = pathsIn(text).find((path) => statOf(path)?.isFile),
    { names, settings: { keymap } } = viewer.wall;
  viewer.drop = path === undefined ? undefined : { pane, text, path, typedCount: pane.typedCount };
  if (path) {
    viewer.notify(
      `${describeChord(keymap, "upload")} copies ${nameOf(path)} to ${names.label(pane.host.line)}`,
    );
  }
}

export async function uploadDrop(viewer: Viewer): Promise<void> {
  const { drop } = viewer,
    isUntouched = (): boolean =>
      drop?.pane === viewer.focused && drop?.typedCount === drop?.pane.typedCount;
  viewer.drop = undefined;
  if (!drop || !isUntouched()) {
    throw new MuxError("nothing copied - first drop a file on a remote pane");
  }
  const { pane: { link }, text, path } = drop,
    name = nameOf(path),
    { signal } = new AbortController();
  const machine = machineAt(link.host.line, () => link.open({}));
  const [{ name: folder }] = await entriesFrom(machine, { do: "receive drop" }, signal);
  const there = printable(`${folder}/${name}`), copy = new Copy({ machine, path: there }, signal);
  const ticker: Timer = new Timer(() => {
    viewer.notify(
      `copying ${name}: ${
        Math.floor(100 * copy.progress.bytes / (copy.progress.totalBytes || 1))
      }%`,
    );
    ticker.set(500);
  }, viewer.wall.clock);
  ticker.set(500);
  await copy.run([{ machine: HERE, path: Deno.realPathSync(path) }]).finally(() => ticker.clear());
  if (copy.failures.length > 0) throw new MuxError(copy.failures[0]);
  const spelled = commandLine([there]);
  if (!isUntouched() || viewer.popup) {
    viewer.copy(spelled);
    return viewer.notify(`${name} is there, and its path is copied`);
  }
  drop.pane.type(toBytes("\x7f".repeat([...text].length)), viewer);
  viewer.paste(spelled + /\s*$/.exec(text)![0]);
  viewer.notify(`copied ${name}`);
}
