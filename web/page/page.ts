/** The page's wall: its panes, the focus and the zoom, kept in step with the hub. */

import { toText } from "../../term/bytes.ts";
import { type Bindings, DEFAULT_BINDINGS } from "../../wall/input/bindings.ts";
import type { HubMessage, PageMessage, Tile } from "../messages.ts";
import { showHelp } from "./actions.ts";
import { button, find } from "./dom.ts";
import { Keyboard } from "./keyboard.ts";
import { HubLink } from "./link.ts";
import { isTroubled, Pane, type PaneOwner } from "./pane.ts";
import { applyTheme, watchTheme } from "./theme.ts";

const NOTICE_MS = 5000;
const WHOLE = { x: 0, y: 0, cols: 100, rows: 100 };

/** One for each tab. */
export class Page implements PaneOwner {
  /** In tree order. */
  ordered: Pane[] = [];
  focused: Pane | undefined;
  readOnly = false;
  bindings: Bindings = DEFAULT_BINDINGS;
  readonly #keyboard = new Keyboard(this);
  readonly #link = new HubLink(this.#receive.bind(this), (reason) => this.#setOffline(reason));
  readonly #narrow = matchMedia("(max-width: 700px), (max-height: 450px) and (pointer: coarse)");
  readonly #switches = new WeakMap<Pane, HTMLButtonElement>();
  #zoom = false;
  /** The pane that gets the focus as soon as it is there. */
  #awaited: number | undefined;
  #noticeTimer: ReturnType<typeof setTimeout> | undefined;

  constructor() {
    applyTheme();
    watchTheme(find("#theme"), () => {
      const theme = applyTheme();
      for (const pane of this.ordered) pane.retheme(theme);
    });
    find("#show-help").onclick = () => showHelp(this.bindings);
    this.#narrow.onchange = () => this.#arrange();
    onfocus = onblur = () => this.#reportFocus(document.hasFocus());
  }

  send(message: PageMessage): void {
    const isSent = this.#link.send(message);
    if (!isSent && message.kind === "input") this.notify("keys dropped - the page is offline");
  }

  typed(pane: Pane, text: string): void {
    this.#keyboard.typed(pane, text);
  }

  focus(pane: Pane | undefined): void {
    if (!pane || pane === this.focused) return;
    this.#reportFocus(false);
    this.focused = pane;
    this.#reportFocus(true);
    this.#arrange();
    this.#switches.get(pane)!.scrollIntoView({ inline: "nearest", block: "nearest" });
    if (!pane.element.matches(":focus-within")) pane.takeKeys();
  }

  toggleZoom(): void {
    this.#zoom = !this.#zoom;
    this.#arrange();
  }

  async addBeside({ tile }: Pane): Promise<void> {
    const answer: Partial<Tile> & { message?: string } = await fetch(`tiles/${tile.id}`, {
      method: "POST",
    }).then((response) => response.json()).catch(() => ({ message: "the page is offline" }));
    if (answer.message) return this.notify(`no new pane beside ${tile.label}: ${answer.message}`);
    this.#zoom = false;
    this.#awaited = answer.id;
    this.#settleFocus();
  }

  notify(text: string): void {
    find("#notice").textContent = text;
    clearTimeout(this.#noticeTimer);
    this.#noticeTimer = setTimeout(() => find("#notice").textContent = "", NOTICE_MS);
  }

  #paneWith(id: number | undefined): Pane | undefined {
    return this.ordered.find(({ tile }) => tile.id === id);
  }

  #receive(message: HubMessage): void {
    switch (message.kind) {
      case "welcome":
        this.readOnly = document.body.classList.toggle("read-only", message.readOnly);
        find("#read-only").hidden = !this.readOnly;
        this.bindings = { prefix: message.prefix, actions: new Map(message.actions) };
        if (!this.focused) this.#awaited = message.focus;
        for (const pane of this.ordered) pane.reset(), pane.reportRoom();
        return this.#setOffline("");
      case "wall":
        this.#setTiles(message.tiles);
        find("#refusal").textContent = message.refusal.join(" - ");
        find("#refusal").hidden = message.refusal.length === 0;
        return this.send({ kind: "taken" });
      case "paint":
        return this.#paneWith(message.id)?.paint(message);
      case "history":
        return this.#paneWith(message.id)?.history.arrived(message, message.output);
      case "notice":
        return this.notify(message.text);
      case "clipboard":
        // The browser allows this only to the tab that is in use.
        navigator.clipboard.writeText(toText(Uint8Array.fromBase64(message.base64))).catch(
          () => {},
        );
    }
  }

  #setTiles(tiles: Tile[]): void {
    const before = this.ordered, index = before.indexOf(this.focused!);
    this.ordered = tiles.map((tile, i) => {
      const pane = this.#paneWith(tile.id) ?? new Pane(tile, this);
      pane.update(tile, i + 1);
      return pane;
    });
    if (!this.ordered.includes(this.focused!)) this.focused = undefined;
    for (const pane of before) {
      if (!this.ordered.includes(pane)) pane.dispose(), this.#switches.get(pane)!.remove();
    }
    this.#arrange();
    this.#settleFocus();
    this.focus(this.focused ?? this.ordered[Math.min(Math.max(0, index - 1), tiles.length - 1)]);
    if (this.focused?.tile.mark && document.hasFocus()) this.#reportFocus(true);
  }

  #settleFocus(): void {
    const pane = this.#paneWith(this.#awaited);
    if (pane) this.#awaited = undefined;
    this.focus(pane);
  }

  #arrange(): void {
    const { ordered, focused } = this, switcher = find("#switcher");
    const alone = document.body.classList.toggle("narrow", this.#narrow.matches) || this.#zoom;
    ordered.forEach((pane, index) => {
      const { tile } = pane, isFocused = pane === focused;
      pane.arrange(alone ? isFocused ? WHOLE : undefined : tile.place, isFocused, this.#zoom);
      const entry = this.#switches.get(pane) ?? button("", () => pane.takeKeys());
      this.#switches.set(pane, entry);
      entry.textContent = `${index + 1} ${tile.label}`;
      entry.ariaCurrent = `${isFocused}`;
      entry.classList.toggle("troubled", isTroubled(tile));
      entry.toggleAttribute("data-mark", tile.mark !== undefined);
      if (switcher.children[index] !== entry) {
        switcher.insertBefore(entry, switcher.children[index]);
      }
    });
    find("#empty").hidden = ordered.length > 0;
    const marked = ordered.some(({ tile }) => tile.mark);
    document.title = `${marked ? "● " : ""}${focused ? `${focused.tile.label} - ` : ""}mux`;
  }

  #reportFocus(focused: boolean): void {
    if (this.focused) this.send({ kind: "focus", id: this.focused.tile.id, focused });
  }

  #setOffline(reason: string): void {
    find("#offline").textContent = reason;
    find("#offline").hidden = !document.body.classList.toggle("offline", reason !== "");
  }
}
