/** Copying files and folders between any two machines. Nothing that the source says can lead outside the target. */

import { waitAtMost } from "../../system/clock.ts";
import { messageOf, MuxError } from "../../system/errors.ts";
import { absolute, folderOf, nameOf } from "../../system/paths.ts";
import { toBytes } from "../../term/bytes.ts";
import type { FileEntry, Job } from "../pipes/jobs.ts";
import { type CopyEnd, entriesFrom, persist } from "./machines.ts";

export const MAX_DEPTH = 256;
export const MAX_ENTRIES = 2_000_000;
/** Jobs under way at once, which hides the round trips of small files. */
const LANES = 32;
/** A smaller file starts afresh, which spares a round trip. */
const RESUMED_FROM = 1024 * 1024;

interface Item {
  from: CopyEnd;
  to: string;
  entry: FileEntry;
  /** It is a folder that has been made, or found, at the target. */
  isMade?: boolean;
}

function isPlainName(name: string): boolean {
  return name !== "" && name !== "." && name !== ".." && !/[/\0]/.test(name);
}

/** Beside the file, under a name that the same copy would choose again, so that it can go on. */
async function draftOf({ from, to, entry }: Item): Promise<string> {
  const digest = await crypto.subtle.digest(
    "SHA-256",
    toBytes(JSON.stringify([from.machine.line, from.path, to, entry.size, entry.mtime])),
  );
  return `${folderOf(to)}/.mux-${new Uint8Array(digest, 0, 12).toHex()}.part`;
}

async function inLanes<T>(items: readonly T[], work: (item: T) => Promise<void>): Promise<void> {
  const queue = items.values();
  await Promise.all(Array.from({ length: LANES }, async () => {
    for (const item of queue) await work(item);
  }));
}

export class Copy {
  readonly progress = { bytes: 0, totalBytes: 0, files: 0 };
  /** What could not be copied. The rest still is. */
  readonly failures: string[] = [];
  #count = 0;
  #fatal: MuxError | undefined;
  /** The target, if that was a folder already. The user has named it, so it may be a link to one. */
  #given: string | undefined;

  constructor(readonly target: CopyEnd, readonly signal: AbortSignal) {}

