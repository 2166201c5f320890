/** One pane on the page: its rail, its screen, and its card when it is not live. */

import type { Mouse } from "../../term/input/mouse.ts";
import { MOUSE_MOTION, MOUSE_TRACKING } from "../../term/screen/modes.ts";
import { commandInput, type ViewerInput } from "../../wall/input/viewer_input.ts";
import { TROUBLED } from "../../wall/panes/status.ts";
import type { CardView, PaneView } from "../../wall/viewer/scene.ts";
import type { HistoryView, PageMessage } from "../messages.ts";
import { CELL } from "./cell.ts";
import { button, chip, fill, find, make, place } from "./dom.ts";
import { PagePictures } from "./pictures.ts";
import { followPress, mouseAt, watchNotches } from "./pointing.ts";
import { linkAt } from "./reading.ts";
import { ScreenView } from "./screen.ts";
import { Selector } from "./selecting.ts";

/** What a pane needs from its page. */
export interface PaneHost {
  readonly readOnly: boolean;
  input(...inputs: ViewerInput[]): void;
  send(message: PageMessage): void;
  /** Has the keyboard type into the wall again. */
  takeKeys(): void;
  notify(text: string): void;
}

/** Adds itself to the wall. */
export class PaneElement {
  readonly element = find<HTMLTemplateElement>("#pane").content.firstElementChild!.cloneNode(
    true,
  ) as HTMLElement;
  readonly screen: ScreenView;
  readonly #selector: Selector;

  constructor(public view: PaneView, readonly host: PaneHost) {
    const { element } = this, { id: pane } = view;
    const screen = this.screen = new ScreenView({
      scrolled: (top) => host.input({ kind: "scrolled", pane, top }),
      askRows: (page) => host.send({ kind: "rows", pane, page }),
    });
    screen.pictures = new PagePictures(pane);
    this.#selector = new Selector(screen, (text) => host.notify(text));
    find(".glass", element).prepend(screen.box);
    find(".live", element).onclick = () => {
      host.input({ kind: "scrolled", pane, top: "live" });
      screen.release();
    };
    new ResizeObserver(() => this.#fitScreen()).observe(find(".card", element));
    find("#wall").append(element);
    element.onclick = (event) => {
      const command = (event.target as Element).closest<HTMLElement>("[data-command]")?.dataset
        .command;
      if (command) host.input(commandInput(command, { pane: `@${this.view.key}` }));
      else this.#focus();
    };
    screen.box.onpointerdown = (event) => this.#press(event);

    screen.box.onpointermove = (event) => this.#hover(event);
    screen.box.onclick = (event) => this.#click(event);
    screen.box.oncontextmenu = (event) =>
      !this.#isProgramsMouse(event) && event.pointerType !== "touch";
    watchNotches(
      screen,
      (button, at) =>
        host.readOnly
          ? host.notify("this program does its own scrolling, which watching cannot move")
          : this.#point(mouseAt(at, "press", screen.cellUnder(at), button)),
    );
  }

  remove(): void {
    this.element.remove();
    this.screen.pictures!.close();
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
    find(".folder", element).textContent = [view.work, view.folder].filter(Boolean).join(" · ");
    find(".search", element).textContent = history?.status ?? "";
    fill(find(".chips", element), [flag, state, tags], () => [
      ...flag ? [chip(flag, "flag")] : [],
      ...state === "live" ? [] : [chip(state, TROUBLED.includes(state) ? "trouble" : "")],
      ...tags.map((tag) => chip(tag, tag)),
    ]);
    place(find(".body", element), { ...body, x: body.x - frame.x, y: body.y - frame.y });
    find(".live", element).hidden = !history?.caret &&
      !tags.some((tag) => /^scroll [1-9]/.test(tag));
    const kind = !view.card ? "live" : view.hasHistory ? "saved" : "last seen";
    if (screen.kind !== (screen.kind = kind)) screen.drawSoon();
    this.#showCard(view.card);
    this.#fitScreen();
    screen.showHistory(history);
  }

  /** A card at the foot takes its rows from the screen, and so covers none. */
  #fitScreen(): void {
    const { body, card } = this.view;
    const taken = card
      ? Math.ceil(find(".card.footer", this.element)?.offsetHeight / CELL.height)
      : 0;
    this.screen.resize({ cols: body.cols, rows: Math.max(1, body.rows - (taken || 0)) });
  }

  #showCard(card: CardView | undefined): void {
    const element = find(".card", this.element), { host, view: { id: pane } } = this;
    element.hidden = !card;
    const hasScreen = this.view.state === "unreachable" && this.screen.mirror.cols > 0;
    element.classList.toggle("footer", card?.isFooter ?? hasScreen);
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
      if (!card?.takesEnter) return choices;
      const [key, does] = card.hints[0],
        enter = button(does, () => host.input({ kind: "card", pane }));
      enter.prepend(make("kbd", `${key} `));
      enter.className = "primary";
      const restore = button("Restore all", () => host.input(commandInput("restore")));
      return card.offersRestore ? [enter, restore] : [enter];
    });
    find(".choices [aria-current=true]", element)?.scrollIntoView({ block: "nearest" });
  }

  #focus(): void {
    const { focused, number } = this.view;
    if (!focused && number) this.host.input(commandInput("pane_number", { number }));
  }

  #isProgramsMouse({ shiftKey }: MouseEvent): boolean {
    const { screen } = this;
    return (screen.takesWheel || screen.isPressed) &&
      (screen.mirror.modes & MOUSE_TRACKING) !== 0 && !shiftKey &&
      !this.host.readOnly;
  }

  #point(mouse: Mouse): void {
    this.host.input({ kind: "point", pane: this.view.id, mouse });
  }

  #press(event: PointerEvent): void {
    const { screen } = this;
    // A finger may be starting to scroll; its tap comes as a click.
    if (event.pointerType === "touch" || !this.#isProgramsMouse(event)) {
      return event.button === 0 ? this.#selector.press(event) : undefined;
    }
    screen.select(undefined);
    followPress(
      event,
      screen.box,
      (event) => screen.cellUnder(event),
      (mouse) => this.#point(mouse),
    );
  }

  #hover(event: PointerEvent): void {
    if (event.buttons !== 0) return;
    const { screen } = this, link = linkAt(screen, screen.cellUnder(event));
    // A link's text need not be its address.
    screen.box.title = link ?? "";
    screen.box.classList.toggle("on-link", link !== undefined);
    if (screen.mirror.modes & MOUSE_MOTION && this.#isProgramsMouse(event)) {
      this.#point(mouseAt(event, "move", screen.cellUnder(event)));
    }
  }

  #click(event: MouseEvent): void {
    const { screen, host } = this, link = linkAt(screen, screen.cellUnder(event));
    if (screen.selection) return;
    host.takeKeys();
    if (!this.#isProgramsMouse(event)) return void (link && open(link, "_blank", "noreferrer"));
    if ((event as PointerEvent).pointerType !== "touch") return;
    for (const action of ["press", "release"] as const) {
      this.#point(mouseAt(event, action, screen.cellUnder(event)));
    }
  }
}
