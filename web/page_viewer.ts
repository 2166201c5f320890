/** One page's viewer. It outlasts a socket, so a page that comes back finds its popup and its half-typed line. */

import { recallViewer } from "../state/viewer_memory.ts";
import { Timer } from "../system/clock.ts";
import { messageOf } from "../system/errors.ts";
import { leaveViewer } from "../wall/app/startup.ts";
import { RUNNER } from "../wall/commands/table.ts";
import { Input } from "../wall/input/input.ts";
import { commandInput } from "../wall/input/viewer_input.ts";
import { waitersOf } from "../wall/model/waiting.ts";
import type { Alert, Pane } from "../wall/panes/pane.ts";
import { type FrontEnd, type PageControl, Viewer } from "../wall/viewer/viewer.ts";
import { secretPromptOn } from "../wall/widgets/line_target.ts";
import { RECONNECT_MS } from "./frames.ts";
import type { Grant } from "./grants.ts";
import { isWatching } from "./guests.ts";
import type { Hub } from "./hub.ts";
import { type HubMessage, type InputReceipt, PageMessage } from "./messages.ts";
import type { PageFeed } from "./page_feed.ts";

/** Receipts for input that comes together are one message. */
const RECEIPT_MS = 50;

/** What a viewer needs from its page's socket. */
export interface PageSocket {
  readonly feed: PageFeed;
  send(message: HubMessage): void;
  alerted(alert: Alert): void;
  /** The page has come back on another. */
  replaced(): void;
}

type Opening = PageMessage & { kind: "open" };
type Numbered = PageMessage & { kind: "input" | "line" };

/** As a terminal pastes: line ends are Enter, and without its escapes the text cannot close its own brackets. */
function cleaned(text: string): string {
  return text.replaceAll("\x1b", "").replace(/\r?\n/g, "\r");
}

export class PageViewer implements FrontEnd {
  readonly viewer: Viewer;
  readonly #input: Input;
  #socket: PageSocket | undefined;
  #receipt: InputReceipt = { number: 0 };
  /** A line is entered in steps, and what follows it waits here. */
  readonly #queue: Numbered[] = [];
  /** It has opened where the page's last viewer had its keyboard. */
  #isBack = false;
  #secretPrompt: string | undefined;
  readonly #receiptTimer: Timer;
  readonly #expiry: Timer;

