/** One attachment of a client to a session, and the pacing of what it is sent. */

import { Timer } from "../../system/clock.ts";
import { MuxError } from "../../system/errors.ts";
import { inTurns } from "../../system/turns.ts";
import { ByteWriter } from "../../term/bytes.ts";
import type { Transcript } from "../../term/history/transcript.ts";
import type { Point, Size } from "../../term/screen/cell.ts";
import { SYNCHRONISED } from "../../term/screen/modes.ts";
import type { TerminalEvent } from "../../term/screen/terminal_state.ts";
import { ScreenSender } from "../../term/sync/screen_sync.ts";
import type { Terminal } from "../../term/terminal.ts";
import type { Peer } from "../../wire/peer.ts";
import {
  Binary,
  type CheckedParams,
  type ClientNote,
  DAEMON_NOTES,
  type Mark,
  type Status,
} from "../../wire/protocol.ts";
import type { Pin } from "../history/budget.ts";
import { cString, libc } from "../os/libc.ts";
import type { SavedAttachment } from "../session/handed_over.ts";
import { InputStream } from "../session/input_streams.ts";
import type { Session, SessionAttachment } from "../session/session.ts";
import { MarkFilter } from "../shell/mark_filter.ts";
import { type FeedOwner, RawFeed } from "./raw_feed.ts";

/** Updates are earned at 60 a second, and a few can be saved up, so a quiet screen answers at once. */
const FRAME_MS = 1000 / 60;
const SAVED_UPDATES = 3;
/** A keystroke buys enough for its whole answer, even in a flood. */
const KEYSTROKE_UPDATES = 8;
/** Screen bytes in flight: all that Ctrl-C can be stuck behind on a slow link. */
const SCREEN_WINDOW = 16 * 1024;

/** A program that opens a synchronised update and never closes it is shown anyway. */
const SYNC_PATIENCE_MS = 200;
/** What an update costs when none of the last one is left on the screen: nobody reads that fast. */
const FLOOD_COST = 3;

const MAX_SELECTIONS = 4;

const scratch = new ByteWriter(64 * 1024);

/** A transcript, with the screen's size and cursor when it was taken. */
export interface Frozen {
  transcript: Transcript;
  size: Size;
  cursor: Point;
  scrolled?: number;
}

export function freezeTerminal(terminal: Terminal, withHistory: boolean): Frozen {
  const { cols, rows, column: x, y } = terminal.screen;
  const transcript = terminal.transcript(withHistory);
  return { transcript, size: { cols, rows }, cursor: { x, y }, scrolled: terminal.scrolled | 0 };
}

/** How a client wants to be attached. */
export type AttachParams = Pick<
  CheckedParams<"attach">,
  "output" | "holder" | "passive" | "size" | "hidden" | "inputStream"
>;

/** The daemon's end of an attachment. */
export class Attachment implements SessionAttachment, FeedOwner {
  readonly output: "screen" | "raw" | "none";
  readonly holder: boolean;
  passive: boolean;
  isAttended = false;
  /** Nobody sees it, so it is sent marks and alerts, but no screens. */
  #hidden: boolean;
  size: Size | undefined;
  #frozen: Frozen | "dropped" | undefined;
  readonly #inputStream: InputStream | undefined;
  readonly #raw: RawFeed | undefined;
  readonly #marks: MarkFilter | undefined;
  readonly #closed = new AbortController();
  #sender = new ScreenSender();
  #inFlight = 0;
  #behind = false;
  #budget = SAVED_UPDATES;
  #earnedAt = 0;
  #scrolled = 0;
  #heldSince = 0;
  #title: string | undefined = "";
  #mark: Mark | undefined;
  #status: Status | undefined;
  /** What is to go with the next update; a flood of either is one of each. */
  #bell = false;
  readonly #copies = new Map<string | undefined, string>();
  /** The files of commands to run. Once their caller has gone, one that has not started never does. */
  scripts: string[] = [];
  readonly #timer: Timer;

