/** One page's WebSocket, as the front end of a viewer of its own. */

import * as v from "valibot";
import { recallViewer } from "../state/viewer_memory.ts";
import { isClipboard } from "../term/screen/terminal_state.ts";
import { leaveViewer } from "../wall/app/startup.ts";
import { RUNNER } from "../wall/commands/table.ts";
import { Input } from "../wall/input/input.ts";
import type { ViewerInput } from "../wall/input/viewer_input.ts";
import { waitersOf } from "../wall/model/waiting.ts";
import type { Alert, Pane } from "../wall/panes/pane.ts";
import { type FrontEnd, Viewer } from "../wall/viewer/viewer.ts";
import type { Grant } from "./grants.ts";
import { isWatching } from "./guests.ts";
import type { Hub } from "./hub.ts";
import { type HubMessage, PageMessage } from "./messages.ts";
import { PageFeed } from "./page_feed.ts";

/** The page cuts a paste into parts far smaller than this. */
export const MAX_MESSAGE_LENGTH = 512 * 1024;
/** A page this far behind gives receipts for what it does not read. */
export const MAX_UNSENT_BYTES = 32 * 1024 * 1024;
/** A page this far behind is spared copies. */
const BEHIND_BYTES = 256 * 1024;

/** Close codes that a server may send; they end like the standard 1007, 1008 and 1009. */
const MALFORMED = 4007, MISBEHAVED = 4008, OVERSIZED = 4009;

const Message = v.pipe(v.string(), v.parseJson(), PageMessage);

/** Serves `socket`, which is open, until it closes. */
export class PageConnection implements FrontEnd {
  #viewer: Viewer | undefined;
  #input: Input | undefined;

  readonly #feed: PageFeed;
  readonly #gone = new AbortController();

  constructor(readonly socket: WebSocket, readonly hub: Hub, readonly grant: Grant) {
    const isGuest = grant.tab !== undefined;
    const mayShow = (): boolean => hub.grants.holds(grant) && this.#viewer?.tab === grant.tab;
    this.#feed = new PageFeed(
      isGuest ? mayShow : undefined,
      () => this.#viewer!,
      (message) => this.#send(message),
    );
    socket.onmessage = ({ data }) => this.#receive(data);
    socket.onclose = () => this.#closed();
    grant.over.signal.addEventListener(
      "abort",
      () => this.#close(MISBEHAVED, "the address has ended"),
      { signal: this.#gone.signal },
    );
    hub.pages.add(this);
    if (!hub.grants.holds(grant)) this.#close(MISBEHAVED, "the address has ended");
    this.#send({
      kind: "welcome",
      readOnly: hub.readOnly || isGuest,
      isGuest,
      remembers: hub.remembers && !isGuest,
    });
  }

  redraw(): void {
    this.#feed.redraw();
  }

  painted(pane: Pane): void {
    this.#feed.painted(pane);
  }

  alerted(alert: Alert): void {
    if (alert.kind === "attention" && this.hub.wall.config.notifications !== "off") {
      return this.#send(alert);
    }
    // A browser has no primary selection to set.
    if (alert.kind !== "clipboard" || !isClipboard(alert.selection)) return;
    if (this.socket.bufferedAmount < BEHIND_BYTES) this.#send(alert);
  }

  leave(): void {
    this.#viewer?.notify("close this page to leave - the sessions run on");
  }

  #send(message: HubMessage | Uint8Array): void {
    if (this.socket.readyState !== WebSocket.OPEN) return;
    if (this.socket.bufferedAmount > MAX_UNSENT_BYTES) {
      return this.#close(MISBEHAVED, "not reading");
    }
    this.socket.send(
      message instanceof Uint8Array ? message as Uint8Array<ArrayBuffer> : JSON.stringify(message),
    );
  }

  #receive(data: unknown): void {
    if (this.socket.readyState !== WebSocket.OPEN) return;
    if (!this.hub.grants.holds(this.grant)) return;
    if (typeof data !== "string") return this.#close(MALFORMED, "not text");
    if (data.length > MAX_MESSAGE_LENGTH) return this.#close(OVERSIZED, "too long");
    const { success, output: message } = v.safeParse(Message, data);
    if (!success) return this.#close(MALFORMED, "not a message");
    if (message.kind === "ping") return this.#send({ kind: "pong" });
    if (message.kind === "open") return this.#viewer ? undefined : this.#open(message);
    const viewer = this.#viewer;
    if (!viewer || !this.hub.pages.has(this)) return;
    if (message.kind === "taken") this.#feed.taken(message.id);
    else if (message.kind === "reshape") {
      viewer.reshape({ size: message.size, isNarrow: message.isNarrow });
    } else if (message.kind === "rows") {
      this.#feed.sendRows(message.pane, message.page).catch(() => {});
    } else {
      this.#feed.follow(message.typed, () => {
        for (const input of message.inputs) {
          if (!this.grant.tab || isWatching(input)) this.#input!.handle(cleaned(input));
        }
        this.#input!.flush();
      });
    }
  }

  #open({ size, isNarrow, bookmark, line }: PageMessage & { kind: "open" }): void {
    const { wall } = this.hub,
      { tab } = this.grant,
      readOnly = this.hub.readOnly || tab !== undefined;
    wall.store.refresh();
    const pane = tab ? undefined : wall.paneWithKey(bookmark?.pane);
    const viewer = this.#viewer = new Viewer(wall, this, RUNNER, {
      size,
      isNarrow,
      readOnly,
      passive: true,
      hasOwnBar: true,
      pinnedTo: tab,
    });
    this.#input = new Input(viewer);
    // A phone is picked up to answer. Until it is used, the pane behind the inbox has not been seen.
    const opensInbox = isNarrow && !bookmark && !readOnly && waitersOf(wall).length > 0;
    viewer.hasKeyboard = !opensInbox;
    const memory = tab ? { tab: tab.id, zoomed: [] } : bookmark ?? recallViewer(wall.store.folder);
    viewer.open(memory, () => pane && viewer.focusOn(pane));
    const isBack = line === "whole" && pane?.sessionKey === bookmark?.session &&
      !bookmark?.isCovered;
    if (line) viewer.line.inherit(wall.clock.now(), !isBack);
    if (opensInbox) viewer.run({ name: "inbox", args: {} });
  }

  #close(code: number, reason: string): void {
    this.socket.close(code, reason);
    this.#closed();
  }

  #closed(): void {
    this.#gone.abort();
    if (this.hub.pages.delete(this) && this.#viewer) leaveViewer(this.#viewer);
  }
}

/** As a terminal pastes: line ends are Enter, and without its escapes the text cannot close its own brackets. */
function cleaned(input: ViewerInput): ViewerInput {
  if (input.kind !== "paste") return input;
  return { ...input, text: input.text.replaceAll("\x1b", "").replace(/\r?\n/g, "\r") };
}
