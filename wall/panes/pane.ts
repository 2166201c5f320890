/** A pane: what it shows, who sees it, and its attachment to the session behind it. */

import type { Config } from "../../state/config.ts";
import type { Host } from "../../state/host.ts";
import type { HostNames } from "../../state/host_names.ts";
import type { Binding } from "../../state/layout/edits.ts";
import { type Leaf, type PaneNode, sessionKey } from "../../state/layout/tree.ts";
import { type Clock, Timer } from "../../system/clock.ts";
import { toBytes } from "../../term/bytes.ts";
import { DEFAULT_SIZE, isSameSize, type Size } from "../../term/screen/cell.ts";
import { FOCUS_EVENTS } from "../../term/screen/modes.ts";
import { Mirror } from "../../term/sync/screen_sync.ts";
import { Attachment } from "../../wire/attachment.ts";
import type { Connection } from "../../wire/connection.ts";
import {
  Binary,
  CLIENT_NOTES,
  type Creation,
  type DaemonNote,
  type EventBody,
  type Receipt,
  type Result,
  type SessionInfo,
  type SessionRef,
  type Work,
} from "../../wire/protocol.ts";
import type { AttentionState } from "./flags.ts";
import { Outbox } from "./outbox.ts";
import { Sizing } from "./sizing.ts";
import type { PaneState } from "./status.ts";
import { TypeAhead } from "./type_ahead.ts";

/** Longer than a round trip. */
const STEADY_MS = 500;

/** What a program, or the wall, asks of the real terminal. */
export type Alert = Extract<DaemonNote, { kind: "bell" | "clipboard" }> | {
  kind: "attention";
  title: string;
  body: string;
};

export type ClipboardAlert = Extract<Alert, { kind: "clipboard" }>;

/** What stands in for the session of a pane that is neither live nor connecting. */
export interface Card {
  heading: string;
  detail: string;
  /** What Enter does, if anything. */
  enter?: string;
  /** It goes at the foot of the pane, and the pane's last screen shows above it. */
  isFooter?: boolean;
  /** Restoring every pane is what its reader is likely to want. */
  offersRestore?: boolean;
  /** Rows to choose from. An answer names the generation that it is to. */
  chooser?: { generation: number; rows: { label: string; notes: string[] }[] };
}

/** What a pane needs from its wall. */
export interface PaneOwner {
  readonly clock: Clock;
  readonly names: HostNames;
  /** False for a script's wall, whose panes hold no session. */
  readonly attaches: boolean;
  readonly config: Config;
  /** That of local sessions too. */
  readonly numbersAllInput: boolean;
  /** The real terminal's colours, for programs that ask. */
  readonly colours: Record<string, string> | undefined;

  alerted(alert: Alert): void;
  /** The program in `pane` wants to set the clipboard. */
  copied(pane: Pane, copy: ClipboardAlert): void;
  /** For a session that no host lists, and so has no events. */
  called(leaf: Leaf, name: string, event: EventBody): void;
  /** Has the layout say that panes show another session, or the same under a new name. */
  bind(bindings: Binding[]): void;
  /** The program in `pane` wants `address` opened. */
  offered(pane: Pane, address: string): void;
  /** False if its `run` has come from a home, and has not been allowed. */
  mayRun(pane: Pane): boolean;
  addHost(host: Host & { kind: "away" }): Promise<void>;
  /** Puts this mux on `host`. */
  install(host: Host): Promise<void>;
  /** Its program has exited by itself, with status 0. */
  finished(pane: Pane): void;
  /** Its state or label has changed. */
  changed(): void;
  /** Its screen has changed. */
  painted(pane: Pane): void;
  notify(text: string): void;
  /** Its shell has ended, or was never created. */
  leave(pane: Pane): void;
}

/** Where a session can be attached to. */
export interface Source {
  connection: Connection;
  session: SessionRef;
}

