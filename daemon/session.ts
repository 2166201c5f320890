/** One program on a pty, its emulated screen, and the views that show it. */

import { C } from "../system/platform.ts";
import { reactor, type Watched } from "../system/reactor.ts";
import { toBytes } from "../term/bytes.ts";
import type { Size } from "../term/screen/cell.ts";
import type { TerminalEvent, TerminalHost } from "../term/screen/terminal_state.ts";
import type { Terminal } from "../term/terminal.ts";
import type { Creation, Mark, SessionInfo } from "../wire/protocol.ts";
import { Attention } from "./attention.ts";
import { InputQueue } from "./input_queue.ts";
import { OutputReader } from "./output_reader.ts";
import { folderOfProcess } from "./processes.ts";
import { type Exit, Pty, statusOf } from "./pty.ts";
import type { SavedSession } from "./upgrade/handover.ts";
import type { View } from "./view.ts";

/** Between the hang-up and SIGKILL: enough for an editor to write its recovery file. */
const END_GRACE_MS = 1500;
/** A program that asks questions and never reads loses the answers past this. */
const MAX_QUEUED_REPLIES = 64 * 1024;
/** Reads after the exit. The kernel holds far less; a background job could go on for ever. */
const FINAL_READS = 256;
/** A program that has closed its terminal can open `/dev/tty`, and no event tells of that. */
const REOPEN_CHECK_MS = 1000;

/** What a session needs from the daemon around it. */
export interface SessionContext {
  /** Something that lists show has changed. */
  touch(): void;
}

/** A session. */
export class Session implements Watched, TerminalHost {
  readonly fd: number;
  readonly input: InputQueue;
  readonly #output: OutputReader;
  /** In the order in which they last claimed the size. */
  readonly views = new Set<View>();
  interest: number = C.POLLIN;
  /** An end has been accepted. */
  ending = false;
  /** Set if it carries a backend pane. */
  carrier: Creation["carrier"];
  /** Names it had before, oldest first. */
  former: string[] = [];
  readonly attention: Attention = new Attention();
  /** Set while nothing has the terminal open. */
  #reopenCheck: ReturnType<typeof setTimeout> | undefined;
  #listedTitle = "";
  #listedMark: Mark | undefined;
  #killTimer: ReturnType<typeof setTimeout> | undefined;
  #nextTurn: ReturnType<typeof setTimeout> | undefined;

  constructor(
    readonly id: number,
    public name: string,
    readonly pty: Pty,
    readonly terminal: Terminal,
    readonly context: SessionContext,
  ) {
    this.fd = pty.fd;
    this.input = new InputQueue(pty);
    this.#output = new OutputReader(pty, terminal);
    terminal.host = this;
    reactor.add(this);
  }

  /** The views that count as clients. */
  get holders(): View[] {
    return [...this.views].filter((view) => view.holder);
  }

  /** Where the job in front is working. */
  get folder(): string | undefined {
    return folderOfProcess(this.pty.foreground) ?? folderOfProcess(this.pty.pid);
  }

  describe(detailed: boolean): SessionInfo {
    const { name, id, pty: { pid }, terminal: { title, screen: { cols, rows } } } = this;
    const cwd = detailed ? this.folder : undefined;
    return {
      name,
      id,
      pid,
      clients: this.holders.length,
      cols,
      rows,
      title,
      cwd,
      mark: this.attention.mark,
      former: this.former.length > 0 ? this.former : undefined,
    };
  }

  save(): SavedSession {
    this.#output.parse(Infinity);
    const { id, name, former, fd, pty: { pid }, carrier, terminal } = this;
    const views = [...this.views].flatMap((view) => view.save() ?? []);
    const { mark, commandStart } = this.attention, input = this.input.contents();
    return { id, name, former, fd, pid, carrier, mark, commandStart, views, input, terminal };
  }

  /** Carries on from `saved`. Its views are for their clients to resume. */
  static resume(saved: SavedSession, context: SessionContext): Session {
    const { id, name, fd, pid, terminal, former, carrier, mark, commandStart } = saved;
    const session = new Session(id, name, new Pty(fd, pid), terminal, context);
    Object.assign(session, { former, carrier });
    Object.assign(session.attention, { mark, commandStart });
    if (saved.input.length > 0) session.write(saved.input);
    return session;
  }

