/** One program on a pty, its emulated screen, and the attachments that show it. */

import type { RestoreLevel } from "../../state/preferences.ts";
import { type Clock, realClock, Timer } from "../../system/clock.ts";
import { homeFolder, withTilde } from "../../system/paths.ts";
import { C } from "../../system/platform.ts";
import { reactor, type Watched } from "../../system/reactor.ts";
import { toText } from "../../term/bytes.ts";
import { isSameSize, type Size } from "../../term/screen/cell.ts";
import type { Screen } from "../../term/screen/screen.ts";
import type { TerminalEvent, TerminalHost } from "../../term/screen/terminal_state.ts";
import type { Terminal } from "../../term/terminal.ts";
import {
  type Creation,
  type EventBody,
  MAX_COMMAND_LENGTH,
  type SessionInfo,
  type TerminalFacts,
} from "../../wire/protocol.ts";
import { Activity, type Observed } from "../activity/activity.ts";
import type { Attention } from "../activity/attention.ts";
import { Foreground } from "../activity/foreground.ts";
import { isAsking } from "../activity/questions.ts";
import type { Pin } from "../history/budget.ts";
import { hostsTerminal } from "../os/processes.ts";
import { type Exit, type Launch, Pty, statusOf } from "../os/pty.ts";
import type { Facts } from "../saved/format.ts";
import type { SessionRecord } from "../saved/record.ts";
import type { Recorded } from "../saved/recorder.ts";
import { isRealExit } from "../shell/exit_cause.ts";
import { ShellPrompt } from "../shell/prompt.ts";
import { takesRuns } from "../shell/run_script.ts";
import { Runs, type RunTarget } from "../shell/runs.ts";
import { spellCommand } from "../shell/typed_line.ts";
import type { SavedAttachment } from "./handed_over.ts";
import { InputQueue } from "./input_queue.ts";
import { InputStreams } from "./input_streams.ts";
import { awaitTurn, OutputReader } from "./output_reader.ts";
import { Replies } from "./replies.ts";
import { WorkState } from "./work_state.ts";

/** Between the hang-up and SIGKILL: enough for an editor to write its recovery file. */
const END_GRACE_MS = 1500;

/** Reads after the exit. The kernel holds far less; a background job could go on for ever. */
const FINAL_READS = 256;
/** A program that has closed its terminal can open `/dev/tty`, and no event tells of that. */
const REOPEN_CHECK_MS = 1000;