  constructor(
    readonly session: Session,
    readonly peer: Peer,
    readonly channel: number,
    params: AttachParams,
    readonly onClose: () => void,
    /** Its client is on another machine. */
    readonly isRemote: boolean,
  ) {
    this.#timer = new Timer(() => this.#behind && this.update(), peer.clock);
    this.#scrolled = session.terminal.screen.history.pushed;
    ({ output: this.output, holder: this.holder, size: this.size } = params);
    this.#hidden = params.hidden;
    this.passive = params.passive || params.hidden;
    const { inputStream } = params;
    this.#inputStream = inputStream &&
      new InputStream(
        session.inputStreams,
        inputStream.id,
        inputStream.offset,
        () => this.#hidden ? this.#sendReceipt() : this.update(),
        peer.clock,
      );
    if (this.output !== "raw") return;
    const raw = this.#raw = new RawFeed(this);
    this.#marks = new MarkFilter((bytes) => raw.pass(bytes), () => session.isHeldBack);
  }
  get isHidden(): boolean {
    return this.#hidden;
  }

  get holdsBack(): boolean {
    return this.#raw?.holdsBack ?? false;
  }

  get isLossless(): boolean {
    return this.holder || this.scripts.length > 0;
  }

  /** Aborts when it is closed, and work that was begun for it should stop. */
  get signal(): AbortSignal {
    return this.#closed.signal;
  }

