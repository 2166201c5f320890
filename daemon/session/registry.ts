/** The daemon's sessions, by name. */

import { checkSessionName } from "../../state/host.ts";
import { messageOf, MuxError } from "../../system/errors.ts";
import { contain, log } from "../../system/log.ts";
import { commandLine } from "../../system/shell_words.ts";
import { label } from "../../term/parsing/status_reports.ts";
import type { Size } from "../../term/screen/cell.ts";
import type { Terminal } from "../../term/terminal.ts";
import {
  type Creation,
  type EventBody,
  LaunchOutcome,
  type Listing,
  type PastSession,
  type SessionEvent,
  type SessionRef,
} from "../../wire/protocol.ts";
import { HistoryBudget } from "../history/budget.ts";
import { readWork } from "../os/git.ts";
import { checkHeadroom } from "../os/headroom.ts";
import { type Exit, type Launch, Pty, statusOf } from "../os/pty.ts";
import { SessionRecord } from "../saved/record.ts";
import { Recorder } from "../saved/recorder.ts";
import { SavedSessions } from "../saved/saved_sessions.ts";
import type { SavedRegistry, SavedSession } from "./handed_over.ts";
import { freeName } from "./names.ts";
import { REAL_SYSTEM, Session, type SessionContext, type SessionSystem } from "./session.ts";
import { sessionFrom, snapshotOf } from "./snapshot.ts";

/** Half of the usual soft limit of descriptors, leaving the rest for clients. */
export const MAX_SESSIONS = 512;
/** Exits remembered for walls that were out of reach at the time. */
const REMEMBERED_EXITS = 256;

/** Who a new session is. */
export interface NewSession extends Pick<Creation, "attachProcess" | "isAutomatic"> {
  name: string;
  uid: string;
}

/** Creates, finds, lists and collects sessions. */
export class Registry implements SessionContext {
  readonly sessions = new Map<string, Session>();
  /** Tells this daemon from one that took its place. */
  instance: string = crypto.randomUUID();
  /** Rises whenever a list would differ. */
  revision = 1;
  lastId = 0;
  ended: PastSession[] = [];
  exits: { name: string; status: number }[] = [];
  /** The colours of the last terminal seen, for sessions that none has shown yet. */
  colours: Readonly<Record<string, string>> = {};

  readonly budget: HistoryBudget = new HistoryBudget();
  /** Told of each session that lists would show otherwise, or no longer show; with none, of the saved ones. */
  onChange: (session?: Session) => void = () => {};

  readonly savedSessions: SavedSessions;
  readonly recorder: Recorder;

  constructor(recordsFolder: string, readonly system: SessionSystem = REAL_SYSTEM) {
    this.savedSessions = new SavedSessions(recordsFolder, system.clock);
    this.recorder = new Recorder(
      this.savedSessions,
      () => this.sessions.values().filter(({ isFleeting }) => !isFleeting),
    );
    this.recorder.onTrouble = (session) => this.touch(session as Session);
    this.savedSessions.onChange = () => {
      this.revision++;
      this.onChange();
    };
  }

  onEvent: (event: Omit<SessionEvent, "number">) => void = () => {};

  announce({ name: session, uid, attachProcess }: Session, event: EventBody): void {
    if (!attachProcess) this.onEvent({ ...event, session, uid, time: Date.now() });
  }

  markDirty(session: Session): void {
    if (!session.isFleeting && !session.hasExited) this.recorder.markDirty(session);
  }

  touch(session: Session): void {
    this.revision++;
    this.onChange(session);
  }

  /** By its uid, if that is given, and never by its name then. */
  lookUp({ name, uid }: SessionRef): Session | undefined {
    if (uid === undefined) return this.sessions.get(checkSessionName(name));
    return this.sessions.values().find((session) => session.uid === uid);
  }

  /** As {@link lookUp}, but throws if there is none. */
  find(wanted: SessionRef): Session {
    const session = this.lookUp(wanted);
    if (session) return session;
    throw new MuxError(`no session named ${wanted.name}`, {
      code: "no session",
      hint: "`mux ls` lists the sessions",
    });
  }

