/** This host as the home of workspaces. They are the files that a wall here opens too. */

import { folderIdOf, lastingId } from "../../state/daemon_places.ts";
import { readText, splitLines, stampOf, withLock } from "../../state/files.ts";
import { HostIds, hostIdsPath } from "../../state/host_ids.ts";
import { LOCAL } from "../../state/host_names.ts";
import { MAX_WORKSPACES } from "../../state/layout/document.ts";
import { LayoutFile, layoutFiles, workspacesFolder } from "../../state/layout/file.ts";
import { formatLayout } from "../../state/layout/format.ts";
import {
  checkDocumentLength,
  HomeDocument,
  missingDocument,
} from "../../state/layout/home_document.ts";
import { EMPTY_LAYOUT } from "../../state/layout/layout.ts";
import { Timer } from "../../system/clock.ts";
import { messageOf, MuxError } from "../../system/errors.ts";
import { watchFiles } from "../../system/file_watch.ts";
import { removeQuietly } from "../../system/paths.ts";
import type { Peer } from "../../wire/peer.ts";
import { type CheckedParams, DAEMON_NOTES, type Result } from "../../wire/protocol.ts";

/** A client whose answer was lost learns from these that its edits have arrived. */
const KEPT_STEPS = 256;
/** For a client that was not reading. */
const RETRY_MS = 100;

export class Documents {
  /** What each watcher has been sent, by the workspace's name. */
  readonly #watchers = new Map<Peer, Map<string, string>>();
  #stopWatching: (() => void) | undefined;
  readonly #retry = new Timer(() => this.#publish());

  /** With `isPolled`, its clients ask again by themselves. */
  constructor(readonly folder: string, readonly socket: string, readonly isPolled = false) {}

  watch(peer: Peer): Result<"documents"> {
    const { folder } = this;
    this.#watchers.getOrInsert(peer, new Map());
    if (!this.isPolled) {
      this.#stopWatching ??= watchFiles(
        [`${folder}/layout`, `${workspacesFolder(folder)}/any`],
        () => this.#publish(),
      );
    }
    return { folderId: folderIdOf(folder), names: this.#publish() };
  }

  put({ name, revision, text, steps, isSilent }: CheckedParams<"put">): Promise<HomeDocument> {
    const file = new LayoutFile(this.folder, name, this.socket);
    return this.#change(file, async () => {
      const applied = this.#applied(file);
      if (stampOf(file.path) !== revision || steps.some((id) => applied.includes(id))) return;
      if (revision === "" && layoutFiles(this.folder).length > MAX_WORKSPACES) {
        throw new MuxError(`a home has at most ${MAX_WORKSPACES} workspaces`);
      }
      if (revision === "") removeQuietly(`${file.path}.id`);
      const reading = file.read();
      if (reading.refusal) throw new MuxError(`${file.path}: ${reading.refusal.message}`);
      const layout = await Promise.try(() => file.parse(text, reading.names)).catch((error) => {
        throw new MuxError(messageOf(error));
      });
      await file.write(reading, [{ layout: layout ?? EMPTY_LAYOUT, isSilent }]);
      const kept = [...applied.slice(-KEPT_STEPS), ...steps].join("\n");
      // If this is lost they are applied again, which loses and doubles no pane.
      await Deno.writeTextFile(`${file.path}.applied`, kept, { mode: 0o600 });
    });
  }

  async undo({ name, isTrial }: CheckedParams<"undo">): Promise<HomeDocument> {
    const file = new LayoutFile(this.folder, name, this.socket);
    if (!isTrial) return await this.#change(file, () => file.undo());
    return this.#describe(
      file,
      formatLayout(await withLock(this.folder, () => file.previous()), file.names),
    );
  }

  close(): void {
    this.#stopWatching?.();
    this.#stopWatching = undefined;
  }

  async #change(file: LayoutFile, action: () => Promise<void>): Promise<HomeDocument> {
    await withLock(this.folder, action);
    this.#publish();
    return this.#describe(file);
  }

  #applied({ path }: LayoutFile): string[] {
    return splitLines(readText(`${path}.applied`));
  }

  #describe(file: LayoutFile, given?: string): HomeDocument {
    const revision = stampOf(file.path), birth = revision && lastingId(`${file.path}.id`);
    const blank = { ...missingDocument(file.name, Date.now()), revision, birth };
    try {
      const text = given ?? readText(file.path),
        { names } = file,
        ids = new HostIds(this.folder, names);
      checkDocumentLength(text);
      const spelled = new Set(
        [...text.matchAll(/^\s*(?:pane|float|forward)\s.*$/gm)].map(([line]) => line),
      );
      const hosts = [names.local, ...names.lines].flatMap((line) =>
        [line, names.label(line)].map((name) => [name, line])
      )
        .filter(([name]) => name !== LOCAL && spelled.values().some((one) => one.includes(name)))
        .map(([name, line]): [string, string] => [name, ids.idOf(line)!]);
      return { ...blank, text, hosts: [...new Map(hosts)], applied: this.#applied(file) };
    } catch (error) {
      return { ...blank, trouble: messageOf(error) };
    }
  }

  /** Returns the names of those that have a file. */
  #publish(): string[] {
    const files = layoutFiles(this.folder, this.socket).slice(0, MAX_WORKSPACES + 1);
    for (const peer of this.#watchers.keys()) if (peer.closed) this.#watchers.delete(peer);
    if (this.#watchers.size === 0) this.close();
    const hosts = stampOf(hostIdsPath(this.folder));
    return files.filter((file) => {
      const stamp = stampOf(file.path), sign = stamp + hosts;
      let document: HomeDocument | undefined;
      for (const [peer, sent] of stamp === "" ? [] : this.#watchers) {
        if (sent.get(file.name) === sign) continue;
        if (peer.congested) {
          this.#retry.ensure(RETRY_MS);
          continue;
        }
        sent.set(file.name, sign);
        peer.note(DAEMON_NOTES.document, 0, document ??= this.#describe(file));
      }
      return stamp !== "";
    }).map(({ name }) => name);
  }
}
