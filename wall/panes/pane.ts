/** A pane without its place: what it shows, and its attachment to the session behind it. */

import type { Host } from "../../state/host.ts";
import { keyOf, type Leaf } from "../../state/tree.ts";
import { toBytes } from "../../term/bytes.ts";
import type { Size } from "../../term/screen/cell.ts";
import { FOCUS_EVENTS } from "../../term/screen/modes.ts";
import { Mirror } from "../../term/sync/screen_sync.ts";
import { Attachment } from "../../wire/attachment.ts";
import type { Connection } from "../../wire/connection.ts";
import {
  Binary,
  CLIENT_NOTES,
  type Creation,
  type DaemonNote,
  type Mark,
} from "../../wire/protocol.ts";
import type { PaneState } from "./status.ts";
import { TypeAhead } from "./type_ahead.ts";

/** For a session made before its pane has a place. */
export const DEFAULT_SIZE: Size = { cols: 80, rows: 24 };

/** What a program asks of the real terminal. */
export type Alert = Extract<DaemonNote, { kind: "bell" | "clipboard" }>;

/** Only a backend pane has the last three. */
export type SeatState = PaneState | "choosing" | "detached" | "failed";

/** What stands in for the session of a pane that is neither live nor connecting. */
export interface Card {
  heading: string;
  detail: string;
  /** What Enter does, if anything. */
  enter?: string;
  /** Rows to choose from. An answer names the generation that it is to. */
  chooser?: { generation: number; rows: { label: string; notes: string[] }[] };
}

/** What a seat tells its wall. */
export interface SeatOwner {
  /** By key. */
  readonly seats: ReadonlyMap<string, Seat>;
  /** Panes set no size until someone types in them. */
  readonly passive: boolean;
  /** The real terminal's colours, for programs that ask. */
  readonly colours: Record<string, string> | undefined;
  alerted(alert: Alert): void;
  /** Its leaf now has another session part. `isReused`: a second session has the old one. */
  renamed(seat: Seat, session: string, isReused?: boolean): void;
  /** Its state or label has changed. */
  changed(seat: Seat): void;
  /** Its screen has changed. */
  painted(seat: Seat): void;
  notify(text: string): void;
  /** Its shell has ended, or was never born. */
  leave(seat: Seat): void;
}

/** The part of a pane that both walls share, whatever kind of session it shows. */
export abstract class Seat {
  readonly mirror: Mirror = new Mirror();
  title = "";
  mark: Mark | undefined;
  size: Size | undefined;
  attachment: Attachment | undefined;
  #typedAhead = new TypeAhead();

  constructor(public leaf: Leaf, readonly host: Host, readonly owner: SeatOwner) {}

  abstract get state(): SeatState;

  abstract get card(): Card | undefined;

  /** Enter on a pane that is not live. */
  abstract revive(): Promise<void>;

  abstract rename(name: string): Promise<void>;

  /** Someone can see the pane. */
  show(): void {}

  /** Row `index` of its card's chooser has been picked. */
  choose(_generation: number, _index: number): void {}

  /** The user has taken the pane off the wall. */
  removed(): void {}

  get key(): string {
    return keyOf(this.leaf);
  }

  /** The session's name, for people. */
  get name(): string {
    return this.leaf.session;
  }

  resize(size: Size): void {
    if (size.cols === this.size?.cols && size.rows === this.size.rows) return;
    this.size = size;
    this.attachment?.tell(CLIENT_NOTES.resize, size);
  }

  /** Whoever typed here has left, so the pane's size no longer counts. */
  releaseSize(): void {
    this.attachment?.tell(CLIENT_NOTES.release, {});
  }

  /** Sends typed bytes. False if there is nowhere for them to go. */
  type(bytes: Uint8Array): boolean {
    if (this.attachment?.open) this.attachment.type(bytes);
    else if (this.state === "connecting") this.#typedAhead.add(bytes);
    else return false;
    return true;
  }

  /** Sends bytes that nobody typed, which claim no size. */
  report(bytes: Uint8Array): void {
    this.attachment?.type(bytes, Binary.report);
  }

  /** Tells a program that has asked whether it has the focus. */
  reportFocus(focused: boolean): void {
    if (this.mirror.modes & FOCUS_EVENTS) this.report(toBytes(focused ? "\x1b[I" : "\x1b[O"));
  }

  /** Someone is looking: clears the mark, here and for every other wall. */
  markSeen(): void {
    if (this.mark) this.attachment?.tell(CLIENT_NOTES.seen, {});
    this.mark = undefined;
  }

  /** Detaches for good. */
  close(): void {
    this.attachment?.detach();
  }

  /** Attaches to the session `name`, creating it if `create` is given. */
  protected attach(
    connection: Connection,
    name: string,
    create?: Omit<Creation, "size">,
  ): Attachment {
    const { size, owner } = this;
    this.attachment?.detach();
    const attachment = this.attachment = new Attachment(
      connection,
      {
        name,
        create: create && { ...create, size: size ?? DEFAULT_SIZE },
        output: "screen",
        holder: true,
        size,
        passive: owner.passive,
        colours: owner.colours,
      },
      {
        screen: () => owner.painted(this),
        note: (note) => this.noted(note),
        lost: () => this.lost(),
      },
      this.mirror,
    );
    this.title = "";
    this.mark = undefined;
    const typed = this.#typedAhead.release();
    this.forgetTyping();
    if (typed) attachment.type(typed);
    else owner.notify("keys typed while connecting were dropped");
    return attachment;
  }

  protected forgetTyping(): void {
    this.#typedAhead = new TypeAhead();
  }

  /** The attachment broke with its connection. */
  protected lost(): void {}

  protected noted(note: DaemonNote): void {
    if (note.kind === "notice") this.owner.notify(note.text);
    if (note.kind === "bell" || note.kind === "clipboard") this.owner.alerted(note);
    if (note.kind !== "label") return;
    this.mark = note.mark;
    this.title = note.title;
    this.owner.changed(this);
  }
}