  /** As `cp -R`: into the target if that is a folder, or else as the target. */
  async run(sources: readonly CopyEnd[]): Promise<void> {
    const target = await this.#describe(this.target, true), isInto = target.kind === "folder";
    if (!isInto && sources.length > 1) throw new MuxError(`${this.target.path} is no folder`);
    this.#given = isInto ? target.name : undefined;
    let level: Item[] = [];
    for (const source of sources) {
      await this.#attempt(source, async () => void level.push(await this.#start(source, target)));
    }
    const all: Item[][] = [];
    // A folder is made before anything goes in it, and links come last, so that nothing goes through one.
    for (; level.length > 0; level = await this.#descend(level, all.length)) all.push(level);

    const ofKind = (items: Item[], kind: FileEntry["kind"]): Item[] =>
      items.filter(({ entry }) => entry.kind === kind);
    const items = all.flat(), files = ofKind(items, "file");
    this.progress.totalBytes = files.reduce((sum, { entry }) => sum + entry.size, 0);
    const taken = new Set<string>();
    await this.#each(files, (item) => {
      if (taken.size < taken.add(item.to).size) return this.#copyFile(item);
      return Promise.reject(new MuxError(`another source has just been copied to ${item.to}`));
    });
    await this.#each(
      ofKind(items, "link"),
      ({ to, entry }) => this.#do({ do: "link", path: to, target: entry.target ?? "" }),
    );
    for (const { from } of [...ofKind(items, "other"), ...ofKind(items, "absent")]) {
      this.#fail(from, "it is no file, folder or link");
    }
    for (const level of all.reverse()) {
      const made = ofKind(level, "folder").filter((item) => item.isMade);
      await this.#each(
        made,
        ({ to, entry: { mode, mtime } }) =>
          this.#do({ do: "finish folder", path: to, mode, mtime }),
      );
    }
  }

  async #start(source: CopyEnd, target: FileEntry): Promise<Item> {
    const entry = await this.#describe(source, false),
      name = nameOf(source.path.replace(/\/+$/, ""));
    if (entry.kind === "absent") throw new MuxError("no such file or folder");
    if (target.kind !== "folder" && entry.kind !== "folder" && this.target.path.endsWith("/")) {
      throw new MuxError(`${this.target.path} is no folder`);
    }
    // The name is the one that the user gave, and never the source's word.
    const to = target.kind === "file" && entry.kind === "file"
      ? target.real ?? target.name
      : target.kind !== "folder"
      ? target.name.replace(/(?<=.)\/+$/, "")
      : isPlainName(name) && source.path !== "~"
      ? `${target.name}/${name}`
      : target.name;
    if (to === this.#given && entry.kind !== "folder") throw new MuxError("it is no folder");
    const realTo = (target.real ?? target.name) + (this.#given ? to.slice(target.name.length) : "");
    if (
      source.machine.line === this.target.machine.line &&
      `${absolute(realTo)}/`.startsWith(`${absolute(entry.real ?? entry.name)}/`)
    ) throw new MuxError("it would be copied onto itself");
    return { from: source, to, entry };
  }

  /** Makes the folders of `level`, and returns what they hold. */
  async #descend(level: Item[], depth: number): Promise<Item[]> {
    const next: Item[] = [];
    await this.#each(level.filter(({ entry }) => entry.kind === "folder"), async (item) => {
      const { from: { machine, path }, to } = item;
      if (depth > MAX_DEPTH) {
        throw new MuxError(`it is deeper than the limit of ${MAX_DEPTH} folders`);
      }
      const entries = await persist(
        this.signal,
        () => entriesFrom(machine, { do: "list", path }, this.signal),
      );
      if ((this.#count += entries.length) > MAX_ENTRIES) {
        throw new MuxError(`a copy has at most ${MAX_ENTRIES} files`);
      }
      if (!entries.every(({ name }) => isPlainName(name))) {
        throw new MuxError("its list has a name that leads elsewhere");
      }
      if (to !== this.#given) await this.#do({ do: "make folder", path: to });
      item.isMade = to !== this.#given;
      for (const entry of entries) {
        next.push({
          from: { machine, path: `${path || "."}/${entry.name}` },
          to: `${to}/${entry.name}`,
          entry,
        });
      }
    });
    return next;
  }

  async #copyFile(item: Item): Promise<void> {
    const { from, to: path, entry: { size, mode, mtime } } = item,
      { progress, signal, target: { machine } } = this;
    const draft = await draftOf(item);
    let done = 0;
    const reach = (bytes: number): void => void (progress.bytes += -done + (done = bytes));
    const attempt = async (): Promise<void> => {
      const [left] = size < RESUMED_FROM
        ? []
        : await entriesFrom(machine, { do: "describe", path: draft }, signal);
      const offset = left?.kind === "file" && left.size <= size ? left.size : 0;
      async function* counted(): AsyncGenerator<Uint8Array> {
        reach(offset);
        for await (
          const chunk of from.machine.run(
            { do: "read", path: from.path, offset, size, mtime },
            [],
            signal,
          )
        ) {
          signal.throwIfAborted();
          yield chunk;
          reach(done + chunk.length);
        }
      }
      await entriesFrom(
        machine,
        { do: "write", path, draft, offset, size, mode, mtime },
        signal,
        counted(),
      );
    };
    try {
      await persist(signal, attempt, () => done);
      progress.files++;
    } catch (error) {
      await waitAtMost(
        2000,
        entriesFrom(machine, { do: "discard", path: draft }, new AbortController().signal),
      );
      throw error;
    }
  }

  async #describe({ machine, path }: CopyEnd, follows: boolean): Promise<FileEntry> {
    const [entry] = await persist(
      this.signal,
      () => entriesFrom(machine, { do: "describe", path, follows }, this.signal),
    );
    if (!entry) throw new MuxError(`nothing was said of ${path}`);
    return entry;
  }

  async #do(job: Job): Promise<void> {
    await persist(this.signal, () => entriesFrom(this.target.machine, job, this.signal));
  }

  async #each(items: readonly Item[], work: (item: Item) => Promise<void>): Promise<void> {
    await inLanes(items, (item) => this.#attempt(item.from, () => work(item)));
    if (this.#fatal) throw this.#fatal;
    this.signal.throwIfAborted();
  }

  /** A host that has gone for good ends the whole copy. */
  async #attempt(place: CopyEnd, work: () => Promise<void>): Promise<void> {
    if (this.#fatal || this.signal.aborted) return;
    await work().catch((error) => {
      if (error instanceof MuxError && error.code !== "failed") this.#fatal = error;
      else this.#fail(place, messageOf(error));
    });
  }

  #fail({ machine: { line }, path }: CopyEnd, reason: string): void {
    this.failures.push(`${line && `${line}:`}${path}: ${reason}`);
  }
}
