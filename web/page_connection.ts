/** One page's WebSocket. It is sent only what it keeps up with, so a stalled tab costs nothing. */

import * as v from "valibot";
import { messageOf } from "../system/errors.ts";
import type { Size } from "../term/screen/cell.ts";
import type { Alert, Seat } from "../wall/panes/pane.ts";
import { Feed } from "./feed.ts";
import { readHistory } from "./history.ts";
import type { Hub, Watcher } from "./hub.ts";
import { type HubMessage, PageMessage } from "./messages.ts";
import { encodeWheel, Typing } from "./typing.ts";

/** The page cuts a paste into parts far smaller than this. */
export const MAX_MESSAGE_LENGTH = 512 * 1024;
/** Messages on one subject that may be untaken. With two, an echo never waits for a receipt. */
const WINDOW = 2;
/** Twice the largest history. A tab this far behind gives receipts for what it does not read. */
export const MAX_UNSENT_BYTES = 32 * 1024 * 1024;
/** A tab this far behind is spared notices and copies. */
const BEHIND_BYTES = 256 * 1024;
/** Close codes that a server may send; they end like the standard 1007, 1008 and 1009. */
const MALFORMED = 4007, MISBEHAVED = 4008, OVERSIZED = 4009;

/** Sends the newest state of one subject, as often as the receipts allow. */
class Paced {
  #untaken = 0;
  #behind = false;

  constructor(readonly send: () => void) {}

  update(): void {
    if ((this.#behind = this.#untaken >= WINDOW)) return;
    this.#untaken++;
    this.send();
  }

  taken(): void {
    this.#untaken = Math.max(0, this.#untaken - 1);
    if (this.#behind) this.update();
  }
}

interface Pane {
  paints: Paced;
  typing: Typing;
  room?: Size;
  awaitsHistory?: boolean;
}

/** Serves `socket`, which is open, until it closes. */
export class Tab implements Watcher {
  readonly #panes = new WeakMap<Seat, Pane>();
  readonly #wall = new Paced(() => {
    const { hub } = this;
    this.#send({ kind: "wall", tiles: hub.tiles(), refusal: hub.store.describeRefusal() });
  });
  /** The panes that the page has been told of, and so can paint. */
  #known = new Set<Seat>();

  constructor(readonly socket: WebSocket, readonly hub: Hub) {
    socket.onmessage = ({ data }) => this.#receive(data);
    socket.onclose = () => this.#leave();
    hub.watchers.add(this);
    const { readOnly, model, config: { bindings: { prefix, actions } } } = hub;
    const focus = hub.idOf(model.seats.get(model.focus));
    this.#send({ kind: "welcome", readOnly, prefix, actions: [...actions], focus });
    this.wallChanged();
  }

  wallChanged(): void {
    this.#wall.update();
  }

  painted(seat: Seat): void {
    if (this.#known.has(seat) && seat.mirror.cols > 0) this.#pane(seat).paints.update();
  }

  alerted(alert: Alert): void {
    if (alert.kind === "clipboard" && !this.hub.readOnly) this.#offer(alert);
  }

  notify(text: string): void {
    this.#offer({ kind: "notice", text });
  }

  #pane(seat: Seat): Pane {
    return this.#panes.getOrInsertComputed(seat, () => {
      const feed = new Feed(), id = this.hub.idOf(seat);
      const paints = new Paced(() => this.#send({ kind: "paint", id, ...feed.paint(seat.mirror) }));
      return { paints, typing: new Typing() };
    });
  }

  #offer(message: HubMessage): void {
    if (this.socket.bufferedAmount < BEHIND_BYTES) this.#send(message);
  }

  #send(message: HubMessage): void {
    if (this.socket.readyState !== WebSocket.OPEN) return;
    if (this.socket.bufferedAmount > MAX_UNSENT_BYTES) {
      return this.#close(MISBEHAVED, "not reading");
    }
    this.socket.send(JSON.stringify(message));
    if (message.kind !== "wall") return;
    const before = this.#known;
    this.#known = new Set(this.hub.model.seats.values());
    for (const seat of this.#known.difference(before)) this.painted(seat);
  }

  #receive(data: unknown): void {
    if (this.socket.readyState !== WebSocket.OPEN) return;
    if (typeof data !== "string") return this.#close(MALFORMED, "not text");
    if (data.length > MAX_MESSAGE_LENGTH) return this.#close(OVERSIZED, "too long");
    const { success, output: message } = v.safeParse(
      v.pipe(v.string(), v.parseJson(), PageMessage),
      data,
    );
    if (!success) return this.#close(MALFORMED, "not a message");
    if (message.kind === "ping") return this.#offer({ kind: "pong" });
    if (message.id === undefined) return this.#wall.taken();
    const seat = this.hub.seatWith(message.id);
    if (seat) this.#act(message, seat).catch((error) => this.notify(messageOf(error)));
  }

  async #act(message: PageMessage, seat: Seat): Promise<void> {
    const pane = this.#pane(seat);
    if (message.kind === "taken") return pane.paints.taken();
    if (message.kind === "history") return await this.#sendHistory(seat);
    if (message.kind === "room") {
      pane.room = { cols: message.cols, rows: message.rows };
      // Until someone types, the size is used only for a session that has to be made.
      if ((this.hub.typists.get(seat) ?? this) === this) seat.resize(pane.room);
      return seat.show();
    }
    if (this.hub.readOnly) return;
    if (message.kind === "input") this.#input(seat, message.text);
    else if (message.kind === "wheel") {
      seat.report(encodeWheel(message.steps, message, seat.mirror));
    } else if (message.kind === "revive" && seat.card?.enter) await seat.revive();
    else if (message.kind === "choose") seat.choose(message.generation, message.index);
    else if (message.kind === "focus") {
      seat.reportFocus(message.focused);
      if (!message.focused || !seat.mark) return;
      seat.markSeen();
      this.hub.changed();
    }
  }

  #input(seat: Seat, text: string): void {
    const { typing, room } = this.#pane(seat);
    const { bytes, typed } = typing.translate(text, seat.mirror);
    if (!typed) return seat.report(bytes);
    this.hub.typists.set(seat, this);
    if (room) seat.resize(room);
    if (!seat.type(bytes)) this.notify(`keys dropped - the pane is ${seat.state}`);
  }

  async #sendHistory(seat: Seat): Promise<void> {
    const pane = this.#pane(seat);
    if (pane.awaitsHistory || !seat.attachment?.open) return;
    pane.awaitsHistory = true;
    const history = await readHistory(seat.attachment).finally(() => pane.awaitsHistory = false);
    this.#send({ kind: "history", id: this.hub.idOf(seat), ...history });
  }

  #close(code: number, reason: string): void {
    this.socket.close(code, reason);
    this.#leave();
  }

  #leave(): void {
    const { watchers, typists, model } = this.hub;
    watchers.delete(this);
    for (const seat of model.seats.values()) {
      if (typists.get(seat) === this && typists.delete(seat)) seat.releaseSize();
    }
  }
}
