/** One pane on the page: its rail, its terminal, and its card when it is not live. */

import type { ITerminalOptions } from "@xterm/xterm";
import type { Rect } from "../../state/geometry.ts";
import type { PageMessage, Paint, Tile } from "../messages.ts";
import { CardView } from "./card.ts";
import { find } from "./dom.ts";
import { type Spot, watchScrolling } from "./gestures.ts";
import { Screen } from "./screen.ts";
import { History } from "./scrolling.ts";

/** A paint this long is part of a flood; waiting before the receipt leaves time for other panes. */
const FLOOD_PAINT = 1000;
const FLOOD_PAUSE_MS = 80;
/** Most programs scroll this far for each report of the wheel. */
const ROWS_PER_REPORT = 3;

/** What a pane needs from its page. */
export interface PaneOwner {
  send(message: PageMessage): void;
  /** The pane's terminal has sent `text`. */
  typed(pane: Pane, text: string): void;
  focus(pane: Pane): void;
  toggleZoom(): void;
  addBeside(pane: Pane): void;
}

/** Whether a pane needs its user's help. */
export function isTroubled({ state }: Tile): boolean {
  return state === "gone" || state === "unreachable" || state === "failed";
}

/** Adds itself to the wall. */
export class Pane {
  readonly element = find<HTMLTemplateElement>("#pane").content.firstElementChild!
    .cloneNode(true) as HTMLElement;
  readonly body: HTMLElement = find(".body", this.element);
  area = { width: 0, height: 0 };
  readonly history: History = new History(this);
  readonly screen: Screen;
  readonly card: CardView;
  #fullScreen = false;
  /** The part of a step that has been scrolled and not yet acted on. */
  #unscrolled = 0;
  readonly #resizes = new ResizeObserver(([{ contentRect }]) => {
    this.area = contentRect;
    this.reportRoom();
  });

  constructor(public tile: Tile, readonly owner: PaneOwner) {
    const { element } = this;
    element.dataset.id = `${tile.id}`;
    find("#wall").append(element);
    this.screen = new Screen(this, 0);
    this.card = new CardView(find(".card", element), (message) => owner.send(message));
    this.reset();
    this.#listenTo(this.screen);
    this.#resizes.observe(this.body);
    element.addEventListener("focusin", () => owner.focus(this));
    element.onclick = () => this.takeKeys();
    element.addEventListener("paste", (event) => this.#pasted(event), true);
    find(".add", element).onclick = () => owner.addBeside(this);
    find(".zoom", element).onclick = () => (owner.focus(this), owner.toggleZoom());
    find(".back", element).onclick = () =>
      this.history.isOpen ? this.history.close() : this.scrollByScreens(-1);
    watchScrolling(this.body, (pixels, at) => this.#scroll(pixels, at));
  }

  get #shown(): Screen {
    return this.history.screen ?? this.screen;
  }

  /** The hub starts again from a plain terminal. A paste is always bracketed, so it is no chord. */
  reset(): void {
    this.history.close();
    this.screen.terminal.write("\x1b[!p\x1b[?1003l\x1b[0 q\x1b[?2004h");
  }

  update(tile: Tile, number: number): void {
    const { element } = this, { label, state, mark, title } = this.tile = tile;
    element.ariaLabel = find(".label", element).title = label;
    element.classList.toggle("troubled", isTroubled(tile));
    find(".label", element).textContent = `${number} ${label}`;
    find(".mark", element).textContent = mark?.kind ?? "";
    find(".title", element).textContent = mark?.text || title;
    if (state !== "live") this.history.close();
    this.card.show(tile.id, tile.card);
    this.#showState();
  }

  /** Puts the pane at `place`, or hides it. */
  arrange(place: Rect | undefined, focused: boolean, zoomed: boolean): void {
    const { element } = this;
    element.hidden = !place;
    element.classList.toggle("focused", focused);
    find(".zoom", element).ariaPressed = `${zoomed}`;
    if (!place) return;
    const { x, y, cols, rows } = place;
    element.style.cssText = `left: ${x}%; top: ${y}%; width: ${cols}%; height: ${rows}%`;
  }

  paint(paint: Paint): void {
    const { screen, tile: { id } } = this;
    const receipt = (): void => this.owner.send({ kind: "taken", id });
    this.#fullScreen = paint.fullScreen;
    // Earlier paints are still queued, and were made for the size before.
    if (paint.beforeResize) screen.terminal.write(paint.beforeResize, () => screen.resize(paint));
    screen.terminal.write(paint.output, () => {
      screen.followCursor();
      const isWatchedFlood = paint.output.length > FLOOD_PAINT && !this.element.matches(".focused");
      if (isWatchedFlood) setTimeout(receipt, FLOOD_PAUSE_MS);
      else receipt();
    });
  }

  reportRoom(): void {
    const room = this.screen.room();
    if (!room) return;
    this.screen.fit();
    this.history.screen?.fit();
    this.owner.send({ kind: "room", id: this.tile.id, ...room });
  }

  /** Has the keyboard type here. */
  takeKeys(): void {
    if (!this.element.matches(".focused")) return this.owner.focus(this);
    this.#shown.terminal.focus();
  }

  /** Without its escapes, pasted text cannot close its own brackets. */
  paste(text: string): void {
    this.screen.terminal.paste(text.replaceAll("\x1b", ""));
  }

  scrollByScreens(count: number): void {
    if (this.tile.state === "live") this.history.scroll(count * (this.screen.terminal.rows - 1));
  }

  ask(): void {
    this.owner.send({ kind: "history", id: this.tile.id });
  }

  toggled(): void {
    const { screen } = this.history;
    this.#showState();
    if (screen) {
      this.#listenTo(screen);
      screen.box.scrollLeft = this.screen.box.scrollLeft;
    }
    if (this.element.matches(".focused")) this.takeKeys();
  }

  retheme(theme: ITerminalOptions): void {
    for (const { terminal } of [this.screen, this.#shown]) terminal.options = theme;
  }

  dispose(): void {
    this.history.close();
    this.#resizes.disconnect();
    this.screen.dispose();
    this.element.remove();
  }

  #listenTo(screen: Screen): void {
    screen.terminal.onData((text) => this.owner.typed(this, text));
    screen.terminal.attachCustomKeyEventHandler((event) => {
      const { key, shiftKey, ctrlKey } = event;
      const action = shiftKey && ctrlKey && key === "C"
        ? () => screen.copy()
        : shiftKey && /^Page(Up|Down)$/.test(key)
        ? () => this.scrollByScreens(key === "PageUp" ? -1 : 1)
        : undefined;
      if (action) event.preventDefault();
      if (event.type === "keydown") action?.();
      return !action;
    });
  }

  /** Pans a session that does not fit; past its edge, scrolls the program or the history. */
  #scroll(pixels: number, at: Spot): void {
    const { screen, history, tile: { id, state } } = this;
    if (state !== "live" || (!history.isOpen && screen.pan(pixels))) return;
    const isReported = !history.isOpen && screen.terminal.modes.mouseTrackingMode !== "none";
    if (pixels * this.#unscrolled < 0) this.#unscrolled = 0;
    this.#unscrolled += pixels / screen.rowHeight / (isReported ? ROWS_PER_REPORT : 1);
    const steps = Math.trunc(this.#unscrolled);
    this.#unscrolled -= steps;
    if (steps === 0) return;
    if (history.isOpen || !(isReported || this.#fullScreen)) return history.scroll(steps);
    this.owner.send({ kind: "wheel", id, steps, ...screen.cellUnder(at) });
  }

  #pasted(event: ClipboardEvent): void {
    event.preventDefault();
    event.stopPropagation();
    this.paste(event.clipboardData!.getData("text/plain"));
  }

  #showState(): void {
    const { element } = this, isScrolled = this.history.screen !== undefined;
    element.dataset.state = find(".state", element).textContent = isScrolled
      ? "scrollback"
      : this.tile.state;
    find(".back", element).ariaPressed = `${isScrolled}`;
  }
}
