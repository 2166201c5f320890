/** Routes what is typed: to a chord, to the history, to a card, or to the session. */

import { type InputEvent, InputParser } from "../../term/input/input_parser.ts";
import { CTRL, encodeKey, formatKey, type Key } from "../../term/input/keys.ts";
import { DEFAULT_MODES } from "../../term/screen/modes.ts";
import { type ChordMode, interpret, TYPING } from "../../wall/input/chords.ts";
import { HANDLERS } from "./actions.ts";
import { button, find } from "./dom.ts";
import type { Page } from "./page.ts";
import type { Pane } from "./pane.ts";

/** Longer than any one key's sequence. */
const KEY_LENGTH = 16;
/** A long paste goes in parts that the hub takes. */
const PARTS = /.{1,32768}/gsu;
const PLAIN = { modes: DEFAULT_MODES, kittyFlags: 0, otherKeys: 0 };

/** The keys that a phone lacks: what each button says, and the key's name. */
// deno-fmt-ignore
const KEY_ROW = [
  ["Esc", "Escape"], ["Tab", "Tab"], ["Ctrl", ""], ["←", "Left"], ["↓", "Down"], ["↑", "Up"], ["→", "Right"],
];

/** The key that `text` is, if it is exactly one. */
function keyIn(text: string): Key | undefined {
  if (text.length > KEY_LENGTH) return undefined;
  const events: InputEvent[] = [], parser = new InputParser((event) => events.push(event));
  parser.push(text);
  parser.expire();
  return events.length === 1 && events[0].kind === "key" ? events[0].key : undefined;
}

/** The page's keyboard, and the row of keys on a narrow or touch screen. */
export class Keyboard {
  #mode: ChordMode = TYPING;
  /** It stays down for one key. */
  #ctrl!: HTMLButtonElement;

  constructor(readonly page: Page) {
    for (const [text, name] of KEY_ROW) {
      const key = button(text, () => {
        if (name === "") key.ariaPressed = `${key.ariaPressed !== "true"}`;
        else if (page.focused) this.typed(page.focused, encodeKey({ name, mods: 0 }, PLAIN));
      });
      if (name === "") this.#ctrl = key;
      else key.ariaLabel = name;
      find("#keys").append(key);
    }
    find("#keys").append(button("Paste", () => this.#paste()));
    find("header").onkeydown = (event) => this.#pressInHeader(event);
    // A button that took the focus would take the keys, and put a phone's own keyboard away.
    for (const bar of ["header", "#keys"]) {
      find(bar).onmousedown = (event) => event.preventDefault();
    }
  }

  typed(pane: Pane, text: string): void {
    let key = keyIn(text);
    if (key && this.#ctrl.ariaPressed === "true") {
      this.#ctrl.ariaPressed = "false";
      key = keyIn(text = encodeKey({ name: key.name, mods: key.mods | CTRL }, PLAIN));
    }
    const { page } = this, { id } = pane.tile, spelled = key ? formatKey(key) : "";
    if (key && this.#isChord(pane, spelled)) return;
    if (pane.history.press(spelled, pane.screen.terminal.rows) || page.readOnly) return;
    if (pane.card.press(spelled)) return;
    for (const part of text.match(PARTS) ?? []) page.send({ kind: "input", id, text: part });
  }

  #paste(): void {
    const { page } = this;
    navigator.clipboard.readText().then(
      (text) => page.focused?.paste(text),
      () => page.notify("the browser did not allow the paste"),
    );
  }

  #pressInHeader({ key, target }: KeyboardEvent): void {
    const buttons = [...find("header").querySelectorAll("button")];
    const index = buttons.indexOf(target as HTMLButtonElement);
    if (key === "Escape") this.page.focused?.takeKeys();
    else if (key === "ArrowLeft") buttons.at(index - 1)!.focus();
    else if (key === "ArrowRight") buttons[(index + 1) % buttons.length].focus();
  }

  #isChord(pane: Pane, key: string): boolean {
    const { page } = this;
    const [mode, meaning] = interpret(this.#mode, key, performance.now(), page.bindings);
    this.#mode = mode.kind === "repeating" ? TYPING : mode;
    if (meaning.kind === "pane") page.focus(page.ordered[meaning.index]);
    if (meaning.kind === "act") {
      const handler = HANDLERS[meaning.action];
      if (handler) handler(page, pane);
      else page.notify("that chord works only in a terminal");
    }
    return meaning.kind !== "type";
  }
}