  attach(view: View): void {
    this.views.add(view);
    if (view.holder) this.context.touch();
    if (!view.passive) this.fitTo(view);
  }

  detach(view: View): void {
    this.views.delete(view);
    this.updateInterest();
    if (view.holder) this.context.touch();
    this.release(view);
    if (this.carrier === "brief" && view.holder && this.holders.length === 0) this.end();
  }

  /** Takes the size away from `view`, and gives it back to whoever claimed it before. */
  release(view: View): void {
    if (!view.size || view.passive) return;
    view.passive = true;
    const heir = [...this.views].findLast((other) => other.size && !other.passive);
    if (heir) this.fitTo(heir);
  }

  /** Makes `view` the one that sets the size. */
  fitTo(view: View): void {
    if (!view.size) return;
    if (this.views.size > 1 && this.views.delete(view)) this.views.add(view);
    this.#resize(view.size);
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
    for (const view of this.views) if (view.holdsBack) interest &= ~C.POLLIN;
    if (this.#output.backlog) interest &= ~C.POLLIN;
    if (this.#reopenCheck !== undefined) interest = 0;
    if (interest === this.interest) return;
    this.interest = interest;
    reactor.refresh();
  }

  serve(): number {
    if (this.interest & C.POLLOUT) {
      this.input.flush();
      this.updateInterest();
    }
    const count = this.interest & C.POLLIN ? this.#read() : 0;
    return this.#output.isFull ? 0 : count;
  }

  settle(): void {
    this.#output.parse();
    if (this.#output.backlog) this.#nextTurn ??= setTimeout(() => this.#takeTurn(), 0);
    this.updateInterest();
    for (const view of this.views) view.update();
    if (this.terminal.title === this.#listedTitle && this.attention.mark === this.#listedMark) {
      return;
    }
    this.#listedMark = this.attention.mark;
    this.#listedTitle = this.terminal.title;
    this.context.touch();
  }

  reply(text: string): void {
    this.write(toBytes(text), MAX_QUEUED_REPLIES);
  }

  event(event: TerminalEvent): void {
    this.attention.note(event, Date.now());
    for (const view of this.views) view.alert(event);
  }

  /** Someone is looking at it. */
  markSeen(): void {
    this.attention.mark = undefined;
    this.settle();
  }

  /** Hangs up on the program, and kills it if that is not enough. */
  end(): void {
    if (this.ending) return;
    this.ending = true;
    this.pty.signal(C.SIGHUP);
    this.pty.signal(C.SIGTERM);
    this.#killTimer = setTimeout(() => this.pty.signal(C.SIGKILL), END_GRACE_MS);
  }

  /** Passes on the last output and the exit. Returns whether the shell ended, rather than was killed. */
  finish(exit: Exit): boolean {
    const { signal } = exit;
    let left = FINAL_READS;
    do this.#output.parse(Infinity); while (left-- > 0 && this.#read() > 0);
    for (const timer of [this.#killTimer, this.#nextTurn, this.#reopenCheck]) clearTimeout(timer);
    const killed = signal === C.SIGHUP || signal === C.SIGTERM || signal === C.SIGKILL;
    const ended = this.ending || !killed;
    this.input.discard();
    reactor.remove(this);
    this.pty.close();
    for (const view of this.views) view.finish(statusOf(exit), ended);
    this.views.clear();
    return ended;
  }

  #read(): number {
    const bytes = this.#output.read();
    if (!bytes) {
      this.#reopenCheck ??= setTimeout(() => {
        this.#reopenCheck = undefined;
        this.updateInterest();
      }, REOPEN_CHECK_MS);
      this.updateInterest();
    }
    if (!bytes?.length) return 0;
    for (const view of this.views) if (view.output === "raw") view.pass(bytes);
    return bytes.length;
  }

  #takeTurn(): void {
    this.#nextTurn = undefined;
    this.settle();
  }

  #resize(size: Size): void {
    const screen = this.terminal.screen;
    if (size.cols === screen.cols && size.rows === screen.rows) return;
    this.terminal.resize(size);
    this.pty.resize(size);
    this.context.touch();
    this.settle();
  }
}
