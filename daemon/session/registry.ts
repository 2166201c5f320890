/** The daemon's sessions, by name. */

import { checkSessionName } from "../../state/host.ts";
import { messageOf, MuxError } from "../../system/errors.ts";
import { contain, log } from "../../system/log.ts";
import { commandLine } from "../../system/shell_words.ts";
import type { Size } from "../../term/screen/cell.ts";
import type { Terminal } from "../../term/terminal.ts";
import type { Creation, EventBody, Listing, SessionEvent } from "../../wire/protocol.ts";
import { HistoryBudget } from "../history/budget.ts";
import { checkHeadroom } from "../os/headroom.ts";
import { type Exit, type Launch, Pty, statusOf } from "../os/pty.ts";
import { SessionRecord } from "../saved/record.ts";
import { Recorder } from "../saved/recorder.ts";
import { SavedSessions } from "../saved/saved_sessions.ts";
import { isFatalStatus } from "../shell/exit_cause.ts";
import type { SavedRegistry, SavedSession } from "./handed_over.ts";
import { Session, type SessionContext } from "./session.ts";

/** Half of the usual soft limit of descriptors, leaving the rest for clients. */
export const MAX_SESSIONS = 512;
/** Exits remembered for walls that were out of reach at the time. */
const REMEMBERED_EXITS = 256;

/** How many renames a closed wall can miss and still follow. */
const MAX_FORMER_NAMES = 64;

function spawn(name: string, launch: Launch, size: Size): Pty {
  try {
    return Pty.spawn(launch, size);
  } catch (error) {
    log(`session ${name} was refused: ${messageOf(error)}`);
    throw error;
  }
}

/** Creates, finds, lists and collects sessions. */
export class Registry implements SessionContext {
  readonly sessions = new Map<string, Session>();
  /** Tells this daemon from one that took its place. */
  instance: string = crypto.randomUUID();
  /** Rises whenever a list would differ. */
  revision = 1;
  lastId = 0;
  ended: number[] = [];
  exits: { name: string; status: number }[] = [];
  /** The colours of the last terminal seen, for sessions that none has shown yet. */
  colours: Readonly<Record<string, string>> = {};

  readonly budget: HistoryBudget = new HistoryBudget();
  /** Told of each session that lists would show otherwise, or no longer show; with none, of the saved ones. */
  onChange: (session?: Session) => void = () => {};

  readonly savedSessions: SavedSessions;
  readonly recorder: Recorder;

  constructor(socketPath: string) {
    this.savedSessions = new SavedSessions(socketPath);
    this.recorder = new Recorder(
      this.savedSessions,
      () => this.sessions.values().filter(({ isFleeting }) => !isFleeting),
    );
    this.savedSessions.onChange = () => {
      this.revision++;
      this.onChange();
    };
  }

  onEvent: (event: SessionEvent) => void = () => {};

  announce({ name: session, attachProcess }: Session, event: EventBody): void {
    if (!attachProcess) this.onEvent({ ...event, session, time: Date.now() });
  }

  markDirty(session: Session): void {
    if (!session.isFleeting && !session.hasExited) this.recorder.markDirty(session);
  }

  touch(session: Session): void {
    this.revision++;
    this.onChange(session);
  }

  find(name: string): Session {
    const session = this.sessions.get(checkSessionName(name));
    if (session) return session;
    throw new MuxError(`no session named ${name}`, {
      code: "no session",
      hint: "`mux ls` lists the sessions",
    });
  }

  /** If it `continues` the saved session of that name, it takes over the record. */
  create(
    name: string,
    launch: Launch,
    terminal: Terminal,
    attachProcess: Creation["attachProcess"],
    continues: boolean,
  ): Session {
    this.#checkFree(name);
    if (this.sessions.size >= MAX_SESSIONS) {
      throw new MuxError(`the daemon is full: the limit is ${MAX_SESSIONS} sessions`);
    }
    checkHeadroom("session");
    const { size } = terminal;
    terminal.colours = this.colours;
    const session = new Session(++this.lastId, name, spawn(name, launch, size), terminal, this);
    session.attachProcess = attachProcess;
    session.announce({ event: "created" });
    session.foreground.startedWith = launch.argv;
    session.foreground.look();
    const record = continues && this.savedSessions.take(name);
    if (record) this.recorder.adopt(session, record);
    this.#name(session, name);
    log(`session ${name} started, pid ${session.pty.pid}`);
    return session;
  }

  rename(name: string, to: string): void {
    const session = this.find(name);
    if (to === name) return;
    this.#checkFree(to);
    this.sessions.delete(name);
    session.former = [...session.former, name].slice(-MAX_FORMER_NAMES);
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
    for (const other of this.sessions.values()) {
      if (!other.former.includes(name)) continue;
      other.former = other.former.filter((old) => old !== name);
      this.touch(other);
    }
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
      saved: this.savedSessions.names,
      exits: detailed ? this.exits : undefined,
    };
  }

  save(): { registry: SavedRegistry; sessions: SavedSession[] } {
    const { instance, revision, lastId, ended, exits, colours } = this;
    const sessions = [...this.sessions.values()].map((session) => ({
      ...session.save(),
      isSaved: !this.recorder.isUnsaved(session),
    }));
    const historyMemory = this.budget.megabytes;
    const registry = { instance, revision, lastId, ended, exits, colours, historyMemory };
    return { registry, sessions };
  }

  resume({ historyMemory, ...fields }: SavedRegistry, sessions: SavedSession[]): void {
    this.budget.megabytes = historyMemory;
    Object.assign(this, fields);
    for (const saved of sessions) {
      contain(`session ${saved.name} was not resumed`, () => {
        const session = Session.resume(saved, this);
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

  #remove(session: Session, exit: Exit, ended: boolean): void {
    const { name, id } = session;
    this.sessions.delete(name);
    this.exits = [...this.exits.slice(1 - REMEMBERED_EXITS), { name, status: statusOf(exit) }];
    if (ended) this.ended = [...this.ended.slice(1 - REMEMBERED_EXITS), id];
    if (!session.isFleeting) this.recorder.finish(session, statusOf(exit), ended);
    this.touch(session);
    const hasFailed = !ended && session.launch !== undefined && !isFatalStatus(statusOf(exit));
    const hasFinished = session.launch !== undefined && statusOf(exit) === 0 && !session.ending &&
      !session.isFleeting && session.activity.isLeftToRun;
    session.announce({
      event: "exited",
      status: statusOf(exit),
      message: hasFailed || hasFinished
        ? `${commandLine(session.launch!)} exited with status ${statusOf(exit)}`
        : undefined,
    });
    const how = exit.signal ? `signal ${exit.signal}` : `status ${exit.code}`;
    log(`session ${name} finished with ${how}`);
  }
}
