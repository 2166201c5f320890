/** Turns the browser's keys, composed text and pastes into input. What they mean is the wall's to say. */

import { ALT, CTRL, formatKey, type Key, SHIFT } from "../../term/input/keys.ts";
import type { ViewerInput } from "../../wall/input/viewer_input.ts";
import { button, find } from "./dom.ts";

/** A long paste goes in parts that the hub takes. None ends between CR and LF. */
const PASTE_PARTS = /(?:\r\n|.){1,32768}/gsu;
const NAMED =
  /^(?:Arrow)?(Up|Down|Left|Right|Enter|Tab|Escape|Backspace|Delete|Insert|Home|End|PageUp|PageDown|F\d{1,2})$/;
/** What a US keyboard has at the places whose codes do not say. */
const PLACES: Record<string, string | undefined> = {
  Backquote: "`",
  Minus: "-",
  Equal: "=",
  BracketLeft: "[",
  BracketRight: "]",
  Backslash: "\\",
  Semicolon: ";",
  Quote: "'",
  Comma: ",",
  Period: ".",
  Slash: "/",
};
/** The keys that a phone lacks: what each button says, and the key's name. */
// deno-fmt-ignore
const KEY_ROW = [
  ["Esc", "Escape"], ["Tab", "Tab"], ["Ctrl", ""], ["←", "Left"], ["↓", "Down"], ["↑", "Up"], ["→", "Right"],
];
/** What most questions want, for the inbox. */
const ANSWERS = ["y", "n", "1", "2", "3", "Enter"];

const IS_APPLE = /Mac|iPhone|iPad/.test(navigator.platform);

/** The key that `event` is, or undefined if it is the browser's or an input method's. */
function keyIn(event: KeyboardEvent): Key | undefined {
  const { key, code, ctrlKey, altKey, shiftKey, metaKey } = event, named = NAMED.exec(key)?.[1];
  if (event.isComposing || event.keyCode === 229 || metaKey) return undefined;
  // These copy and paste.
  if (shiftKey && (key === "Insert" || (ctrlKey && /^Key[CV]$/.test(code)))) return undefined;
  const mods = (ctrlKey ? CTRL : 0) | (altKey ? ALT : 0);
  if (named) return { name: named, mods: mods | (shiftKey ? SHIFT : 0) };
  if ([...key].length !== 1) return undefined;
  // AltGr, and Option on a Mac, choose a character.
  if (event.getModifierState("AltGraph") || (IS_APPLE && mods === ALT)) {
    return { name: key, mods: 0 };
  }
  const base = key > "\x7f"
    ? PLACES[code] ?? /^(?:Key|Digit)(.)$/.exec(code)?.[1].toLowerCase()
    : undefined;
  if (ctrlKey) {
    return {
      name: base ?? key.toLowerCase(),
      mods: mods | (shiftKey && /^[a-z]$/i.test(base ?? key) ? SHIFT : 0),
    };
  }
  return {
    name: key,
    mods,
    base: base && shiftKey ? formatKey({ name: base, mods: SHIFT }) : base,
  };
}

/** What the keyboard needs from its page. */
export interface KeyboardHost {
  input(...inputs: ViewerInput[]): void;
  /** Copies the selection; false if there is none. */
  copySelection(): boolean;
  /** A key's button has been pressed. True if that has sent the composed line. */
  takeKey(name: string): boolean;
  notify(text: string): void;
}

/** The page's keyboard, and the row of keys on a narrow or touch screen. */
export class PageKeyboard {
  /** It has the focus so that input methods have somewhere to compose. */
  readonly field: HTMLTextAreaElement = find("#typing");
  /** It stays down for one key. */
  #ctrl!: HTMLButtonElement;

  constructor(readonly host: KeyboardHost) {
    const { field } = this;
    for (const [text, name] of KEY_ROW) {
      const key = button(
        text,
        () => name ? this.tap(name) : this.holdCtrl(!this.#isCtrlHeld),
      );
      key.ariaLabel = name || text;
      if (name === "") this.#ctrl = key;
      find("#keys").append(key);
    }
    find("#keys").append(button("Paste", () =>
      navigator.clipboard.readText().then(
        (text) => this.paste(text),
        () => host.notify("the browser did not allow the paste"),
      )));
    find("#answers").append(
      ...ANSWERS.map((name) => button(name, () => this.tap(name))),
    );

    document.onkeydown = (event) => this.#keyDown(event);
    document.oncopy = (event) => host.copySelection() && event.preventDefault();
    document.onpaste = (event) => {
      if (event.target instanceof HTMLInputElement) return;
      event.preventDefault();
      this.paste(event.clipboardData!.getData("text/plain"));
    };
    field.oninput = (event) => {
      if (!(event as globalThis.InputEvent).isComposing) return this.#takeText();
      if (!this.#isCtrlHeld || field.value === "") return;
      // Ctrl-C cannot wait for a word to be finished. Leaving the field ends the composition.
      const name = [...field.value].at(-1)!.toLowerCase();
      field.value = "";
      field.blur();
      this.takeKeys();
      this.#press({ name, mods: 0 });
    };
    field.addEventListener("compositionstart", () => field.classList.add("composing"));
    field.addEventListener("compositionend", () => this.#takeText());
  }

  takeKeys(): void {
    this.field.focus({ preventScroll: true });
  }

  /** A key that is on the page. In the inbox it is for the session, since the list is worked by touch. */
  tap(name: string): void {
    if (this.host.takeKey(name)) return;
    this.#press({ name, mods: 0 }, document.body.classList.contains("inbox") ? "reply" : "key");
  }

  /** Types `text` a key at a time. */
  type(text: string): void {
    for (const name of text) {
      this.#press({ name: name === "\n" ? "Enter" : name === "\t" ? "Tab" : name, mods: 0 });
    }
  }

  paste(text: string): void {
    const parts = text.match(PASTE_PARTS) ?? [];
    parts.forEach((text, i) =>
      this.host.input({ kind: "paste", text, first: i === 0, last: i === parts.length - 1 })
    );
  }

  get #isCtrlHeld(): boolean {
    return this.#ctrl.ariaPressed === "true";
  }

  holdCtrl(isHeld: boolean): void {
    // The next key must not go to the line for composing.
    if (isHeld) this.takeKeys();
    this.#ctrl.ariaPressed = `${isHeld}`;
  }

  #press(key: Key, kind: "key" | "reply" = "key"): void {
    const isHeld = this.#isCtrlHeld;
    if (isHeld) this.holdCtrl(false);
    this.host.input({ kind, key: isHeld ? { name: key.name, mods: key.mods | CTRL } : key });
  }

  #keyDown(event: KeyboardEvent): void {
    const { target, ctrlKey, metaKey, code } = event;
    // Buttons and fields that were reached by keyboard work as on any page.
    if (
      target instanceof HTMLInputElement ||
      (target instanceof HTMLButtonElement && event.key !== "Escape")
    ) return;
    if ((metaKey || (ctrlKey && event.shiftKey)) && code === "KeyC") {
      if (this.host.copySelection() || ctrlKey) event.preventDefault();
      return;
    }
    if (!/^(Shift|Control|Alt|Meta|AltGraph)$/.test(event.key)) this.takeKeys();
    const key = keyIn(event);
    if (!key) return;
    event.preventDefault();
    if (!(target instanceof HTMLButtonElement)) this.#press(key);
  }

  #takeText(): void {
    const { field } = this, text = field.value;
    field.value = "";
    field.classList.remove("composing");
    this.type(text);
  }
}
