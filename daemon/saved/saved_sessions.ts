/** The sessions of one daemon that are saved and not running, by name. It needs no daemon. */

import type { RestoreChoice } from "../../state/config.ts";
import { isSessionName } from "../../state/host.ts";
import { type Clock, realClock, Timer } from "../../system/clock.ts";
import { messageOf, MuxError } from "../../system/errors.ts";
import { ID_PATTERN, newId } from "../../system/ids.ts";
import { folderOf, nameOf, namesIn, statOf, withTilde } from "../../system/paths.ts";
import { commandLine } from "../../system/shell_words.ts";
import type { Block } from "../../term/history/block.ts";
import {
  type ListedSaved,
  MAX_COMMAND_LENGTH,
  type PastSession,
  type SavedInfo,
  type SessionRef,
} from "../../wire/protocol.ts";
import type { Facts } from "./format.ts";
import type { SavedMemoryRecord } from "./handed_over.ts";
import { MAX_OUTCOMES, Outcomes } from "./outcomes.ts";
import { type Contents, type Depth, SessionRecord } from "./record.ts";

const MAX_RECORD_DAYS = 30;
const MAX_RECORDS = 2048;
const MAX_RECORDS_BYTES: number = 2048 * 1024 * 1024;
export const DAY_MS: number = 24 * 60 * 60 * 1000;
/** How long `undo` can bring back a session that has ended. */
const UNDO_MS = 60_000;
/** Of sessions that are kept in memory alone. */
const MAX_IN_MEMORY = MAX_OUTCOMES, MAX_IN_MEMORY_BYTES = 256 * 1024 * 1024;

/** What is left of a session that may not be on disk. */
interface MemoryRecord {
  uid: string;
  contents: Contents;
  /** Set for one that has ended, which only `undo` finds. */
  expiry?: Timer;
}

/** What a restored session types at its prompt. */
export function draftOf({ resume, command, launch }: Facts): string | undefined {
  return resume ?? command ?? (launch && commandLine(launch));
}

export function describeSaved(
  { name, uid, outcome }: ListedSaved,
  { facts, savedAt, troubles, output }: Contents,
): SavedInfo {
  const { cwd, launch, status, size } = facts,
    cut = (text?: string): string | undefined => text?.slice(0, MAX_COMMAND_LENGTH);
  return {
    name,
    uid,
    outcome,
    cwd,
    folder: cwd && withTilde(cwd),
    ...size,
    savedAt,
    status,
    command: cut(draftOf(facts)),
    launch: cut(launch && commandLine(launch)),
    hasOutput: output !== undefined,
    trouble: troubles.join("; ") || undefined,
  };
}

/** The disk is first looked at when something is asked of it. */
export class SavedSessions {
  /** Those of running sessions, by uid. */
  readonly inUse = new Map<string, SessionRecord>();
  /** The list of names has changed. */
  onChange: () => void = () => {};
  #found: Map<string, SessionRecord> | undefined;
  readonly #memoryRecords = new Map<string, MemoryRecord>();
  /** Work on records that are no longer listed. */
  readonly #removals = new Set<Promise<unknown>>();

  readonly outcomes: Outcomes;

  constructor(readonly folder: string, readonly clock: Clock = realClock) {
    this.outcomes = new Outcomes(
      `${folderOf(folderOf(folder))}/daemons/${nameOf(folder)}.outcomes`,
    );
  }

