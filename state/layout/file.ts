/** The layout file of one state folder. All but `read` are for whoever holds that folder's lock. */

import { MuxError } from "../../system/errors.ts";
import { statOf } from "../../system/paths.ts";
import { BackendStore } from "../backend_store.ts";
import { readBytes, readText, replaceFile, withLock } from "../files.ts";
import type { HostNames } from "../host_names.ts";
import { HostsFile } from "../hosts_file.ts";
import { applyEdits, undone } from "./edits.ts";
import { formatLayout } from "./format.ts";
import { EMPTY_LAYOUT, hostsIn, type Layout } from "./layout.ts";
import { LayoutError, parseLayout, recordedIn } from "./text.ts";
import { UndoLog } from "./undo.ts";

/** The file as it was read. With a refusal, or when it is missing or blank, there is no layout. */
export interface Reading {
  text: string;
  names: HostNames;
  layout?: Layout;
  refusal?: LayoutError;
}

/** A layout on the way from what the file holds to what it is to hold. */
export interface LayoutStep {
  layout: Layout;
  /** Undo passes over it, as it must over a session's new name. */
  isSilent?: boolean;
  forgot?: string;
}

export class LayoutFile {
  readonly path: string;
  readonly hosts: HostsFile;

  constructor(readonly folder: string) {
    this.path = `${folder}/layout`;
    this.hosts = new HostsFile(folder);
  }

  read(): Reading {
    // The layout first: a host is recorded before its leaf.
    const text = readText(this.path), names = this.hosts.names();
    try {
      return { text, names, layout: parseLayout(text, recordedIn(names)) };
    } catch (error) {
      if (!(error instanceof LayoutError)) throw error;
      return { text, names, refusal: error };
    }
  }

  /** Replaces what `reading` found by the last of `steps`, and keeps each of them for undo. */
  async write(reading: Reading, steps: readonly LayoutStep[]): Promise<void> {
    const { layout } = steps.at(-1)!;
    await this.hosts.record(hostsIn(layout));
    const names = this.hosts.names(),
      format = (layout: Layout): string => formatLayout(layout, names);
    const before = reading.layout && format(reading.layout), after = format(layout);
    // A hand-written file keeps its own spelling until something in it changes.
    if (after !== before) await replaceFile(this.path, after, reading.text);
    else if (!steps.some(({ forgot }) => forgot)) return;
    try {
      const log = this.#undoLog(names);
      if (before) await log.record({ layout: before });
      for (const { layout, isSilent, forgot } of steps) {
        await log.record({ layout: format(layout), forgot }, isSilent);
      }
    } catch { /* The layout itself is saved, which matters more. */ }
  }

  /** Copies the file aside, under a name that is not in use. */
  async keepRejected(): Promise<void> {
    let copy = `${this.path}.rejected`;
    for (let number = 1; statOf(copy); number++) copy = `${this.path}.rejected.${number}`;
    await replaceFile(copy, readBytes(this.path)!);
  }

  /** Removes a line, good or bad, from the hosts file, after its panes if the layout is readable. */
  async forgetHost(line: string): Promise<void> {
    let reading: Reading | undefined;
    try {
      reading = this.read();
    } catch { /* An unreadable layout is left for its owner to mend. */ }
    if (reading && !reading.refusal) {
      const layout = reading.layout ?? EMPTY_LAYOUT;
      await this.write({ ...reading, layout }, [{
        layout: applyEdits(layout, [{ do: "removeHost", line }]),
        forgot: line,
      }]);
    }
    await this.hosts.remove(line);
  }

  /** The layout that {@link undo} would go back to. */
  async previous(): Promise<Layout> {
    return (await this.#stepBack()).restored;
  }

  /** Goes back one step. */
  async undo(): Promise<void> {
    const { log, restored, forgot, refusal } = await this.#stepBack();
    if (refusal) await this.keepRejected();
    await this.hosts.record([...forgot ? [forgot] : [], ...hostsIn(restored)]);
    const text = formatLayout(restored, this.hosts.names());
    await replaceFile(this.path, text);
    log.pop();
    await log.record({ layout: text }, true);
  }

  async #stepBack(): Promise<
    { log: UndoLog; restored: Layout; forgot?: string; refusal?: LayoutError }
  > {
    const { layout = EMPTY_LAYOUT, names, refusal } = this.read(), log = this.#undoLog(names);
    if (refusal?.isNewer) throw new MuxError(refusal.message);
    // The file may have been edited, or deleted, by hand.
    await log.record({ layout: formatLayout(layout, names) });
    const previous = log.previous();
    if (!previous) throw new MuxError("nothing to undo");
    const earlier = parseLayout(previous.layout, (name) => names.resolve(name))!;
    return { log, restored: undone(earlier, layout), forgot: previous.forgot, refusal };
  }

  #undoLog(names: HostNames): UndoLog {
    return new UndoLog(
      this.folder,
      (text) =>
        formatLayout(parseLayout(text, (name) => names.resolve(name)) ?? EMPTY_LAYOUT, names),
    );
  }
}

/** Forgets a host: its panes, its line and its UUID. Its sessions run on. */
export async function forgetHost(folder: string, line: string): Promise<void> {
  await withLock(folder, () => new LayoutFile(folder).forgetHost(line));
  // An unreadable workspaces.json is left for its owner to mend.
  await Promise.try(() => new BackendStore(folder).forgetHost(line)).catch(() => {});
}