  get pin(): Pin | undefined {
    const frozen = this.#frozen;
    if (typeof frozen !== "object") return undefined;
    return { pinned: frozen.transcript.blocks, unpin: () => this.#frozen = "dropped" };
  }

  /** Undefined if its connection cannot outlive an upgrade. */
  save(): SavedAttachment | undefined {
    const { channel, output, holder, passive, size, scripts } = this,
      client = this.peer.fd;
    if (client === undefined) return undefined;
    this.#marks?.flush();
    this.#raw?.flush();
    const held = typeof this.#frozen === "object" ? this.#frozen : undefined;
    const frozen = held && { size: held.size, cursor: held.cursor };
    const fields = { client, channel, output, holder, passive, size, scripts, frozen };
    const inFlight = this.#raw?.inFlight ?? this.#inFlight;
    const isDropped = this.#frozen === "dropped";
    return {
      ...fields,
      hidden: this.#hidden,
      isAttended: this.isAttended,
      inFlight,
      isDropped,
      typist: this.#inputStream?.place,
      transcript: held?.transcript,
    };
  }

  /** Carries on from `saved`, with a whole screen. */
  resume({ inFlight, scripts, frozen, isDropped, isAttended, transcript }: SavedAttachment): void {
    this.isAttended = isAttended;
    this.#inFlight = inFlight;
    this.scripts = scripts;
    if (this.#raw) this.#raw.inFlight = inFlight;
    this.#raw?.flush();
    this.#frozen = isDropped ? "dropped" : frozen && { ...frozen, transcript: transcript! };
    this.#title = undefined;
    this.session.attachments.add(this);
    this.session.updateInterest();
    this.update();
  }

  /** The screen has changed: sends it now if the pace and the window allow, or else later. */
  update(): void {
    if (this.output !== "screen" || (this.#hidden && !this.#hasNews)) return;
    this.#behind = true;
    if (this.#inFlight >= SCREEN_WINDOW) return;
    const wait = this.#timeToWait();
    if (wait <= 0) this.#send();
    else this.#timer.ensure(Math.min(wait, FRAME_MS));
  }

  /** Takes in whether anyone sees it, and at which size. */
  present({ hidden, size, passive, fits }: ClientNote & { kind: "presence" }): void {
    this.#hidden = hidden;
    if (hidden || passive) this.session.release(this);
    else this.passive = false;
    if (size) this.resize(size);
    if (hidden) return;
    if (fits && size) this.session.offerSize(size);
    this.#budget = Math.max(this.#budget, SAVED_UPDATES);
    this.update();
  }

  /** Only a wall that is attached now gets a bell or a copy; neither is repeated to a later one. */
  alert(event: TerminalEvent): void {
    if (!this.holder) return;
    if (event.kind === "bell") this.#bell = true;
    else if (event.kind === "clipboard" && this.#copies.size < MAX_SELECTIONS) {
      this.#copies.set(event.selection, event.base64);
    }
  }

  /** Sends raw output. */
  pass(bytes: Uint8Array): void {
    this.#marks!.write(bytes);
  }

  send(bytes: Uint8Array): void {
    this.peer.send(Binary.output, this.channel, bytes);
  }

  missed(bytes: number): void {
    this.peer.note(DAEMON_NOTES.missed, this.channel, { bytes });
  }

  changed(): void {
    this.session.updateInterest();
  }

  taken(bytes: number): void {
    if (this.#raw) return this.#raw.taken(bytes);
    this.#inFlight = Math.max(0, this.#inFlight - bytes);
    if (this.#behind) this.update();
  }

  type(bytes: Uint8Array): void {
    const session = this.session;
    if (this.#inputStream && (bytes = this.#inputStream.take(bytes)).length === 0) return;
    this.#budget = KEYSTROKE_UPDATES;
    if (!this.#hidden) {
      this.passive = false;
      session.fitTo(this);
    }
    if (!session.type(bytes)) this.notify("input dropped - the program is not reading it");
    this.peer.stream.typed?.();
  }

  resize(size: Size): void {
    this.size = size;
    if (!this.passive) this.session.fitTo(this);
  }

  /** Its transcript, once the rows of that are counted. It takes a new one if asked to, or if it has none. */
  async frozen(freeze?: "screen" | "all"): Promise<Frozen> {
    if (freeze || !this.#frozen) {
      this.#frozen = freezeTerminal(this.session.terminal, freeze !== "screen");
    }
    const frozen = this.#frozen;
    if (frozen === "dropped") {
      throw new MuxError("the daemon has let go of that history, for want of memory");
    }
    await inTurns(frozen.transcript.count(), this.signal);
    return frozen;
  }

  thaw(): void {
    this.#frozen = undefined;
  }

  notify(text: string): void {
    this.peer.note(DAEMON_NOTES.notice, this.channel, { text });
  }

  /** The program has exited. */
  finish(status: number, ended: boolean): void {
    // Its last words may be why it failed.
    this.#hidden = false;
    this.#marks?.flush();
    this.#raw?.flush();
    if (this.output === "screen" && !this.peer.congested) this.#send();
    this.peer.note(DAEMON_NOTES.exited, this.channel, { status, ended });
    this.#stop();
  }

  detach(): void {
    this.#stop();
    this.session.detach(this);
  }

  #stop(): void {
    this.#inputStream?.stop();
    this.#timer.clear();
    this.#marks?.flush();
    this.#raw?.close();
    this.#closed.abort(new MuxError("the session has gone", { code: "no session" }));
    this.onClose();
    for (const path of this.scripts) libc.unlink(cString(path));
  }

  #timeToWait(): number {
    const now = this.peer.clock.now();
    if (this.#budget < SAVED_UPDATES) {
      this.#budget = Math.min(SAVED_UPDATES, this.#budget + (now - this.#earnedAt) / FRAME_MS);
    }
    this.#earnedAt = now;
    if (this.peer.congested) return FRAME_MS;
    if (this.session.terminal.modes & SYNCHRONISED) {
      const left = (this.#heldSince ||= now) + SYNC_PATIENCE_MS - now;
      if (left > 0) return left;
    }
    return (1 - this.#budget) * FRAME_MS;
  }

  #send(): void {
    if (this.#hidden) {
      this.#behind = false;
      this.#budget--;
    } else this.#sendScreen();
    this.#sendNews();
  }

  #sendReceipt(): void {
    const receipt = this.#inputStream?.nextReceipt();
    if (receipt) this.peer.note(DAEMON_NOTES.typed, this.channel, receipt);
  }

  #sendScreen(): void {
    const terminal = this.session.terminal;
    this.#sendReceipt();
    scratch.length = 0;
    this.#sender.write(terminal, scratch);
    this.peer.send(Binary.screen, this.channel, scratch.view());
    this.#inFlight += scratch.length;
    this.#behind = this.#sender.unfinished;
    const { history: { pushed }, rows } = terminal.screen;
    this.#budget -= pushed - this.#scrolled > rows ? FLOOD_COST : 1;
    this.#scrolled = pushed;
    if (!(terminal.modes & SYNCHRONISED)) this.#heldSince = 0;
  }

  get #hasNewLabel(): boolean {
    const { terminal: { title }, attention: { mark, status } } = this.session;
    return title !== this.#title || mark !== this.#mark || status !== this.#status;
  }

  get #hasNews(): boolean {
    return this.#hasNewLabel || this.#bell || this.#copies.size > 0;
  }

  #sendNews(): void {
    const { peer, channel, session: { terminal: { title }, attention: { mark, status } } } = this;
    if (this.#hasNewLabel) peer.note(DAEMON_NOTES.label, channel, { title, mark, ...status });
    if (this.#bell) peer.note(DAEMON_NOTES.bell, channel, {});
    for (const [selection, base64] of this.#copies) {
      peer.note(DAEMON_NOTES.clipboard, channel, { base64, selection });
    }
    this.#title = title;
    this.#mark = mark;
    this.#status = status;
    this.#bell = false;
    if (this.#copies.size > 0) this.#copies.clear();
  }
}