  /** In the order of their names. */
  get all(): ListedSaved[] {
    const kept = this.#memoryRecords.entries().filter(([, { expiry }]) => !expiry);
    return [...new Map<string, { uid: string }>([...this.#records, ...kept])]
      .map(([name, { uid }]) => ({
        name,
        uid,
        ...this.outcomes.get(uid) && { outcome: this.outcomes.get(uid) },
      })).sort((a, b) => a.name < b.name ? -1 : 1);
  }

  /** With `hasEnded`, it looks only among those that ended within the last minute. */
  find({ name, uid }: SessionRef, hasEnded = false): PastSession | undefined {
    const ended = [...this.#memoryRecords].filter(([, { expiry }]) => expiry);
    return (hasEnded ? ended.map(([name, { uid }]) => ({ name, uid })) : this.all)
      .find((one) => uid === undefined ? one.name === name : one.uid === uid);
  }

  /** As {@link find}, but throws if there is none. */
  get(session: SessionRef, hasEnded = false): PastSession {
    const found = this.find(session, hasEnded);
    if (found) return found;
    throw new MuxError(`no saved session named ${session.name}`, {
      code: "no session",
      hint: "`mux a list --saved` lists them",
    });
  }

  /** All that has been asked of its records. Each further request adds a promise. */
  get work(): Promise<unknown>[] {
    const records = [...this.#found?.values() ?? [], ...this.inUse.values()];
    return [...records.map(({ settled }) => settled), ...this.#removals, this.outcomes.settled];
  }

  get settled(): Promise<unknown> {
    return Promise.all(this.work);
  }

  async list(): Promise<SavedInfo[]> {
    const infos: SavedInfo[] = [];
    for (const session of this.all) {
      infos.push(
        await this.read(session, "facts").then(
          (contents) => describeSaved(session, contents),
          (error) => ({
            ...session,
            savedAt: this.#records.get(session.name)?.savedAt ?? 0,
            trouble: messageOf(error),
          }),
        ),
      );
    }
    return infos;
  }

  async read(session: SessionRef, depth: Depth, hasEnded = false): Promise<Contents> {
    const { name } = this.get(session, hasEnded), inMemory = this.#memoryRecords.get(name);
    if (inMemory && hasEnded === !!inMemory.expiry) return inMemory.contents;
    return await this.#records.get(name)!.read(depth);
  }

  /** Hands over the record of `name`, which is to run again. */
  take(name: string): SessionRecord | undefined {
    const record = this.#records.get(name);
    this.#dropFromMemory(name);
    this.#records.delete(name);
    this.onChange();
    return record;
  }

  /** Takes in the record of a session that no longer runs. */
  put(record: SessionRecord): void {
    this.#records.set(record.name, record);
    this.inUse.delete(record.uid);
    this.onChange();
  }

  keepInMemory({ name, uid }: PastSession, contents: Contents, hasEnded: boolean): void {
    this.#dropFromMemory(name);
    const expiry = hasEnded ? new Timer(() => this.#dropFromMemory(name), this.clock) : undefined;
    expiry?.set(UNDO_MS);
    this.#memoryRecords.set(name, { uid, contents, expiry });
    const blocks = (): Block[] =>
      [...this.#memoryRecords.values()].flatMap(({ contents }) => contents.output?.history ?? []);
    const isOver = (): boolean =>
      this.#memoryRecords.size > MAX_IN_MEMORY ||
      blocks().reduce((sum, { weight }) => sum + weight, 0) > MAX_IN_MEMORY_BYTES;
    for (
      const [other] of [...this.#memoryRecords].sort(([, a], [, b]) => +!a.expiry - +!b.expiry)
    ) {
      if (!isOver()) break;
      if (other !== name) this.#dropFromMemory(other);
    }
    this.onChange();
  }

  /** Those that an upgrade would not find on disk. */
  saveMemory(): SavedMemoryRecord[] {
    return [...this.#memoryRecords].map((
      [name, { uid, expiry, contents: { facts, savedAt, output } }],
    ) => (
      {
        name,
        uid,
        hasEnded: expiry !== undefined,
        facts,
        savedAt,
        output,
        outcome: this.outcomes.unwritten(uid),
      }
    ));
  }

  resumeMemory(records: readonly SavedMemoryRecord[]): void {
    for (const { name, uid, hasEnded, outcome, ...contents } of records) {
      this.keepInMemory({ name, uid }, { ...contents, troubles: [] }, hasEnded);
      if (outcome) this.outcomes.set(uid, outcome, false);
    }
  }

  /** Frees `name` for a running session. What was saved under it gets the first `NAME.N` that is free. */
  setAside(name: string, isRunning: (name: string) => boolean): void {
    const record = this.#records.get(name), inMemory = this.#memoryRecords.get(name);
    if (!record && !inMemory) return;
    const other = this.#otherName(name, isRunning);
    this.take(name);
    if (inMemory && !inMemory.expiry) this.#memoryRecords.set(other, inMemory);
    record?.rename(other);
    if (record) this.#records.set(other, record);
  }

  /** The session `uid` starts afresh, so what was saved of it becomes that of another. */
  disown(uid: string): void {
    const other = newId();
    for (const record of this.#records.values()) {
      if (record.uid === uid) record.rename(record.name, other);
    }
    for (const record of this.#memoryRecords.values()) if (record.uid === uid) record.uid = other;
    this.onChange();
  }

  /** The saved session is over: only `undo` finds it, for a minute. */
  async end(session: PastSession): Promise<void> {
    const contents = await this.read(session, "history"), record = this.take(session.name);
    this.keepInMemory(session, contents, true);
    await this.discard(record);
  }

  async forget(session: SessionRef): Promise<void> {
    this.outcomes.delete(this.get(session).uid);
    await this.discard(this.take(this.get(session).name));
  }

  async discard(record: SessionRecord | undefined): Promise<void> {
    if (!record) return;
    const removal = record.remove();
    this.#removals.add(removal);
    await removal;
    this.#removals.delete(removal);
    if (this.inUse.get(record.uid) === record) this.inUse.delete(record.uid);
  }

  /** Deletes all that `level` does not keep. */
  async lowerTo(level: RestoreChoice): Promise<void> {
    for (const [name, record] of level === "place" || level === "off" ? [...this.#records] : []) {
      await (level === "off"
        ? this.discard(this.take(name))
        : record.removeOutput().catch(() => {}));
    }
  }

  /** Deletes the records that are too old, of any daemon, and then its own oldest past the limits. */
  async sweep(): Promise<void> {
    for (const record of this.inUse.values()) await record.touch();
    const sets = folderOf(this.folder), oldest = Date.now() - MAX_RECORD_DAYS * DAY_MS;
    for (const set of namesIn(sets).map((name) => `${sets}/${name}`)) {
      const found = await measureRecords(set), isOwn = set === this.folder;
      let bytes = 0;
      for (
        const [index, { entry, usedAt, size }] of found.sort((a, b) => b.usedAt - a.usedAt)
          .entries()
      ) {
        bytes += size;
        if (usedAt >= oldest && !(isOwn && (bytes > MAX_RECORDS_BYTES || index >= MAX_RECORDS))) {
          continue;
        }
        const [name, id] = entry.split("@");
        if (!isOwn || !id) {
          await Deno.remove(`${set}/${entry}`, { recursive: true }).catch(() => {});
        } else if (this.#records.get(name)?.uid === id) await this.discard(this.take(name));
      }
    }
  }

  get #records(): Map<string, SessionRecord> {
    if (this.#found) return this.#found;
    const found = this.#found = new Map<string, SessionRecord>();
    const records = namesIn(this.folder).map((entry) => entry.split("@"))
      .filter(([name, uid]) => ID_PATTERN.test(uid) && isSessionName(name) && !this.inUse.has(uid))
      .map(([name, uid]) => new SessionRecord(this.folder, name, uid))
      .map((record) => ({ record, at: record.savedAt })).sort((a, b) => b.at - a.at)
      .map(({ record }) => record);
    const uids = new Set<string>();
    const names = new Set([...records, ...this.inUse.values()].map(({ name }) => name));
    for (const record of records) {
      // A crash can come between a new record and the renaming of the old one.
      if (found.has(record.name)) {
        record.rename(this.#otherName(record.name, (name) => names.has(name)));
      }
      // Someone has copied its folder.
      if (uids.has(record.uid)) record.rename(record.name, newId());
      uids.add(record.uid);
      found.set(record.name, record);
    }
    return found;
  }

  #otherName(name: string, isTaken: (name: string) => boolean): string {
    for (let number = 1;; number++) {
      const other = `${name.slice(0, 58)}.${number}`;
      if (!this.#records.has(other) && !this.#memoryRecords.has(other) && !isTaken(other)) {
        return other;
      }
    }
  }

  #dropFromMemory(name: string): void {
    this.#memoryRecords.get(name)?.expiry?.clear();
    this.#memoryRecords.delete(name);
  }
}

async function measureRecords(
  set: string,
): Promise<{ entry: string; usedAt: number; size: number }[]> {
  const found = [];
  for (const entry of namesIn(set)) {
    const path = `${set}/${entry}`;
    let size = 0;
    for (const name of namesIn(path)) {
      size += (await Deno.stat(`${path}/${name}`).catch(() => undefined))?.size ?? 0;
    }
    found.push({ entry, usedAt: statOf(path)?.mtime?.getTime() ?? Date.now(), size });
  }
  return found;
}