/** The part of a pane that is the same for every kind of session. Its id outlives a rename and a move. */
export abstract class Pane {
  readonly mirror: Mirror = new Mirror();
  tabId = "";
  isFloat = false;
  /** What a float has been asked to have, with its border. */
  floatSize: Partial<Size> = {};
  /** Rises whenever a line that was begun in it cannot go on: its session is another, or keys were lost. */
  epoch = 0;
  /** A new session has taken it by its name, and nobody has typed there yet. */
  isTakenOver = false;
  title = "";
  attention: AttentionState = {};
  attachment: Attachment | undefined;
  /** It has cleared a mark of its session, so its own standing may be newer than the list. */
  hasBeenSeen = false;
  /** Set while its input is numbered, as a remote session's is. */
  outbox: Outbox | undefined;
  /** Tells the session that it last showed from every other. */
  runKey = "";
  /** The receipt that came with its screen. The outbox's may be ahead of that. */
  shownReceipt: Receipt | undefined;
  /** Rises with all that is typed in it. */
  typedCount = 0;
  /** The session's size, once that has had time to follow the pane's. */
  steadySize: Size | undefined;
  readonly #sizing = new Sizing(() => this.#present());
  /** The viewers whose focus it has. */
  readonly #attenders = new Set<object>();
  #attachedTo: SessionRef = { name: "" };
  readonly #steadying: Timer;
  #typedAhead = new TypeAhead();

