/** One pane on the page: its rail, its terminal, and its card when it is not live. */

import type { ITerminalOptions } from "@xterm/xterm";
import type { Rect } from "../../state/geometry.ts";
import type { PageMessage, Paint, Tile } from "../messages.ts";
import { button, find } from "./dom.ts";
import { Screen } from "./screen.ts";
import { History, watchScrolling } from "./scrolling.ts";

/** A paint this long is part of a flood; waiting before the receipt leaves time for other panes. */
const FLOOD_PAINT = 1000;
const FLOOD_PAUSE_MS = 80;

/** What a pane needs from its page. */
export interface PaneOwner {
  readonly readOnly: boolean;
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
  readonly history: History = new History(this);
  readonly screen: Screen;
  #fullScreen = false;
  #card = "";
  readonly #resizes = new ResizeObserver(() => this.reportRoom());

  constructor(public tile: Tile, readonly owner: PaneOwner) {
    const { element } = this;
    element.dataset.id = `${tile.id}`;
    find("#wall").append(element);
    this.screen = new Screen(this.body, 0);
    this.reset();
    this.#listenTo(this.screen);
    this.#resizes.observe(this.body);
    element.addEventListener("focusin", () => owner.focus(this));
    element.onclick = () => this.takeKeys();
    element.addEventListener("paste", (event) => this.#paste(event), true);
    find(".add", element).onclick = () => owner.addBeside(this);
    find(".zoom", element).onclick = () => (owner.focus(this), owner.toggleZoom());
    find(".back", element).onclick = () =>
      this.history.isOpen ? this.history.close() : this.scrollByScreens(-1);
    watchScrolling(
      this.body,
      () => this.screen.rowHeight,
      () => this.history.isOpen || this.#wheelIsOurs(),
      (rows) => this.history.scroll(rows),
    );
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
    find(".state", element).textContent = state;
    find(".mark", element).textContent = mark?.kind ?? "";
    find(".title", element).textContent = mark?.text || title;
    if (state !== "live") this.history.close();
    this.#showCard();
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
    screen.terminal.write("", () => screen.resize(paint));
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
    const choice = this.tile.card?.chooser && this.element.querySelector(".choices button");
    if (choice) (choice as HTMLElement).focus();
    else this.#shown.terminal.focus();
  }

  scrollByScreens(count: number): void {
    if (this.tile.state === "live") this.history.scroll(count * (this.screen.terminal.rows - 1));
  }

  ask(): void {
    this.owner.send({ kind: "history", id: this.tile.id });
  }

  toggled(): void {
    const { screen } = this.history;
    find(".back", this.element).ariaPressed = `${screen !== undefined}`;
    if (screen) this.#listenTo(screen);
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

  #wheelIsOurs(): boolean {
    const { terminal, box } = this.screen;
    return this.tile.state === "live" && !this.#fullScreen && box.scrollTop === 0 &&
      terminal.modes.mouseTrackingMode === "none";
  }

  /** Without its escapes, pasted text cannot close its own brackets. */
  #paste(event: ClipboardEvent): void {
    event.preventDefault();
    event.stopPropagation();
    this.screen.terminal.paste(event.clipboardData!.getData("text/plain").replaceAll("\x1b", ""));
  }

  #showCard(): void {
    const { card, id } = this.tile, element = find(".card", this.element), { owner } = this;
    if (this.#card === (this.#card = JSON.stringify(card ?? null))) return;
    element.hidden = !card;
    find("h2", element).textContent = card?.heading ?? "";
    find("p", element).textContent = card?.detail ?? "";
    const { generation = 0, rows = [] } = card?.chooser ?? {};
    const choices = rows.map(({ label, notes }, index) =>
      button(
        [label, ...notes].join(" · "),
        () => owner.send({ kind: "choose", id, generation, index }),
      )
    );
    if (card?.enter) {
      choices.push(button(`Enter ${card.enter}`, () => owner.send({ kind: "revive", id })));
    }
    const hadKeys = this.element.matches(":focus-within");
    find(".choices", element).replaceChildren(...owner.readOnly ? [] : choices);
    if (hadKeys) this.takeKeys();
  }
}