  /** `wanted`, or the like, so that no session has it and nothing saved of another than `uid`. */
  freeName(wanted: string, uid: string): string {
    const saved = new Set(this.savedSessions.all.flatMap((one) => one.uid === uid ? [] : one.name));
    return freeName(wanted, (name) => this.sessions.has(name) || saved.has(name));
  }

  /** If it `continues` what was saved under its uid, it takes over the record. */
  create(
    { name, uid, attachProcess, isAutomatic = false }: NewSession,
    launch: Launch,
    terminal: Terminal,
    continues: boolean,
  ): Session {
    this.#checkFree(name);
    if (this.sessions.size >= MAX_SESSIONS) {
      throw new MuxError(`the daemon is full: the limit is ${MAX_SESSIONS} sessions`);
    }
    checkHeadroom("session");
    const { size } = terminal;
    terminal.colours = this.colours;
    const pty = this.#spawn(name, launch, size);
    const session = new Session(++this.lastId, uid, name, pty, terminal, this);
    session.isAutomatic = isAutomatic;
    this.forgetEnd(uid);
    this.savedSessions.outcomes.delete(uid);
    session.attachProcess = attachProcess;
    session.announce({ event: "created" });
    session.foreground.startedWith = launch.argv;
    // A quick command can be over before its folder has been looked at.
    session.foreground.ownFolder = launch.cwd;
    session.foreground.look();
    const saved = this.savedSessions.find(session) ?? this.savedSessions.find(session, true);
    const record = saved && continues && this.savedSessions.take(saved.name);
    if (record) this.recorder.adopt(session, record);
    if (record && record.name !== name) record.rename(name);
    if (saved && !continues) this.savedSessions.disown(uid);
    this.#name(session, name);
    log(`session ${name} started, pid ${session.pty.pid}`);
    return session;
  }

  /** The session `uid` is wanted back, so its panes are to stay. */
  forgetEnd(uid: string): void {
    const others = this.ended.filter((one) => one.uid !== uid);
    if (others.length === this.ended.length) return;
    this.ended = others;
    this.revision++;
    this.onChange();
  }

  /** Takes a saved session's outcome out of the inbox. A success has then ended, and its panes leave. */
  async dismiss(wanted: SessionRef): Promise<void> {
    const { savedSessions, savedSessions: { outcomes } } = this,
      session = savedSessions.find(wanted);
    const outcome = session && outcomes.get(session.uid);
    if (!outcome) return;
    outcomes.delete(session.uid);
    if (outcome.state === "error") return savedSessions.onChange();
    this.ended = [...this.ended.slice(1 - REMEMBERED_EXITS), {
      name: session.name,
      uid: session.uid,
    }];
    await savedSessions.end(session);
  }

