/** Keeping the record of each running session up to date. */

import { configPath, readRestoreChoice, type RestoreChoice } from "../../state/config.ts";
import { stampOf } from "../../state/files.ts";
import { RESTORE_LEVELS, type RestoreLevel } from "../../state/preferences.ts";
import { Timer } from "../../system/clock.ts";
import { messageOf } from "../../system/errors.ts";
import { log } from "../../system/log.ts";
import type { Terminal } from "../../term/terminal.ts";
import type { Facts } from "./format.ts";
import { outputOf } from "./output.ts";
import { SessionRecord } from "./record.ts";
import { DAY_MS, type SavedSessions } from "./saved_sessions.ts";

/** With the time that a write takes, no line is unsaved for 5 s. */
const SAVE_MS = 3500;
/** Saves under way at once. Each needs a thread. */
const LANES = 4;
/** Start-up is over by then. */
const FIRST_SWEEP_MS = 5000;

/** What a recorder needs from a session. */
export interface Recorded {
  readonly name: string;
  readonly uid: string;
  readonly terminal: Terminal;
  /** The most that its creator wants saved, if they have said. */
  readonly keep: RestoreLevel | undefined;
  /** Why its last save failed. */
  unsaved: string | undefined;
  record: SessionRecord | undefined;
  facts(): Facts;
}

/** The `restore` of this machine's config, read again when that changes. */
export class HostLevel {
  #stamp: string | undefined;
  #level: RestoreChoice;

  /** While it is unclear, nothing is written or deleted. */
  get level(): RestoreChoice {
    if (this.#stamp !== (this.#stamp = stampOf(configPath()))) this.#level = readRestoreChoice();
    return this.#level;
  }
}

export class Recorder {
  readonly #host = new HostLevel();
  #level: RestoreChoice;
  /** Told when a session's saves begin or cease to fail. */
  onTrouble: (session: Recorded) => void = () => {};
  readonly #unsaved = new Set<Recorded>();
  /** Those whose turn has come, and those that are being written. */
  readonly #due = new Set<Recorded>();
  readonly #writing = new Map<Recorded, Promise<void>>();
  readonly #timer: Timer;
  #lastFailure = "";

  constructor(readonly savedSessions: SavedSessions, readonly sessions: () => Iterable<Recorded>) {
    this.#timer = new Timer(() => this.saveNow(), savedSessions.clock);
    const sweeping: Timer = new Timer(() => {
      sweeping.set(DAY_MS / 24);
      savedSessions.sweep().catch((error) => log("old records were not deleted", error));
    }, savedSessions.clock);
    sweeping.set(FIRST_SWEEP_MS);
  }

  /** Something that is saved of `session` may have changed. */
  markDirty(session: Recorded): void {
    this.#unsaved.add(session);
    this.#timer.ensure(SAVE_MS);
  }

  isUnsaved(session: Recorded): boolean {
    return this.#unsaved.has(session) || this.isWriting(session);
  }

  isWriting(session: Recorded): boolean {
    return this.#due.has(session) || this.#writing.has(session);
  }

  /** Follows the config, and deletes what it no longer wants. */
  async followConfig(): Promise<void> {
    if (this.#level === (this.#level = this.#host.level)) return;
    for (const session of this.sessions()) this.#unsaved.add(session);
    await Promise.all([this.savedSessions.lowerTo(this.#level), this.saveNow()]);
  }

  /** Resolves once all that is unsaved is on disk, or has failed to be. */
  async saveNow(): Promise<void> {
    this.#timer.clear();
    for (const session of this.#unsaved) this.#due.add(session);
    this.#unsaved.clear();
    this.#advance();
    while (this.#writing.size > 0) await Promise.all(this.#writing.values());
  }

  /** Gives `session` the record that it had before. */
  adopt(session: Recorded, record: SessionRecord): void {
    this.savedSessions.inUse.set(record.uid, session.record = record);
  }

  /** Its program has exited. Unless it `hasEnded`, the session is saved as it was left. */
  finish(session: Recorded, status: number, hasEnded: boolean): void {
    const { savedSessions } = this, level = this.levelOf(session);
    this.#unsaved.delete(session);
    this.#due.delete(session);
    const facts = { ...session.facts(), status }, output = outputOf(session.terminal);
    const contents = { facts, output, savedAt: Date.now(), troubles: [] };
    if (hasEnded || (level !== "history" && (facts.launch || level !== "off"))) {
      savedSessions.keepInMemory(session, contents, hasEnded);
    }
    if (hasEnded || level === "off") return void savedSessions.discard(session.record);
    if (level !== "unclear") {
      this.#write(session, facts).then((isSaved) => {
        const saved = !isSaved && savedSessions.find(session);
        if (saved) {
          savedSessions.keepInMemory(saved, contents, false);
        }
      });
    }
    if (session.record) savedSessions.put(session.record);
  }

  /** The stricter of those that have been chosen. */
  levelOf({ keep }: Recorded): RestoreChoice {
    const host = this.#host.level;
    return host === "unclear"
      ? host
      : RESTORE_LEVELS.findLast((level) => level === keep || level === host);
  }

  #advance(): void {
    for (const session of this.#due) {
      if (this.#writing.size >= LANES) return;
      if (this.#writing.has(session)) continue;
      this.#due.delete(session);
      this.#writing.set(
        session,
        this.#save(session).finally(() => {
          this.#writing.delete(session);
          this.#advance();
        }),
      );
    }
  }

  async #save(session: Recorded): Promise<void> {
    const level = this.levelOf(session), { record } = session;
    if (level === "unclear") return this.#setTrouble(session, "the config's `restore` is unclear");
    if (level === "off") {
      this.#setTrouble(session, undefined);
      session.record = undefined;
      return this.savedSessions.discard(record);
    }
    const isSaved = await this.#write(session, session.facts());
    if (!isSaved && [...this.sessions()].includes(session)) this.markDirty(session);
  }

  #setTrouble(session: Recorded, cause: string | undefined): void {
    if (session.unsaved !== (session.unsaved = cause)) this.onTrouble(session);
  }

  async #write(session: Recorded, facts: Facts): Promise<boolean> {
    if (!session.record) {
      this.adopt(session, new SessionRecord(this.savedSessions.folder, session.name, session.uid));
    }
    try {
      const level = this.levelOf(session), { terminal } = session;
      // With nothing chosen no output is written, and what is there stays unless it has been cleared.
      const isSpared = level === undefined && terminal.screen.history.clears === 0;
      await session.record!.write(
        facts,
        level === "history" ? outputOf(terminal) : isSpared ? "as it is" : "none",
      );
      this.#setTrouble(session, undefined);
      return true;
    } catch (error) {
      const [cause] = messageOf(error).split(":");
      if (cause !== this.#lastFailure) {
        log(`session ${session.name} was not saved: ${messageOf(error)}`);
      }
      this.#setTrouble(session, this.#lastFailure = cause);
      return false;
    }
  }
}
