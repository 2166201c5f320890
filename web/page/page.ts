/** The page as a viewer's front end: it draws the hub's scene, and passes input on. */

import { ByteReader, toText } from "../../term/bytes.ts";
import { MAX_CELL_SIZE, MAX_SIZE, type Point, type Size } from "../../term/screen/cell.ts";
import { commandInput, type ViewerInput } from "../../wall/input/viewer_input.ts";
import { PREVIEW_ID, SCREEN_HEADER_BYTES } from "../frames.ts";
import type { HubMessage, PageMessage } from "../messages.ts";
import { drawBar } from "./bar.ts";
import { CELL } from "./cell.ts";
import { Composer } from "./composer.ts";
import { find, place } from "./dom.ts";
import { Guesser } from "./guessing.ts";
import { bytesOf } from "./history.ts";
import { type KeyboardHost, PageKeyboard } from "./keyboard.ts";
import { HubLink } from "./link.ts";
import { offerNotifications, raise } from "./notifications.ts";
import { PaneElement, type PaneHost } from "./pane.ts";
import { followPress } from "./pointing.ts";
import { drawKeys, PopupElement } from "./popup.ts";
import { copy, selectedText } from "./reading.ts";
import { forgetStyles } from "./rows.ts";
import { watchTheme } from "./theme.ts";
import { offerToKeep, TOKEN } from "./token.ts";

const NOTICE_MS = 5000;
const TYPING_MS = 1000, ASIDE_MS = 200;
/** A second click on a button within this time is taken for the same one. */
const DOUBLE_CLICK_MS = 600;

/** One for each browser tab. */
export class Page implements PaneHost, KeyboardHost {
  readOnly = false;
  readonly #panes = new Map<number, PaneElement>();
  readonly #keyboard = new PageKeyboard(this);
  readonly #popup = new PopupElement((input) => this.input(input));
  readonly #link = new HubLink(
    (message) => this.#receive(message),
    (reason) => this.#setOffline(reason),
  );
  readonly #composer = new Composer(
    this.#keyboard,
    () => !document.body.classList.contains("offline"),
  );
  #guesser = new Guesser(() => this.#link.roundTripMs);
  readonly #narrow = matchMedia("(max-width: 700px), (max-height: 450px) and (pointer: coarse)");
  readonly #wall = find("#wall");
  #typedAt = -Infinity;
  /** Set in the middle of a line. */
  #line: "whole" | "broken" | undefined;
  #lastClick = { command: "", at: 0 };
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
    document.onmousedown = ({ target }) => !(target as Element).closest("button, .rail, #popup");
    find("#popup .field").onclick = () => this.takeKeys();
    offerNotifications(find("#notify"));
    document.onselectionchange = () => {
      for (const { screen } of this.#panes.values()) {
        screen.selection() ? screen.hold() : screen.releaseIfDone();
      }
    };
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
    const isSent = this.#link.send({ kind: "input", inputs, typed: this.#guesser.typed });
    if (!isSent && isTyping) this.notify("keys dropped - the page is offline");
    for (const input of inputs) {
      if (input.kind !== "key") continue;
      this.#line = input.key.name === "Enter"
        ? undefined
        : isSent
        ? this.#line ?? "whole"
        : "broken";
    }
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
    find("#notice").textContent = text;
    clearTimeout(this.#noticeTimer);
    this.#noticeTimer = setTimeout(() => find("#notice").textContent = "", NOTICE_MS);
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
    const command = target.closest<HTMLElement>("[data-command]")?.dataset.command,
      at = performance.now();
    if (
      !command || (command === this.#lastClick.command && at - this.#lastClick.at < DOUBLE_CLICK_MS)
    ) return;
    this.#lastClick = { command, at };
    this.input(commandInput(command));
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
    followPress(event, wall, cellOf, (input) => this.input(input));
  }

  #receive(message: HubMessage | Uint8Array): void {
    if (message instanceof Uint8Array) return this.#paint(message);
    switch (message.kind) {
      case "welcome": {
        this.readOnly = document.body.classList.toggle("read-only", message.readOnly);
        // The ids of another hub mean other panes.
        for (const pane of this.#panes.values()) pane.remove();
        this.#guesser = new Guesser(this.#guesser.roundTripMs);
        document.body.classList.toggle("guest", message.isGuest);
        offerToKeep(find("#keep"), message.remembers);
        find<HTMLLinkElement>("link[rel=manifest]").href = `/manifest.json?token=${TOKEN}`;
        this.#panes.clear();
        this.#untaken = [];
        const bookmark = JSON.parse(sessionStorage.getItem("bookmark") ?? "null") ?? undefined;
        this.send({ kind: "open", ...this.#shape(), bookmark, line: this.#line });
        if (!document.hasFocus()) this.input({ kind: "focus", focused: false });
        return this.#setOffline("");
      }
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
    const id = new ByteReader(message).i32(),
      screen = id === PREVIEW_ID ? this.#popup.preview : this.#panes.get(id)?.screen;
    screen?.mirror.apply(message.subarray(SCREEN_HEADER_BYTES));
    screen?.drawSoon();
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

  #draw({ scene, histories, listed, bookmark, refusal }: HubMessage & { kind: "scene" }): void {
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
    this.#composer.follow(
      scene,
      listed?.from ?? 0,
      histories[focused?.id ?? -1]?.takesText ?? false,
    );
    drawBar(scene.bar, (input) => this.input(input));
    drawKeys(find("#chords"), scene.keys);
    this.#popup.show(scene.popup, listed?.from ?? 0);
    find("#empty").hidden = !scene.emptyHint;
    find("#notice").textContent = scene.notice;
    find("#refusal").textContent = refusal.join(" - ");
    find("#refusal").hidden = refusal.length === 0;
    const { count } = scene.bar.waiting;
    document.title = `${count > 0 ? `(${count}) ` : ""}${scene.title}`;
  }

  #setOffline(reason: string): void {
    if (reason !== "") this.#guesser.aim(undefined, undefined);
    find("#offline").textContent = reason;
    find("#offline").hidden = !document.body.classList.toggle("offline", reason !== "");
  }
}
