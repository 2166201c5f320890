/** One WebSocket of a page. */

import * as v from "valibot";
import { isClipboard } from "../term/screen/terminal_state.ts";
import type { Alert } from "../wall/panes/pane.ts";
import { ADDRESS_ENDED } from "./frames.ts";
import type { Grant } from "./grants.ts";
import { type Hub, MAX_PAGES } from "./hub.ts";
import { type HubMessage, PageMessage } from "./messages.ts";
import { PageFeed } from "./page_feed.ts";
import { type PageSocket, PageViewer } from "./page_viewer.ts";

/** The page cuts a paste into parts far smaller than this. */
export const MAX_MESSAGE_LENGTH = 512 * 1024;
/** A page this far behind gives receipts for what it does not read. */
export const MAX_UNSENT_BYTES = 32 * 1024 * 1024;
/** A page this far behind is spared copies. */
const BEHIND_BYTES = 256 * 1024;
/** Close codes that a server may send; they end like the standard 1007, 1008 and 1009. */
const MALFORMED = 4007, MISBEHAVED = 4008, OVERSIZED = 4009;
/** What a browser sends when its tab is closed or reloaded. */
const GOING_AWAY = 1001;

const Message = v.pipe(v.string(), v.parseJson(), PageMessage);

/** Serves `socket`, which is open, until it closes. */
export class PageConnection implements PageSocket {
  readonly feed: PageFeed;
  #page: PageViewer | undefined;
  readonly #gone = new AbortController();

  constructor(readonly socket: WebSocket, readonly hub: Hub, readonly grant: Grant) {
    const isGuest = grant.tab !== undefined;
    const mayShow = (): boolean => hub.grants.holds(grant) && this.#page?.viewer.tab === grant.tab;
    this.feed = new PageFeed(
      isGuest ? mayShow : undefined,
      () => this.#page!.viewer,
      (message) => this.send(message),
    );
    socket.onmessage = ({ data }) => this.#receive(data);
    socket.onclose = ({ code }) => this.#closed(code !== GOING_AWAY);
    const end = (): void => this.#close(ADDRESS_ENDED, "the address has ended");
    grant.over.signal.addEventListener("abort", end, { signal: this.#gone.signal });
    hub.pages.add(this);
    if (isGuest) hub.announceShares();
    if (!hub.grants.holds(grant)) end();
    const readOnly = hub.readOnly || isGuest, remembers = hub.remembers && !isGuest;
    this.send({ kind: "welcome", readOnly, isGuest, remembers });
  }

  alerted(alert: Alert): void {
    if (alert.kind === "attention" && this.hub.wall.config.notifications !== "off") {
      return this.send(alert);
    }
    // A browser has no primary selection to set.
    if (alert.kind !== "clipboard" || !isClipboard(alert.selection)) return;
    if (this.socket.bufferedAmount < BEHIND_BYTES) this.send(alert);
  }

  replaced(): void {
    this.#close(MISBEHAVED, "the page has another socket");
  }

  send(message: HubMessage | Uint8Array): void {
    if (this.socket.readyState !== WebSocket.OPEN) return;
    if (this.socket.bufferedAmount > MAX_UNSENT_BYTES) {
      return this.#close(MISBEHAVED, "not reading");
    }
    this.socket.send(
      message instanceof Uint8Array ? message as Uint8Array<ArrayBuffer> : JSON.stringify(message),
    );
  }

  #receive(data: unknown): void {
    if (this.#gone.signal.aborted || !this.hub.grants.holds(this.grant)) return;
    if (typeof data !== "string") return this.#close(MALFORMED, "not text");
    if (data.length > MAX_MESSAGE_LENGTH) return this.#close(OVERSIZED, "too long");
    const { success, output: message } = v.safeParse(Message, data), page = this.#page;
    if (!success) return this.#close(MALFORMED, "not a message");
    if (message.kind === "ping") return this.send({ kind: "pong" });
    if (message.kind === "open" && !page) {
      (this.#page = PageViewer.for(this.hub, this.grant, message)).connect(this, message);
    }
    if (!page) return;
    switch (message.kind) {
      case "taken":
        return this.feed.taken(message.id);
      case "reshape":
        return page.viewer.reshape({ size: message.size, isNarrow: message.isNarrow });
      case "rows":
        return void this.feed.sendRows(message.pane, message.page).catch(() => {});
      case "earlier":
        return void this.feed.sendEarlier().catch(() => {});
      case "begun":
        return page.inherit(message.isWhole);
      case "input":
      case "line":
        page.take(message);
    }
  }

  #close(code: number, reason: string): void {
    this.socket.close(code, reason);
    this.#closed(false);
  }

  #closed(mayReturn: boolean): void {
    this.#gone.abort();
    if (!this.hub.pages.delete(this)) return;
    if (this.grant.tab) this.hub.announceShares();
    this.#page?.disconnect(this, mayReturn && this.hub.viewers.size <= 2 * MAX_PAGES);
  }
}
