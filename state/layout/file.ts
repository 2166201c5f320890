/** The files of the workspaces whose home is this machine. */

import type { Clock } from "../../system/clock.ts";
import { MuxError } from "../../system/errors.ts";
import { namesIn, statOf } from "../../system/paths.ts";
import { BackendStore } from "../backend_store.ts";
import { readBytes, readText, replaceFile, withLock } from "../files.ts";
import { HostIds } from "../host_ids.ts";
import { HostNames } from "../host_names.ts";
import { HostsFile } from "../hosts_file.ts";
import {
  DEFAULT_WORKSPACE,
  isWorkspaceName,
  type LayoutDocument,
  type LayoutStep,
  type Reading,
  saltOf,
} from "./document.ts";
import { applyEdits, undone } from "./edits.ts";
import { formatLayout } from "./format.ts";
import { EMPTY_LAYOUT, hostsIn, type Layout } from "./layout.ts";
import { LayoutError, parseLayout, recordedIn } from "./text.ts";
import { UndoLog } from "./undo.ts";

const SUFFIX = ".layout";

export function workspacesFolder(folder: string): string {
  return `${folder}/workspaces`;
}

/** The default one first, whether or not it has a file. */
export function layoutFiles(folder: string, socket?: string): LayoutFile[] {
  const names = namesIn(workspacesFolder(folder)).filter((name) => name.endsWith(SUFFIX))
    .map((name) => name.slice(0, -SUFFIX.length)).filter(isWorkspaceName).sort();
  return [...new Set([DEFAULT_WORKSPACE, ...names])].map((name) =>
    new LayoutFile(folder, name, socket)
  );
}

export class LayoutFile implements LayoutDocument {
  readonly path: string;
  readonly hosts: HostsFile;
  readonly #undoFolder: string;

  /** `socket` is that of the daemon that `local` means; by default this user's. */
  constructor(
    readonly folder: string,
    readonly name: string = DEFAULT_WORKSPACE,
    readonly socket?: string,
  ) {
    const stem = `${workspacesFolder(folder)}/${name}`;
    [this.path, this.#undoFolder] = name === DEFAULT_WORKSPACE
      ? [`${folder}/layout`, `${folder}/undo`]
      : [stem + SUFFIX, `${stem}.undo`];
    this.hosts = new HostsFile(folder);
  }

  get names(): HostNames {
    return new HostNames(this.hosts.lines(), this.socket);
  }

  /** The layout that `text` would be, in this file. */
  parse(text: string, names: HostNames): Layout | undefined {
    return parseLayout(text, recordedIn(names, new HostIds(this.folder, names)), saltOf(this.name));
  }

  read(): Reading {
    // The layout first: a host is recorded before its leaf.
    const text = readText(this.path), names = this.names;
    try {
      return { text, names, layout: this.parse(text, names) };
    } catch (error) {
      if (!(error instanceof LayoutError)) throw error;
      return { text, names, refusal: error };
    }
  }

  /** Each of `steps` is kept for undo. */
  async write(reading: Reading, steps: readonly LayoutStep[]): Promise<void> {
    const { layout } = steps.at(-1)!;
    await this.hosts.record(hostsIn(layout));
    const names = this.names,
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

  async keepRejected(): Promise<void> {
    let copy = `${this.path}.rejected`;
    for (let number = 1; statOf(copy); number++) copy = `${this.path}.rejected.${number}`;
    await replaceFile(copy, readBytes(this.path)!);
  }

  /** Removes the panes of a host, if the layout is readable. */
  async dropHost(line: string): Promise<void> {
    let reading: Reading | undefined;
    try {
      reading = this.read();
    } catch { /* An unreadable layout is left for its owner to mend. */ }
    const isConcerned = this.name === DEFAULT_WORKSPACE ||
      hostsIn(reading?.layout ?? EMPTY_LAYOUT).includes(line);
    if (reading && !reading.refusal && isConcerned) {
      const layout = reading.layout ?? EMPTY_LAYOUT;
      await this.write({ ...reading, layout }, [{
        layout: applyEdits(layout, [{ do: "removeHost", line }]),
        forgot: line,
      }]);
    }
  }

  async goBack(prepare: (restored: Layout) => Promise<unknown>, clock: Clock): Promise<void> {
    // It may take a round trip, for which the lock is not held.
    await prepare(await withLock(this.folder, () => this.previous(), clock));
    await withLock(this.folder, () => this.undo(), clock);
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
    const text = formatLayout(restored, this.names);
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
    const earlier = parseLayout(previous.layout, (name) => names.resolve(name), saltOf(this.name))!;
    return { log, restored: undone(earlier, layout), forgot: previous.forgot, refusal };
  }

  #undoLog(names: HostNames): UndoLog {
    return new UndoLog(
      this.#undoFolder,
      (text) =>
        formatLayout(parseLayout(text, (name) => names.resolve(name)) ?? EMPTY_LAYOUT, names),
    );
  }
}

/** Forgets a host: its panes, its line and its UUID. Its sessions run on. */
export async function forgetHost(folder: string, line: string): Promise<void> {
  await withLock(folder, async () => {
    for (const file of layoutFiles(folder)) await file.dropHost(line);
    await new HostsFile(folder).remove(line);
  });
  // An unreadable workspaces.json is left for its owner to mend.
  await Promise.try(() => new BackendStore(folder).forgetHost(line)).catch(() => {});
}