  #spawn(name: string, launch: Launch, size: Size): Pty {
    try {
      return this.system.spawn(launch, size);
    } catch (error) {
      log(`session ${name} was refused: ${messageOf(error)}`);
      throw error;
    }
  }

  rename(session: Session, to: string): void {
    const { name } = session;
    if (to === name) return;
    this.#checkFree(to);
    this.sessions.delete(name);
    session.isAutomatic = false;
    this.#name(session, to);
    session.record?.rename(to);
    session.announce({ event: "renamed", from: name });
  }

  #checkFree(name: string): void {
    if (!this.sessions.has(checkSessionName(name))) return;
    throw new MuxError(`a session named ${name} already exists`, { code: "exists" });
  }

  #name(session: Session, name: string): void {
    this.sessions.set(session.name = name, session);
    this.savedSessions.setAside(name, (other) => this.sessions.has(other));

    this.touch(session);
  }

  /** The user's own sessions, as opposed to attach processes. */
  get listed(): Session[] {
    return [...this.sessions.values()].filter((session) => !session.attachProcess);
  }

  list(detailed: boolean): Listing {
    const sessions = this.listed.map((session) => session.describe(detailed));
    return {
      revision: this.revision,
      sessions,
      ended: this.ended,
      saved: this.savedSessions.all,
      exits: detailed ? this.exits : undefined,
    };
  }

  save(): { registry: SavedRegistry; sessions: SavedSession[] } {
    const { instance, revision, lastId, ended: endedSessions, exits, colours } = this;
    const sessions = [...this.sessions.values()].map((session) => ({
      ...snapshotOf(session),
      isSaved: !this.recorder.isUnsaved(session),
    }));
    const historyMemory = this.budget.megabytes;
    const registry = { instance, revision, lastId, endedSessions, exits, colours, historyMemory };
    return { registry, sessions };
  }

  resume(
    { historyMemory, endedSessions, ...fields }: SavedRegistry,
    sessions: SavedSession[],
  ): void {
    this.budget.megabytes = historyMemory;
    Object.assign(this, fields, { ended: endedSessions });
    for (const saved of sessions) {
      contain(`session ${saved.name} was not resumed`, () => {
        const session = sessionFrom(saved, this);
        this.sessions.set(saved.name, session);
        if (saved.record) {
          this.recorder.adopt(
            session,
            new SessionRecord(this.savedSessions.folder, saved.name, saved.record),
          );
        }
        if (!saved.isSaved) this.markDirty(session);
      });
    }
    this.revision++;
  }

  /** Removes the sessions whose programs have exited. */
  reap(): void {
    for (const session of this.sessions.values()) {
      const exit = session.hasExited ? undefined : session.pty.reap();
      if (!exit) continue;
      contain(`session ${session.name} did not finish cleanly`, () => {
        session.finish(exit, (ended) => this.#remove(session, exit, ended));
      });
    }
  }

  /** Resolves once every session is on disk as it is now. */
  async saveAll(): Promise<void> {
    for (const session of this.sessions.values()) {
      session.readWaiting();
      session.record?.touch();
      if (!session.isFleeting) this.recorder.markDirty(session);
    }
    await this.recorder.saveNow();
    await this.savedSessions.settled;
  }

  /** Each session that is not on disk as it is now, and why. */
  get unsaved(): string[] {
    return this.listed.filter((session) =>
      session.unsaved !== undefined || this.recorder.isWriting(session)
    )
      .map(({ name, unsaved }) => `${name}: ${unsaved ?? "the disk did not answer"}`);
  }

  /** Sheds history if there is too much of it. */
  keepBudget(): void {
    const sessions = [...this.sessions.values()];
    this.budget.enforce(
      sessions.map((session) => session.terminal.screen.history),
      sessions.flatMap((session) =>
        [...session.attachments].flatMap((attachment) => attachment.pin ?? [])
      ),
      sessions.flatMap(({ terminal }) => terminal.imageStore ?? []),
    );
  }

  async #keepOutcome(session: Session, outcome: LaunchOutcome): Promise<void> {
    const { savedSessions, savedSessions: { outcomes } } = this, { uid, workFolder } = session;
    outcomes.set(uid, outcome, this.recorder.levelOf(session) !== "off");
    savedSessions.onChange();
    const work = workFolder === undefined ? {} : await readWork(workFolder, true);
    if (outcomes.get(uid) !== outcome || !work.branch) return;
    outcomes.set(uid, { ...outcome, ...work });
    savedSessions.onChange();
  }

  #remove(session: Session, exit: Exit, ended: boolean): void {
    const { name, uid } = session;
    this.sessions.delete(name);
    this.exits = [...this.exits.slice(1 - REMEMBERED_EXITS), { name, status: statusOf(exit) }];
    if (ended && !session.attachProcess) {
      this.ended = [...this.ended.slice(1 - REMEMBERED_EXITS), { name, uid }];
    }
    if (!session.isFleeting) this.recorder.finish(session, statusOf(exit), ended);
    this.touch(session);
    const status = statusOf(exit), { launch, work, ending, isFleeting, remains } = session;
    const hasOutcome = !ended && launch && !ending && !isFleeting &&
      (status !== 0 || !remains || session.activity.isLeftToRun);
    const state = status === 0 ? "done" : "error",
      message = launch && label(`${commandLine(launch)} exited with status ${status}`);
    if (hasOutcome) {
      this.#keepOutcome(session, {
        state,
        status,
        message: message!,
        since: Date.now(),
        branch: work.current.branch,
      });
    }
    session.announce({ event: "exited", status, ...hasOutcome && { state, message } });
    const how = exit.signal ? `signal ${exit.signal}` : `status ${exit.code}`;
    log(`session ${name} finished with ${how}`);
  }
}