  private constructor(
    readonly hub: Hub,
    readonly grant: Grant,
    readonly id: string,
    opening: Opening,
  ) {
    const { wall } = hub, { tab } = grant, { size, isNarrow } = opening;
    const readOnly = hub.readOnly || tab !== undefined;
    const options = { size, isNarrow, readOnly, passive: true, hasOwnBar: true, pinnedTo: tab };
    this.viewer = new Viewer(wall, this, RUNNER, options);
    this.#input = new Input(this.viewer);
    this.#receiptTimer = new Timer(
      () => this.#socket?.send({ kind: "received", receipt: this.#receipt }),
      wall.clock,
    );
    this.#expiry = new Timer(() => this.#leave(), wall.clock);
  }

  /** The viewer that the page had before, or else a new one. Call {@link connect} next. */
  static for(hub: Hub, grant: Grant, opening: Opening): PageViewer {
    const { page = crypto.randomUUID() } = opening, known = hub.viewers.get(page);
    if (known?.grant === grant) return known as PageViewer;
    const made = new PageViewer(hub, grant, known ? crypto.randomUUID() : page, opening);
    hub.viewers.set(made.id, made);
    return made;
  }

  connect(socket: PageSocket, opening: Opening): void {
    const { viewer } = this, isKnown = viewer.wall.observers.has(viewer), old = this.#socket;
    this.#socket = socket;
    old?.replaced();
    this.#expiry.clear();
    socket.send({ kind: "opened", receipt: isKnown ? this.#receipt : undefined });
    if (!isKnown) return this.#open(opening);
    viewer.hasKeyboard = !viewer.popup;
    viewer.reshape({ size: opening.size, isNarrow: opening.isNarrow });
  }

  /** With `mayReturn`, the socket has broken, rather than been closed. */
  disconnect(socket: PageSocket, mayReturn: boolean): void {
    if (socket !== this.#socket) return;
    this.#socket = undefined;
    if (!mayReturn || !this.viewer.canAnswer) return this.#leave();
    this.viewer.pause();
    this.#expiry.set(RECONNECT_MS);
  }

  /** The page is in the middle of a line, of which this has not seen all. */
  inherit(isWhole: boolean): void {
    this.viewer.line.inherit(this.hub.wall.clock.now(), !isWhole || !this.#isBack);
  }

  /** Acts on `message`, unless it has come before. */
  async take(message: Numbered): Promise<void> {
    if (this.#queue.push(message) > 1) return;
    for (; this.#queue.length > 0; this.#queue.shift()) {
      const [next] = this.#queue, { number } = next;
      if (number !== undefined && number <= this.#receipt.number) continue;
      let { refused } = this.#receipt;
      try {
        if (next.kind === "input") this.#handle(next);
        else {
          const reason = await this.#input.sendLine(next.target, cleaned(next.text));
          if (reason) refused = { number: next.number, reason };
        }
      } catch (error) {
        this.viewer.notify(messageOf(error));
      }
      if (number === undefined) continue;
      this.#receipt = { number, refused };
      this.#receiptTimer.ensure(next.kind === "line" ? 0 : RECEIPT_MS);
    }
  }

  redraw(): void {
    this.#socket?.feed.redraw();
  }

  painted(pane: Pane): void {
    pane.mirror.settle();
    if (
      pane === this.viewer.focused &&
      this.#secretPrompt !== (this.#secretPrompt = secretPromptOn(pane.mirror))
    ) {
      this.redraw();
    }
    this.#socket?.feed.painted(pane);
  }

  alerted(alert: Alert): void {
    this.#socket?.alerted(alert);
  }

  control(name: PageControl): void {
    this.#socket?.send({ kind: "control", name });
  }

  leave(): void {
    this.viewer.notify("close this page to leave - the sessions run on");
  }

  #handle({ inputs, typed, surprises }: Numbered & { kind: "input" }): void {
    const { viewer } = this,
      isStale = (surprises ?? viewer.line.surprises) !== viewer.line.surprises;
    const handle = (): void => {
      for (const input of inputs.filter((input) => !this.grant.tab || isWatching(input))) {
        // It was aimed at what the page showed, which is no longer there.
        if (isStale && /^(key|reply|paste|pick|command)$/.test(input.kind)) {
          this.#input.discard(input);
          viewer.notify("keys dropped - the focus had moved");
        } else {
          this.#input.handle(
            input.kind === "paste" ? { ...input, text: cleaned(input.text) } : input,
          );
        }
      }
      this.#input.flush();
    };
    if (this.#socket) this.#socket.feed.follow(typed, handle);
    else handle();
  }

  #open({ isNarrow, bookmark }: Opening): void {
    const { viewer, hub: { wall }, grant: { tab } } = this;
    wall.workspaces.refresh();
    const pane = tab ? undefined : wall.paneWithKey(bookmark?.pane);
    // A phone is picked up to answer. Until it is used, the pane behind the inbox has not been seen.
    const opensInbox = isNarrow && !bookmark && viewer.canAnswer && waitersOf(wall).length > 0;
    viewer.hasKeyboard = !opensInbox;
    const memory = tab ? { tab: tab.id, zoomed: [] } : bookmark ?? recallViewer(wall.store.folder);
    viewer.open(memory, () => pane && viewer.focusOn(pane));
    this.#isBack = pane?.sessionKey === bookmark?.session && !bookmark?.isCovered;
    if (opensInbox) this.#input.handle(commandInput("inbox"));
  }

  #leave(): void {
    this.#receiptTimer.clear();
    this.#queue.length = 0;
    if (this.hub.viewers.delete(this.id)) leaveViewer(this.viewer);
  }
}
