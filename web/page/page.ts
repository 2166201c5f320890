/** The page as a viewer's front end: it draws the hub's scene, and passes input on. */

import { ByteReader, toText } from "../../term/bytes.ts";
import { MAX_CELL_SIZE, MAX_SIZE, type Point, type Size } from "../../term/screen/cell.ts";
import { commandInput, type ViewerInput } from "../../wall/input/viewer_input.ts";
import type { PageControl } from "../../wall/viewer/viewer.ts";
import { PREVIEW_ID, SCREEN_HEADER_BYTES } from "../frames.ts";
import type { HubMessage, PageMessage } from "../messages.ts";
import { drawBar } from "./bar.ts";
import { CELL } from "./cell.ts";
import { Composer } from "./composer.ts";
import { fill, find, place } from "./dom.ts";
import { Guesser } from "./guessing.ts";
import { bytesOf } from "./history.ts";
import { type KeyboardHost, PageKeyboard } from "./keyboard.ts";
import { HubLink } from "./link.ts";
import { offerNotifications, raise } from "./notifications.ts";
import { PageOutbox } from "./outbox.ts";
import { PaneElement, type PaneHost } from "./pane.ts";
import { followPress, ignoreSecondClicks } from "./pointing.ts";
import { drawKeys, PopupElement } from "./popup.ts";
import { PreviewElement } from "./preview.ts";
import { copy } from "./reading.ts";
import { forgetStyles } from "./rows.ts";
import { selectedText } from "./selecting.ts";
import { watchTheme } from "./theme.ts";
import { offerToKeep, TOKEN } from "./token.ts";

const NOTICE_MS = 5000;
const TYPING_MS = 1000, ASIDE_MS = 200;
/** The button that each of the page's own commands presses. */
const CONTROLS = { theme: "#theme", notify_me: "#notify", keep_address: "#keep" };

