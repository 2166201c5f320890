/** Taking a dropped file to the host of the pane that it was dropped on. */

import { Timer } from "../../system/clock.ts";
import { MuxError } from "../../system/errors.ts";
import { nameOf } from "../../system/paths.ts";
import { commandLine } from "../../system/shell_words.ts";
import { toBytes } from "../../term/bytes.ts";
import { printable } from "../../term/screen/unicode.ts";
import { Copy } from "../../wire/copying/copy.ts";
import { entriesFrom, HERE, machineAt } from "../../wire/copying/machines.ts";
import { describeChord } from "../config/keymap.ts";
import type { Pane } from "../panes/pane.ts";
import { leadOf, unwrapped } from "../viewer/dropped_file.ts";
import type { Viewer } from "../viewer/viewer.ts";

const UNDER_WAY = new WeakMap<Viewer, AbortController>();

/** With an upload under way and nothing newly dropped, it stops that one. */
export async function uploadDrop(viewer: Viewer, pane: Pane): Promise<void> {
  if (viewer.drop?.pane !== pane) viewer.drop = undefined;
  if (!viewer.drop && UNDER_WAY.has(viewer)) {
    return UNDER_WAY.get(viewer)!.abort(new MuxError("the copy was stopped", { code: "stopped" }));
  }
  const abort = new AbortController();
  UNDER_WAY.set(viewer, abort);
  await upload(viewer, abort.signal).finally(() =>
    UNDER_WAY.get(viewer) === abort && UNDER_WAY.delete(viewer)
  );
}

async function upload(viewer: Viewer, signal: AbortSignal): Promise<void> {
  const { drop } = viewer,
    isUntouched = (): boolean =>
      drop?.pane === viewer.focused && drop?.typedCount === drop?.pane.typedCount;
  viewer.drop = undefined;
  if (!drop || !isUntouched()) {
    throw new MuxError(
      "nothing copied - first drop one file on a remote pane; mux cp takes folders",
    );
  }
  const { pane: { link }, text, path } = drop,
    name = nameOf(path);
  const machine = machineAt(link.host.line, () => link.openPolitely());
  const [{ name: folder }] = await entriesFrom(machine, { do: "receive drop" }, signal);
  const there = printable(`${folder}/${name}`), copy = new Copy({ machine, path: there }, signal);
  const ticker: Timer = new Timer(() => {
    viewer.notify(
      `copying ${name}: ${
        Math.floor(100 * copy.progress.bytes / (copy.progress.totalBytes || 1))
      }% - ${describeChord(viewer.wall.settings.keymap, "upload")} stops`,
    );
    ticker.set(500);
  }, viewer.wall.clock);
  ticker.set(500);
  await copy.run([{ machine: HERE, path: Deno.realPathSync(path) }]).finally(() => ticker.clear());
  if (copy.failures.length > 0) throw new MuxError(copy.failures[0]);
  const spelled = commandLine([there]);
  // A program may show a paste as one token, which Backspace would take with much else.
  const lead = leadOf(drop.pane), isErasable = lead === drop.lead || lead.endsWith(unwrapped(text));
  if (!isUntouched() || !isErasable || viewer.popup) {
    viewer.clipboard.copy(spelled);
    return viewer.notify(`${name} is there, and its path is copied`);
  }
  drop.pane.type(toBytes("\x7f".repeat([...text].length)), viewer);
  viewer.paste(spelled + /\s*$/.exec(text)![0]);
  viewer.notify(`copied ${name}`);
}