  constructor(
    readonly id: number,
    public leaf: PaneNode,
    readonly host: Host,
    readonly owner: PaneOwner,
  ) {
    this.#steadying = new Timer(() => {
      const sizes = [this.steadySize ?? this.size, this.steadySize = this.#sessionSize];
      // No rail mentions a size that is the pane's own.
      const isNews = this.#sizing.viewers > 1 || sizes.some((size) => !isSameSize(size, this.size));
      if (isNews) owner.changed();
    }, owner.clock);
  }

  abstract get state(): PaneState;

  abstract get card(): Card | undefined;

  /** Enter on a pane that is not live. */
  abstract revive(): Promise<void>;

  abstract rename(name: string): Promise<void>;

  /** Asks for its session to be ended. Unless that is `confirmed`, it is refused while others hold it. */
  abstract end(confirmed: boolean): Promise<Result<"end">>;

  /** Row `index` of its card's chooser has been picked. */
  choose(_generation: number, _index: number): void {}

  /** The pane has been taken off the wall, perhaps by a person who has seen it. */
  removed(_isSeen: boolean): void {}

  /** What its daemon last said of its session. */
  get info(): SessionInfo | undefined {
    return undefined;
  }

  get key(): string {
    return this.leaf.key;
  }

  /** The same for each pane of one session. */
  get sessionKey(): string {
    return sessionKey(this.leaf);
  }

  /** Whether it can go on as the pane of `leaf`, which the layout has in its place. */
  abstract canShow(leaf: PaneNode): boolean;

  /** Takes in the layout's `leaf`. True if it has to hear from its host afresh. */
  follow(leaf: PaneNode): boolean {
    this.leaf = leaf;
    return false;
  }

  /** The session's name, for people. */
  get name(): string {
    return this.leaf.session;
  }

  /** `HOST#SESSION`, for people. */
  get label(): string {
    return `${this.owner.names.label(this.host.line)}#${this.name}`;
  }

  /** The size at which it was last seen. */
  get size(): Size | undefined {
    return this.#sizing.presence.size;
  }

  get isShown(): boolean {
    return this.#sizing.viewers > 0;
  }

  /** `viewer` has room of `size` for it. A passive one sets the size only by typing. True if that room has changed. */
  show(viewer: object, size: Size, passive: boolean): boolean {
    const news = this.#sizing.show(viewer, size, passive, this.#sessionSize);
    // Later, because that can change the layout.
    if ((news === "shown" || (news && this.state === "gone")) && this.owner.attaches) {
      queueMicrotask(() => this.isShown && this.wake());
    }
    return news === "resized";
  }

  /** A passive viewer has made it another size, which its session takes unless someone is using that. */
  fit(): void {
    if (!this.claimsSize) {
      this.attachment?.tell(CLIENT_NOTES.presence, { ...this.#sizing.presence, fits: true });
    }
  }

  hide(viewer: object): void {
    this.#sizing.hide(viewer);
  }

  /** Sends what `viewer` has typed. False if there is nowhere for it to go. */
  type(bytes: Uint8Array, viewer: object): boolean {
    this.#sizing.claim(viewer);
    this.typedCount++;
    if (this.isTakenOver) this.#clearTakeOver();
    if (this.attachment?.open) this.#send(bytes);
    else if (this.holdsKeys) this.outbox!.add(bytes, this.owner.clock.now());
    else if (this.state === "connecting") this.#typedAhead.add(bytes, this.owner.clock.now());
    else return false;
    return true;
  }

  /** Its link failed with keys on their way. Later ones must join those, or a line would arrive with a hole in it. */
  get holdsKeys(): boolean {
    return !this.attachment?.open && this.state !== "gone" && this.outbox?.isWaiting === true;
  }

  /** Where others can attach to its session. */
  get source(): Source | undefined {
    const { attachment } = this;
    return attachment?.open
      ? { connection: attachment.connection, session: this.#attachedTo }
      : undefined;
  }

  /** Whether it has a history to look back through. */
  get isReadable(): boolean {
    return this.attachment?.open ?? false;
  }

  /** Another attachment to its session, which holds nothing: each viewer freezes a history of its own. */
  historyAttachment(): Attachment {
    return new Attachment(this.attachment!.connection, { ...this.#attachedTo, output: "none" });
  }

  /** Sends bytes that nobody typed, which claim no size. */
  report(bytes: Uint8Array): void {
    this.attachment?.type(bytes, Binary.report);
  }

  attend(viewer: object, isAttended: boolean): void {
    this.#attenders[isAttended ? "add" : "delete"](viewer);
    this.attachment?.tell(CLIENT_NOTES.attended, { isAttended: this.#attenders.size > 0 });
    this.reportFocus(isAttended);
  }

  /** Where its work stands in git. */
  get work(): Work {
    return this.info ?? {};
  }

  /** Tells a program that has asked whether it has the focus. */
  reportFocus(focused: boolean): void {
    if (this.mirror.modes & FOCUS_EVENTS) this.report(toBytes(focused ? "\x1b[I" : "\x1b[O"));
  }

  /** Someone is looking: clears the mark and any outcome, here and for every other wall. */
  markSeen(): void {
    const { mark, state } = this.attention, isOutcome = state === "done" || state === "error";
    // The outcome of a session that has gone stays until it is dismissed.
    if ((!mark && !isOutcome) || this.state === "gone") return;
    this.attachment?.tell(CLIENT_NOTES.seen, {});
    this.hasBeenSeen = true;
    this.attention = isOutcome ? { state: "idle" } : { ...this.attention, mark: undefined };
  }

  /** Detaches for good. */
  close(): void {
    this.#sizing.close();
    this.#steadying.clear();
    // What is on its way over an open link arrives ahead of this, unless the link or the session ends first.
    if (this.attachment?.open && this.outbox?.isEmpty === false) {
      this.attachment.connection.request("room", { attachment: this.attachment.channel }).catch(
        () => this.owner.notify(`keys typed in ${this.label} may have gone nowhere`),
      );
    }
    this.dropTyping(!this.attachment?.open);
    this.attachment?.detach();
  }

  /** It is wanted now: a viewer has begun to show it, or it is gone and has a new size. */
  abstract wake(): void;

  /** Attaches to `session`, creating it if `create` is given. */
  protected attach(
    connection: Connection,
    session: SessionRef,
    create?: Partial<Creation>,
  ): Attachment {
    const { owner } = this, previous = this.attachment;
    const isNumbered = !connection.isLocal || owner.numbersAllInput;
    const outbox = this.outbox = isNumbered ? this.outbox ?? new Outbox() : undefined;
    const unsent = outbox?.resume(!create && this.isSameSession(connection));
    const attachment = this.attachment = new Attachment(
      connection,
      {
        ...this.#attachedTo = session,
        create: create && { ...create, size: this.startingSize(create.size) },
        output: "screen",
        holder: owner.attaches,
        colours: owner.colours,
        inputStream: outbox && { id: outbox.id, offset: unsent!.offset },
        ...this.#sizing.presence,
      },
      {
        screen: () => this.#painted(),
        note: (note) => this.noted(note),
        lost: () => this.lost(),
      },
      this.mirror,
    );
    if (this.#attenders.size > 0) attachment.tell(CLIENT_NOTES.attended, { isAttended: true });
    this.runKey = crypto.randomUUID();
    attachment.ready.then(
      ({ id, name, uid }) => {
        this.runKey = `${connection.hello.instance} ${id}`;
        this.#attachedTo = { name, uid };
      },
      () => {},
    );
    // Only now, or a session that ends with its last holder would.
    previous?.detach();
    this.title = "";
    this.attention = {};
    this.hasBeenSeen = false;
    const typed = this.#typedAhead.release(owner.clock.now());
    this.#typedAhead = new TypeAhead();
    if (!typed || (unsent && !unsent.bytes)) this.epoch++;
    if (unsent?.bytes?.length) attachment.type(unsent.bytes);
    if (unsent && !unsent.bytes) {
      owner.notify(`keys typed in ${this.label} as its link failed were dropped`);
    } else if (!typed) owner.notify("keys typed while connecting were dropped");
    else if (typed.length > 0) this.#send(typed);
    return attachment;
  }

  /** Whether an attachment over `connection` would be to the session that it last showed. */
  protected isSameSession(_connection: Connection): boolean {
    return false;
  }

  /** The size of a session that it creates. */
  protected startingSize(asked: Size | undefined): Size {
    return this.size ?? asked ?? DEFAULT_SIZE;
  }

  /** Whether a viewer wants the session to have the pane's size. */
  protected get claimsSize(): boolean {
    return this.#sizing.isClaimed;
  }

  /** Gives up the keys that wait for an attachment, and with `isOver` those that a broken link has left. */
  protected dropTyping(isOver = false): void {
    const hasLost = !this.#typedAhead.isEmpty || (isOver && this.outbox?.isEmpty === false);
    this.#typedAhead = new TypeAhead();
    if (isOver) this.outbox = undefined;
    if (!hasLost) return;
    this.epoch++;
    this.owner.notify(`keys typed in ${this.label} went nowhere`);
  }

  /** The attachment broke with its connection. */
  protected lost(): void {}

  /** Gives the session `size` once, and claims nothing. */
  protected resizeTo(size: Size): void {
    this.attachment?.tell(CLIENT_NOTES.presence, { passive: true, size, fits: true });
    this.attachment?.tell(CLIENT_NOTES.presence, this.#sizing.presence);
  }

  protected noted(note: DaemonNote): void {
    if (note.kind === "typed") {
      const sentAt = this.outbox?.acknowledge(note);
      if (sentAt !== undefined) this.attachment!.connection.answered(sentAt);
    }
    if (note.kind === "exited" && note.status === 0) {
      // It has read the key that made it exit, and there is no receipt for that.
      this.outbox = undefined;
      this.owner.finished(this);
    }
    if (note.kind === "notice") this.owner.notify(note.text);
    if (note.kind === "bell") this.owner.alerted(note);
    if (note.kind === "offered") this.owner.offered(this, note.address);
    if (note.kind === "clipboard") this.owner.copied(this, note);
    if (note.kind !== "label") return;
    this.attention = note;
    this.title = note.title;
    this.owner.changed();
  }

  #clearTakeOver(): void {
    this.isTakenOver = false;
    this.owner.changed();
  }

  #send(bytes: Uint8Array): void {
    this.outbox?.add(bytes, this.owner.clock.now());
    this.attachment!.type(bytes);
  }

  get #sessionSize(): Size {
    return { cols: this.mirror.cols, rows: this.mirror.lines.length };
  }

  #painted(): void {
    this.shownReceipt = this.outbox?.receipt;
    const { steadySize, mirror: { cols, lines } } = this;
    if (steadySize?.cols !== cols || steadySize.rows !== lines.length) {
      this.#steadying.ensure(STEADY_MS);
    }
    this.owner.painted(this);
  }

  #present(): void {
    if (!this.attachment?.open) return;
    const { presence } = this.#sizing;
    this.steadySize = undefined;
    if (!presence.hidden) this.#steadying.set(STEADY_MS);
    this.attachment.tell(CLIENT_NOTES.presence, presence);
  }
}
