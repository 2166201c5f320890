/** One pane on the page: its rail, its screen, and its card when it is not live. */

import type { Point } from "../../term/screen/cell.ts";
import { MOUSE_MOTION, MOUSE_TRACKING } from "../../term/screen/modes.ts";
import { commandInput, type ViewerInput } from "../../wall/input/viewer_input.ts";
import { TROUBLED } from "../../wall/panes/status.ts";
import type { CardView, PaneView } from "../../wall/viewer/scene.ts";
import type { HistoryView, PageMessage } from "../messages.ts";
import { button, fill, find, make, place } from "./dom.ts";
import { PagePictures } from "./pictures.ts";
import { followPress, mouseInput, watchNotches } from "./pointing.ts";
import { copy, linkAt, selectedText } from "./reading.ts";
import { ScreenView } from "./screen.ts";

/** What a pane needs from its page. */
export interface PaneHost {
  readonly readOnly: boolean;
  input(...inputs: ViewerInput[]): void;
  send(message: PageMessage): void;
  /** Has the keyboard type into the wall again. */
  takeKeys(): void;
  notify(text: string): void;
}

function chip(text: string, kind: string): HTMLElement {
  return make("span", text, `chip ${kind}`);
}

/** Adds itself to the wall. */
export class PaneElement {
  readonly element = find<HTMLTemplateElement>("#pane").content.firstElementChild!.cloneNode(
    true,
  ) as HTMLElement;
  readonly screen: ScreenView;

  constructor(public view: PaneView, readonly host: PaneHost) {
    const { element } = this, { id: pane } = view;
    const screen = this.screen = new ScreenView({
      scrolled: (top) => host.input({ kind: "scrolled", pane, top }),
      askRows: (page) => host.send({ kind: "rows", pane, page }),
      pictures: new PagePictures(pane),
    });
    find(".body", element).prepend(screen.box);
    find("#wall").append(element);
    // First, so that a button on the rail acts on this pane.
    element.addEventListener("click", () => this.#focus(), true);
    screen.box.onpointerdown = (event) => this.#press(event);
    screen.box.onmousedown = (event) => {
      if (event.detail !== 3) return;
      event.preventDefault();
      screen.selectLine(screen.cellUnder(event).y);
    };
    screen.box.onpointermove = (event) => this.#hover(event);
    screen.box.onclick = (event) => this.#click(event);
    screen.box.oncontextmenu = (event) => !this.#isProgramsMouse(event);
    watchNotches(
      screen,
      (button, at) =>
        host.readOnly
          ? host.notify("this program does its own scrolling, which watching cannot move")
          : host.input(mouseInput(at, "press", this.#cellOnWall(at), button)),
    );
  }

  remove(): void {
    this.element.remove();
    this.screen.owner!.pictures.close();
  }

  update(view: PaneView, history: HistoryView | undefined, depth: number): void {
    const { element, screen } = this,
      { frame, body, number, host, session, state, flag, tags } = this.view = view;
    const label = element.ariaLabel = `${host}#${session}`;
    place(element, frame);
    element.style.zIndex = `${depth}`;
    element.dataset.state = state;
    element.className = Object.entries({
      pane: true,
      focused: view.focused,
      float: !number,
      broadcast: view.inBroadcast,
    })
      .flatMap(([name, isOn]) => isOn ? name : []).join(" ");
    find(".label", element).textContent = number ? `${number} ${label}` : label;
    find(".activity", element).textContent = view.activity;
    find(".folder", element).textContent = view.folder;
    find(".search", element).textContent = history?.status ?? "";
    fill(find(".chips", element), [flag, state, tags], () => [
      ...flag ? [chip(flag, "flag")] : [],
      ...state === "live" ? [] : [chip(state, TROUBLED.includes(state) ? "trouble" : "")],
      ...tags.map((tag) => chip(tag, tag)),
    ]);
    place(find(".body", element), { ...body, x: body.x - frame.x, y: body.y - frame.y });
    screen.resize(body);
    screen.showHistory(history);
    this.#showCard(view.card);
  }

  #showCard(card: CardView | undefined): void {
    const element = find(".card", this.element), { host, view: { id: pane } } = this;
    element.hidden = !card;
    element.classList.toggle("footer", card?.isFooter ?? false);
    find("h2", element).textContent = card?.heading ?? "";
    find("p", element).textContent = card?.detail ?? "";
    fill(find(".choices", element), card, (card) => {
      const { generation = 0, rows = [], selected } = card?.chooser ?? {};
      const choices = rows.map(({ label, notes }, index) => {
        const choice = button(
          [label, ...notes].join(" · "),
          () => host.input({ kind: "card", pane, choice: { generation, index } }),
        );
        return Object.assign(choice, { ariaCurrent: `${index === selected}` });
      });
      return card?.takesEnter
        ? [button(card.hints[0].join(" "), () => host.input({ kind: "card", pane }))]
        : choices;
    });
    find(".choices [aria-current=true]", element)?.scrollIntoView({ block: "nearest" });
  }

  #focus(): void {
    const { focused, number } = this.view;
    if (!focused && number) this.host.input(commandInput("pane_number", { number }));
  }

  #isProgramsMouse({ shiftKey }: MouseEvent): boolean {
    const { screen } = this;
    return screen.takesWheel && (screen.mirror.modes & MOUSE_TRACKING) !== 0 && !shiftKey &&
      !this.host.readOnly;
  }

  #cellOnWall(event: MouseEvent): Point {
    const { x, y } = this.screen.cellUnder(event), { body } = this.view;
    return {
      x: body.x + Math.min(x, body.cols - 1),
      y: body.y + Math.max(0, Math.min(y, body.rows - 1)),
    };
  }

  #press(event: PointerEvent): void {
    // A finger may be starting to scroll; its tap comes as a click.
    if (event.pointerType === "touch") return;
    if (!this.#isProgramsMouse(event)) return event.button === 0 ? this.#select() : undefined;
    event.preventDefault();
    followPress(
      event,
      this.screen.box,
      (event) => this.#cellOnWall(event),
      (input) => this.host.input(input),
    );
  }

  /** The rows hold still from the press on, and what is selected by its end is copied. */
  #select(): void {
    const { screen } = this;
    screen.hold();
    screen.isPressed = true;
    addEventListener("pointerup", () => {
      screen.isPressed = false;
      const text = selectedText(screen);
      if (text) copy(text).catch(() => {});
      // After the click, which the browser drops if its row has been drawn afresh.
      setTimeout(() => screen.releaseIfDone());
    }, { once: true });
  }

  #hover(event: PointerEvent): void {
    if (event.buttons !== 0) return;
    const { screen } = this, link = linkAt(screen, screen.cellUnder(event));
    // A link's text need not be its address.
    screen.box.title = link ?? "";
    screen.box.classList.toggle("on-link", link !== undefined);
    if (screen.mirror.modes & MOUSE_MOTION && this.#isProgramsMouse(event)) {
      this.host.input(mouseInput(event, "move", this.#cellOnWall(event)));
    }
  }

  #click(event: MouseEvent): void {
    const { screen, host } = this, link = linkAt(screen, screen.cellUnder(event));
    if (screen.selection()) return;
    host.takeKeys();
    if (!this.#isProgramsMouse(event)) return void (link && open(link, "_blank", "noreferrer"));
    if ((event as PointerEvent).pointerType !== "touch") return;
    host.input(
      ...(["press", "release"] as const).map((action) =>
        mouseInput(event, action, this.#cellOnWall(event))
      ),
    );
  }
}