/** One for each browser tab. */
export class Page implements PaneHost, KeyboardHost {
  readOnly = false;
  readonly #panes = new Map<number, PaneElement>();
  readonly #keyboard = new PageKeyboard(this);
  readonly #popup = new PopupElement((input) => this.input(input), () => this.takeKey("Enter"));
  readonly #link = new HubLink(
    (message) => this.#receive(message),
    (reason, isLockedOut) => this.#goOffline(reason, isLockedOut),
  );
  readonly #outbox = new PageOutbox((message) => this.send(message), (text) => this.notify(text));
  readonly #composer = new Composer(this.#outbox, () => this.#keyboard.holdCtrl(false));
  readonly #preview = new PreviewElement(
    find("#popup .preview"),
    this.#outbox.page,
    () => this.send({ kind: "earlier" }),
  );
  #guesser = new Guesser(() => this.#link.roundTripMs);
  readonly #narrow = matchMedia("(max-width: 700px), (max-height: 450px) and (pointer: coarse)");
  readonly #wall = find("#wall");
  #typedAt = -Infinity;
  /** The page's own notice, and the hub's. */
  #notices = ["", ""];
  #noticeTimer: ReturnType<typeof setTimeout> | undefined;
  /** The screens whose updates have come and are not drawn yet, once for each update. */
  #untaken: number[] = [];

  constructor() {
    watchTheme(find("#theme"), () => {
      forgetStyles();
      for (const { screen } of this.#panes.values()) screen.restyle();
    });
    new ResizeObserver(() => this.send({ kind: "reshape", ...this.#shape() })).observe(this.#wall);
    onfocus = onblur = () => this.input({ kind: "focus", focused: document.hasFocus() });
    document.onclick = ({ target }) => this.#clicked(target as Element);
    // A button that took the focus would take the keys, and put a phone's own keyboard away.
    document.onmousedown = ({ target }) => !(target as Element).closest("button, #wall");
    find("#popup .field").onclick = () => this.takeKeys();
    offerNotifications(find("#notify"));
    ignoreSecondClicks();
    this.#wall.onpointerdown = (event) => this.#pressRail(event);
    this.#shape();
    this.takeKeys();
  }

  send(message: PageMessage): void {
    this.#link.send(message);
  }

  input(...inputs: ViewerInput[]): void {
    const isTyping = inputs.some(({ kind }) => /^(key|paste|reply)$/.test(kind));
    if (isTyping) this.#typedAt = performance.now();
    for (const input of inputs) {
      if (!/^(scrolled|focus)$/.test(input.kind)) this.#guesser.sent(input);
    }
    this.#outbox.input(inputs, this.#guesser.typed);
  }

  takeKey(name: string): boolean {
    return this.#composer.takeKey(name);
  }

  takeKeys(): void {
    this.#keyboard.takeKeys();
  }

  copySelection(): boolean {
    const text = [...this.#panes.values()].map(({ screen }) => selectedText(screen)).find(Boolean);
    if (text) copy(text).catch(() => this.notify("the browser did not allow the copy"));
    return text !== undefined;
  }

  notify(text: string): void {
    this.#showNotice(0, text);
    clearTimeout(this.#noticeTimer);
    this.#noticeTimer = setTimeout(() => this.#showNotice(0, ""), NOTICE_MS);
  }

  #showNotice(source: 0 | 1, text: string): void {
    if (text === this.#notices[source]) return;
    this.#notices[source] = text;
    find("#notice").textContent = text || this.#notices[1 - source];
  }

  #shape(): { size: Size; isNarrow: boolean } {
    const isNarrow = document.body.classList.toggle("narrow", this.#narrow.matches);
    const count = (pixels: number, each: number, most: number): number =>
      Math.max(4, Math.min(Math.floor(pixels / each), most));
    const { clientWidth, clientHeight } = this.#wall;
    return {
      isNarrow,
      size: {
        cols: count(clientWidth, CELL.width, MAX_SIZE.cols),
        rows: count(clientHeight, CELL.height, MAX_SIZE.rows),
        cell: {
          width: Math.min(Math.round(CELL.width * devicePixelRatio), MAX_CELL_SIZE.width),
          height: Math.min(Math.round(CELL.height * devicePixelRatio), MAX_CELL_SIZE.height),
        },
      },
    };
  }

  #clicked(target: Element): void {
    const command = target.closest<HTMLElement>("[data-command]")?.dataset.command;
    if (!command) return;
    if (!target.closest(".pane")) this.input(commandInput(command));
    // That would bring up a phone's keyboard over what has just been opened.
    if (!matchMedia("(pointer: coarse)").matches) this.takeKeys();
  }

  /** Between the panes, and on their rails, the pointer is the wall's. */
  #pressRail(event: PointerEvent): void {
    const target = event.target as Element, wall = this.#wall;
    if (target !== wall && (!target.closest(".rail") || target.closest("button"))) return;
    const cellOf = ({ clientX, clientY }: MouseEvent): Point => {
      const { left, top } = wall.getBoundingClientRect();
      return {
        x: Math.floor((clientX - left) / CELL.width),
        y: Math.floor((clientY - top) / CELL.height),
      };
    };
    followPress(event, wall, cellOf, (mouse) => this.input({ kind: "mouse", mouse }));
  }

  #receive(message: HubMessage | Uint8Array): void {
    if (message instanceof Uint8Array) return this.#paint(message);
    switch (message.kind) {
      case "welcome": {
        this.readOnly = document.body.classList.toggle("read-only", message.readOnly);
        // The ids of another hub mean other panes.
        this.#forgetPanes();
        this.#guesser = new Guesser(this.#guesser.roundTripMs);
        document.body.classList.toggle("guest", message.isGuest);
        offerToKeep(find("#keep"), message.remembers);
        find<HTMLLinkElement>("link[rel=manifest]").href = `/manifest.json?token=${TOKEN}`;

        const bookmark = JSON.parse(sessionStorage.getItem("bookmark") ?? "null") ?? undefined;
        return this.send({ kind: "open", ...this.#shape(), page: this.#outbox.page, bookmark });
      }
      case "opened":
        this.#showNotice(0, "");
        this.#outbox.opened(message.receipt);
        if (!document.hasFocus()) this.input({ kind: "focus", focused: false });
        document.body.classList.remove("offline");
        return void (find("#offline").hidden = true);
      case "received":
        return this.#outbox.acknowledge(message.receipt);
      case "control":
        return this.#control(message.name);
      case "earlier":
        return this.#preview.takeEarlier(message);
      case "scene":
        this.#draw(message);
        return this.send({ kind: "taken" });
      case "rows": {
        const frozen = this.#panes.get(message.pane)?.screen.frozen;
        return frozen?.view.serial === message.serial
          ? frozen.take(message.page, message.packed)
          : undefined;
      }
      case "receipt":
        return this.#guesser.hear(message);
      case "attention":
        return void raise(message, () => this.input(commandInput("inbox"))).catch(() => {});
      case "clipboard":
        // The browser allows this only to the tab that is in use.
        navigator.clipboard.writeText(toText(bytesOf(message.base64))).catch(() => {});
    }
  }

  #paint(message: Uint8Array): void {
    const id = new ByteReader(message).i32(), update = message.subarray(SCREEN_HEADER_BYTES);
    (id === PREVIEW_ID ? this.#preview : this.#panes.get(id)?.screen)?.apply(update);
    this.#guesser.painted(id);
    // Unfocused panes get fewer frames while someone types, so that a flood does not delay the echo.
    const isAside = performance.now() - this.#typedAt < TYPING_MS &&
      this.#panes.get(id)?.view.focused === false;
    if (isAside) return void setTimeout(() => this.send({ kind: "taken", id }), ASIDE_MS);
    if (this.#untaken.push(id) > 1) return;
    requestAnimationFrame(() => {
      for (const id of this.#untaken.splice(0)) this.send({ kind: "taken", id });
    });
  }

  #draw(message: HubMessage & { kind: "scene" }): void {
    const { scene, histories, listed, bookmark, refusal } = message;
    this.#outbox.surprises = message.surprises;
    if (bookmark) sessionStorage.setItem("bookmark", JSON.stringify(bookmark));
    for (const [id, pane] of this.#panes) {
      if (!scene.panes.some((view) => view.id === id) && this.#panes.delete(id)) pane.remove();
    }
    for (const view of scene.panes) {
      if (!this.#panes.has(view.id)) this.#panes.set(view.id, new PaneElement(view, this));
      this.#panes.get(view.id)!.update(view, histories[view.id], view.number ? 0 : 1);
    }
    const focused = scene.panes.find(({ focused }) => focused),
      { x = 0, y = 0 } = this.#panes.get(focused?.id ?? -1)?.screen.mirror ?? {};
    // An input method puts its candidates next to the field.
    if (focused) {
      place(this.#keyboard.field, {
        x: focused.body.x + Math.min(x, focused.body.cols >> 1),
        y: focused.body.y + Math.min(y, focused.body.rows - 1),
        cols: 20,
        rows: 1,
      });
    }
    const typesThere = focused?.state === "live" && !scene.popup &&
      /^(|broadcast)$/.test(scene.bar.mode);
    this.#guesser.aim(focused?.id, typesThere ? this.#panes.get(focused.id)!.screen : undefined);
    this.#composer.follow(message.lineTarget);
    this.#preview.follow(message.preview);
    drawBar(scene.bar, (input) => this.input(input));
    drawKeys(find("#chords"), scene.keys);
    this.#popup.show(scene.popup, listed?.from ?? 0);
    find("#empty").hidden = !scene.emptyHint;
    this.#showNotice(1, scene.notice);
    find("#refusal").textContent = refusal.join(" - ");
    find("#refusal").hidden = refusal.length === 0;
    const { count } = scene.bar.waiting;
    document.title = `${count > 0 ? `(${count}) ` : ""}${scene.title}`;
  }

  #control(name: PageControl): void {
    if (name === "page_bar") return find("header button:not([hidden])").focus();
    const control = find(CONTROLS[name]);
    if (control.hidden) this.notify("there is nothing to change");
    else control.click();
  }

  #forgetPanes(): void {
    for (const pane of this.#panes.values()) pane.remove();
    this.#panes.clear();
    this.#untaken = [];
  }

  #goOffline(reason: string, isLockedOut: boolean): void {
    this.#outbox.isOnline = false;
    this.#guesser.aim(undefined, undefined);
    document.body.classList.add("offline");
    Object.assign(find("#offline"), { textContent: reason, hidden: false });
    // A guest cannot hear of a revocation meanwhile.
    if (!isLockedOut && !document.body.classList.contains("guest")) return;
    this.#forgetPanes();
    this.#popup.show(undefined, 0);
    this.#preview.follow(undefined);
    this.#composer.follow(undefined);
    for (const part of ["#workspace", "#tabs", "#panes", "#status"]) {
      fill(find(part), undefined, () => []);
    }
    document.title = "mux";
  }
}