/** Esc and Ctrl-C, in each way that a program may ask for them. */
const INTERRUPT = /^(\x03|\x1b|\x1b\[(27|99;5)u|\x1b\[27;5;99~)$/;
/** Typing is news for lists this seldom. */
const USE_SECONDS = 20;

/** What sessions run on. A test gives its own. */
export interface SessionSystem {
  readonly clock: Clock;
  readonly reactor: Pick<typeof reactor, "add" | "remove" | "refresh">;
  spawn(launch: Launch, size: Size): Pty;
}

export const REAL_SYSTEM: SessionSystem = { clock: realClock, reactor, spawn: Pty.spawn };

/** What a session needs from the daemon around it. */
export interface SessionContext {
  readonly system: SessionSystem;
  /** Something that lists show has changed. */
  touch(session: Session): void;
  /** Something that is saved may have changed. */
  markDirty(session: Session): void;
  announce(session: Session, event: EventBody): void;
}

/** What a session needs from each attachment to it. */
export interface SessionAttachment {
  readonly output: "screen" | "raw" | "none";
  readonly holder: boolean;
  readonly size: Size | undefined;
  passive: boolean;
  /** It has someone's focus. */
  readonly isAttended: boolean;
  /** The session must stop reading until this attachment has caught up. */
  readonly holdsBack: boolean;
  update(): void;
  alert(event: TerminalEvent): void;
  pass(bytes: Uint8Array): void;
  finish(status: number, ended: boolean): void;
  save(): SavedAttachment | undefined;
  readonly pin: Pin | undefined;
}

/** A session. */
export class Session implements Watched, TerminalHost, RunTarget, Recorded, Observed {
  readonly fd: number;
  readonly input: InputQueue;
  readonly output: OutputReader;
  readonly #replies: Replies;
  /** In the order in which they last claimed the size. */
  readonly attachments = new Set<SessionAttachment>();
  interest: number = C.POLLIN;
  /** An end has been accepted. */
  ending = false;
  /** Set if it carries a backend pane. */
  attachProcess: Creation["attachProcess"];
  /** The command that it runs in place of a shell. */
  launch: string[] | undefined;
  /** It is never saved, and a failure does not keep its pane. */
  isFleeting = false;
  readonly work: WorkState = new WorkState(() => this.hasExited || this.context.touch(this));
  /** Its pane stays however it exits. */
  remains = false;
  keep: RestoreLevel | undefined;
  unsaved: string | undefined;
  record: SessionRecord | undefined;

  /** Nobody chose its name. */
  isAutomatic = false;
  /** See {@link SessionInfo}. */
  former: string[] = [];
  readonly activity: Activity;
  readonly inputStreams: InputStreams;
  readonly foreground: Foreground;
  /** The home of the user that it was started for. */
  home: string = homeFolder();
  /** See {@link SessionInfo}. */
  usedAt: number = Math.floor(Date.now() / 1000);
  readonly prompt: ShellPrompt;
  readonly runs: Runs = new Runs(this);
  /** Set once the program has exited, while its last output is still being parsed. */
  #leaving: { exit: Exit; reads: number; done: (ended: boolean) => void } | undefined;

  /** Set while nothing has the terminal open. */
  readonly #reopenCheck = new Timer(() => this.updateInterest());
  #listedTitle: string;
  /** The job that was in front when the title last changed. */
  titledBy = 0;

  readonly #kill: Timer;
  readonly #takeTurn = (): void => {
    this.output.parse();
    if (this.#leaving) this.#drain();
    else this.settle();
  };

  constructor(
    readonly id: number,
    readonly uid: string,
    public name: string,
    readonly pty: Pty,
    readonly terminal: Terminal,
    readonly context: SessionContext,
  ) {
    this.fd = pty.fd;
    this.#listedTitle = terminal.title;
    this.#kill = new Timer(() => pty.signal(C.SIGKILL), context.system.clock);
    this.input = new InputQueue(pty);
    this.output = new OutputReader(pty, terminal);
    this.#replies = new Replies(pty, (bytes, limit) => this.write(bytes, limit));
    this.foreground = new Foreground(pty, () => {
      context.touch(this);
      context.markDirty(this);
      this.activity.looked();
      this.#readWork();
    });
    this.prompt = new ShellPrompt({
      pty,
      terminal,
      isAsking: () => isAsking(pty, terminal),
      typeFor: (bytes) => (this.write(bytes), this.foreground.expectChange()),
      sawPrompt: () => (this.foreground.sawPrompt(), this.activity.sawPrompt()),
    });
    this.activity = new Activity(this);
    this.inputStreams = new InputStreams(pty, terminal, () => {
      // In an editor's own terminal, the echo can go off unseen.
      const { editor } = this.foreground;
      return editor === undefined || hostsTerminal(editor) ? undefined : editor;
    });
    terminal.host = this;
    context.system.reactor.add(this);
  }

  get attention(): Attention {
    return this.activity.attention;
  }

  /** The attachments that count as clients. */
  get holders(): SessionAttachment[] {
    return [...this.attachments].filter((attachment) => attachment.holder);
  }

  get workFolder(): string | undefined {
    return this.foreground.folder ?? this.foreground.ownFolder;
  }

  get hasExited(): boolean {
    return this.#leaving !== undefined;
  }

  /** Its output is not being read for now. */
  get isHeldBack(): boolean {
    return (this.interest & C.POLLIN) === 0;
  }

  get isRunningCommand(): boolean {
    this.foreground.look();
    return this.foreground.line !== undefined && this.pty.readsLines;
  }

  describe(detailed: boolean): SessionInfo {
    const { name, id, pty: { pid }, terminal: { title, screen: { cols, rows } } } = this;
    if (detailed) this.foreground.look();
    const { command, line: told, folder: cwd } = this.foreground;
    return {
      name,
      id,
      uid: this.uid,
      isAutomatic: this.isAutomatic || undefined,
      pid,
      clients: this.holders.length,
      cols,
      rows,
      title,
      cwd,
      folder: cwd && withTilde(cwd, this.home),
      command: command?.slice(0, MAX_COMMAND_LENGTH),
      line: command &&
        spellCommand(told, this.prompt.lastLine, command)?.slice(0, MAX_COMMAND_LENGTH),
      isTitleFresh: title !== "" && this.titledBy === this.foreground.leader || undefined,
      ...this.work.current,
      terminal: detailed ? terminalFacts(this.terminal.screen, this.pty) : undefined,
      usedAt: this.usedAt,
      unsaved: this.unsaved,
      mark: this.attention.mark,
      markedAt: this.attention.mark && this.attention.markedAt,
      ...this.attention.status,
      former: this.former.length > 0 ? this.former : undefined,
    };
  }

  facts(): Facts {
    const { foreground, launch, terminal: { screen: { cols, rows } } } = this;
    if (!this.#leaving) foreground.look();
    const isOwn = launch && foreground.leader === this.pty.pid;
    const command = isOwn
      ? undefined
      : foreground.interrupted(this.prompt.lastLine) ?? this.prompt.draft;
    return {
      size: { cols, rows },
      cwd: foreground.ownFolder,
      launch,
      command,
      resume: this.activity.resumeCommand(command !== undefined),
    };
  }

  /** Takes in what the program has printed so far, as much as a terminal holds. */
  readWaiting(): void {
    for (let left = 4; left > 0 && !this.#leaving; left--) {
      if (!this.output.backlog && this.#read() === 0) return;
      do this.output.parse(); while (this.output.backlog);
    }
  }

  attach(attachment: SessionAttachment): void {
    this.attachments.add(attachment);
    if (attachment.holder) this.context.touch(this);
    if (!attachment.passive) this.fitTo(attachment);
  }

  detach(attachment: SessionAttachment): void {
    this.attachments.delete(attachment);
    this.updateInterest();
    if (attachment.holder) this.context.touch(this);
    this.release(attachment);
    if (this.attachProcess === "brief" && attachment.holder && this.holders.length === 0) {
      this.end();
    }
  }

  /** Takes the size away from `attachment`, and gives it back to whoever claimed it before. */
  release(attachment: SessionAttachment): void {
    if (!attachment.size || attachment.passive) return;
    attachment.passive = true;
    const heir = [...this.attachments].findLast((other) => other.size && !other.passive);
    if (heir) this.fitTo(heir);
  }

  /** Makes `attachment` the one that sets the size. */
  fitTo(attachment: SessionAttachment): void {
    if (!attachment.size) return;
    if (this.attachments.size > 1 && this.attachments.delete(attachment)) {
      this.attachments.add(attachment);
    }
    this.#resize(attachment.size);
  }

  /** Takes `size`, unless an attachment has claimed another. */
  offerSize(size: Size): void {
    if (!this.attachments.values().some((one) => one.size && !one.passive)) this.#resize(size);
  }

  /** As {@link write}, for what someone has typed. */
  type(bytes: Uint8Array): boolean {
    if (this.prompt.isTooEarly(bytes)) return true;
    this.prompt.giveWay();
    this.foreground.typedAt = performance.now();
    const { foreground } = this.pty,
      accepted = this.write(bytes),
      now = Math.floor(Date.now() / 1000);
    this.prompt.note(bytes, foreground);
    this.inputStreams.typed(bytes, foreground);

    const isEnter = bytes[bytes.length - 1] === 0x0d;
    if (isEnter) this.foreground.expectChange();
    this.activity.typed(isEnter, bytes.length < 16 && INTERRUPT.test(toText(bytes)));
    if (now - this.usedAt >= USE_SECONDS) {
      this.usedAt = now;
      this.context.touch(this);
    }
    return accepted;
  }

  /** Passes input to the program; false if too much is already waiting. */
  write(bytes: Uint8Array, limit?: number): boolean {
    const accepted = this.input.push(bytes, limit);
    if (this.input.size > 0) this.updateInterest();
    return accepted;
  }

  /** Stops reading while the parser or a raw subscriber is behind, and waits to write while input is queued. */
  updateInterest(): void {
    let interest = this.input.size > 0 ? C.POLLIN | C.POLLOUT : C.POLLIN;
    for (const attachment of this.attachments) if (attachment.holdsBack) interest &= ~C.POLLIN;
    if (this.output.backlog) interest &= ~C.POLLIN;
    if (this.#reopenCheck.isSet || this.#leaving) interest = 0;
    if (interest === this.interest) return;
    this.interest = interest;
    this.context.system.reactor.refresh();
  }

  serve(): number {
    if (this.interest & C.POLLOUT) {
      this.input.flush();
      this.updateInterest();
    }
    const count = this.interest & C.POLLIN ? this.#read() : 0;
    return this.output.isFull ? 0 : count;
  }

  settle(): void {
    if (!this.output.backlog) this.output.parse();
    if (this.output.backlog) awaitTurn(this.#takeTurn);
    this.updateInterest();
    for (const attachment of this.attachments) attachment.update();
    this.foreground.markDirty();
    this.context.markDirty(this);
    this.activity.settled();
    if (this.terminal.title === this.#listedTitle) return;
    this.titledBy = this.pty.foreground;
    this.#listedTitle = this.terminal.title;
    this.context.touch(this);
  }

  attentionChanged(): void {
    for (const attachment of this.attachments) attachment.update();
    this.context.touch(this);
  }

  announce(event: EventBody): void {
    this.context.announce(this, event);
    if (event.event === "state" && event.state !== "working") this.#readWork();
  }

  /** It is read when a job or a turn ends, and measured only for a session that wants a person. */
  #readWork(): void {
    const { workFolder, attention: { status: { state } } } = this;
    this.work.read(
      this.attachProcess || this.isFleeting ? undefined : workFolder,
      state === "done" || state === "blocked",
    );
  }

  reply(text: string): void {
    this.#replies.send(text);
  }

  event(event: TerminalEvent): void {
    if (event.kind === "runMark") return this.runs.marked(event.token, event.isStart);
    if (event.kind === "commandEnd" && event.isOwn && event.status > 128) {
      this.prompt.typed.entered("");
    }
    this.prompt.marked(event);
    this.foreground.note(event);
    this.activity.note(event);
    this.inputStreams.note(event);
    for (const attachment of this.attachments) attachment.alert(event);
  }

  /** Someone is looking at it. */
  markSeen(): void {
    this.attention.seen();
    this.activity.publish();
  }

  /** Hangs up on the program, and kills it if that is not enough. */
  end(remains = false): void {
    if (this.ending) return;
    this.remains = remains;
    this.ending = true;
    if (this.#leaving) return;
    this.pty.signal(C.SIGHUP);
    this.pty.signal(C.SIGTERM);
    this.#kill.set(END_GRACE_MS);
  }

  /** Passes on the last output, in turns, then the exit. `done` learns whether the shell ended, or was killed. */
  finish(exit: Exit, done: (ended: boolean) => void): void {
    this.#leaving = { exit, reads: FINAL_READS, done };
    for (const timer of [this.#kill, this.#reopenCheck]) timer.clear();
    this.foreground.stop();
    this.activity.stop();
    this.prompt.stop();
    this.input.discard();
    this.context.system.reactor.remove(this);
    this.#takeTurn();
  }

  #drain(): void {
    const leaving = this.#leaving!, output = this.output;
    if (leaving.reads < 0) return;
    if (output.backlog || (leaving.reads-- > 0 && this.#read() > 0)) {
      return awaitTurn(this.#takeTurn);
    }
    leaving.reads = -1;
    this.#replies.stop();
    this.#reopenCheck.clear();
    this.pty.close();
    const { lines, y } = this.terminal.screen;
    const shown = lines.slice(0, y + 1).findLast((row) => row.textEnd() > 0)?.text() ?? "";
    const wasDismissed = this.prompt.typed.dismisses(this.pty.pid, shown);
    const hasFailed = this.launch && !this.isFleeting && statusOf(leaving.exit) !== 0 &&
      !(wasDismissed && takesRuns(this.foreground.program));
    const isWatched = this.holders.some(({ isAttended, output }) => isAttended || output === "raw");
    const isUnseen = this.launch && !this.isFleeting && !isWatched && this.activity.isLeftToRun;
    const ended = !this.remains &&
      (this.ending ||
        (!hasFailed && !isUnseen &&
          isRealExit(leaving.exit, this.foreground.program, wasDismissed)));
    leaving.done(ended);
    for (const attachment of this.attachments) attachment.finish(statusOf(leaving.exit), ended);
    this.attachments.clear();
  }

  #read(): number {
    const bytes = this.output.read();
    if (!bytes) {
      this.#reopenCheck.ensure(REOPEN_CHECK_MS);
      this.updateInterest();
    }
    if (!bytes?.length) return 0;
    this.prompt.onOutput();
    for (const attachment of this.attachments) {
      if (attachment.output === "raw") attachment.pass(bytes);
    }
    return bytes.length;
  }

  #resize(size: Size): void {
    if (isSameSize(size, this.terminal.size)) return;
    this.terminal.resize(size);
    this.pty.resize(this.terminal.size);
    this.context.touch(this);
    this.settle();
  }
}

function terminalFacts(
  { column: x, y, modes, top, bottom, history }: Screen,
  { device }: Pty,
): TerminalFacts {
  return {
    device,
    x,
    y,
    modes,
    top,
    bottom,
    lines: history.lines,
    limit: history.limit,
    bytes: history.weight,
  };
}
