/** Decodes what a real terminal sends: keys in any protocol, pastes, the mouse, and its answers. */

import {
  ALT,
  CONTROL_KEYS,
  CTRL,
  type Key,
  KITTY_F3,
  LETTER_KEYS,
  NUMBER_KEYS,
  SHIFT,
  shiftedKey,
} from "./keys.ts";
import { type Mouse, MOUSE_MODS, MOVED } from "./mouse.ts";

export type InputEvent =
  | { kind: "key"; key: Key }
  /** A paste comes in parts, so that a large one is passed on as it arrives. */
  | { kind: "paste"; text: string; first: boolean; last: boolean }
  | { kind: "mouse"; mouse: Mouse }
  | { kind: "focus"; focused: boolean }
  /** The terminal's answer to a query, without its leading ESC. */
  | { kind: "answer"; text: string };

export const PASTE_START = "\x1b[200~";
export const PASTE_END = "\x1b[201~";
/** No key or answer that we ask for comes near this; a longer unfinished one is dropped. */
const MAX_SEQUENCE = 4096;

/** A whole CSI, SS3 or string sequence. Strings start in ways that Alt and a typed key hardly can. */
const SEQUENCE =
  /\x1b(?:\[M[^]{3}|\[\[[A-E]|\[\d+\$|\[(?!M)[0-?]*[ -/]*[@-Z\\-~]|O\d*[@-~]|(?:\]\d|P[01>!][$+|]|_G)[^\x07\x1b]*(?:\x07|\x1b\\))/uy;
/** The start of one. */
const UNFINISHED =
  /\x1b(?:\[M[^]{0,2}|\[\[|\[[0-?]*[ -/]*|O\d*|\]|P[01>!]?|_|(?:\]\d|P[01>!][$+|]|_G)[^\x07\x1b]*\x1b?)?$/uy;

function invert<K, V>(map: ReadonlyMap<K, V>): Map<V, K> {
  return new Map([...map].map(([key, value]) => [value, key]));
}

const BY_CONTROL = invert(CONTROL_KEYS);
const BY_LETTER = invert(LETTER_KEYS);
// deno-fmt-ignore
const BY_NUMBER = new Map([
  ...invert(NUMBER_KEYS), [1, "Home"], [7, "Home"], [4, "End"], [8, "End"],
  [11, "F1"], [12, "F2"], [KITTY_F3, "F3"], [14, "F4"],
]);
/** kitty's keypad keys, from this code up. */
const KITTY_KEYPAD = 57399;
// deno-fmt-ignore
const KEYPAD_NAMES = [
  ..."0123456789./*-+", "Enter", "=", ",", "Left", "Right", "Up", "Down", "PageUp", "PageDown",
  "Home", "End", "Insert", "Delete",
];

function characterKey(char: string): Key {
  const code = char.charCodeAt(0);
  const name = BY_CONTROL.get(code);
  if (name || code >= 0x20) return { name: name ?? char, mods: 0, raw: char, form: "legacy" };
  const letter = code === 0 ? " " : String.fromCharCode(code + 0x40).toLowerCase();
  return { name: letter, mods: CTRL, raw: char, form: "legacy" };
}

function nameOfCode(code: number): string {
  if (code >= 0xd800 && code < 0xf900) return KEYPAD_NAMES[code - KITTY_KEYPAD] ?? "";
  if (code === 8) return "Backspace";
  return BY_CONTROL.get(code) ??
    (code >= 0x20 && code < 0x110000 ? String.fromCodePoint(code) : "");
}

/** rxvt's modified keys and the Linux console's function keys, which no program in a pane expects. */
function foreignKey(raw: string): Key | undefined {
  const [, number, suffix] = /^.\[(\d+)([$^@])$/.exec(raw) ?? [];
  const name = BY_NUMBER.get(Number(number));
  if (name) return { name, mods: suffix === "$" ? SHIFT : suffix === "^" ? CTRL : SHIFT | CTRL };
  if (/^.[[O][a-d]$/.test(raw)) {
    return { name: BY_LETTER.get(raw[2].toUpperCase())!, mods: raw[1] === "O" ? CTRL : SHIFT };
  }
  return raw.startsWith("[[", 1) ? { name: `F${raw.charCodeAt(3) - 0x40}`, mods: 0 } : undefined;
}

function sequenceKey(raw: string): Key {
  const final = raw.at(-1)!;
  const [codes, modifiers = [], third = []] = raw.slice(2, -1).split(";")
    .map((field) => field.split(":").map(Number));
  // The bits above are Caps Lock and Num Lock.
  const mods = ((modifiers[0] || 1) - 1) & 63;
  const released = modifiers[1] === 3;
  if (final === "u" && raw[1] === "[") {
    const key = mods & SHIFT && codes[1]
      ? shiftedKey(nameOfCode(codes[1]), mods)
      : { name: nameOfCode(codes[0]), mods };
    const base = codes[2] ? { base: nameOfCode(codes[2]) } : {};
    return { ...key, ...base, released, raw, form: "kitty" };
  }
  if (final === "~" && codes[0] === 27) return shiftedKey(nameOfCode(third[0]), mods);
  const isKitty = modifiers.length > 1 || modifiers[0] > 64 || codes[0] === KITTY_F3;
  const form = isKitty ? "kitty" : "legacy";
  if (final === "Z") return { name: "Tab", mods: SHIFT, raw, form };
  const name = final === "~" ? BY_NUMBER.get(codes[0]) : BY_LETTER.get(final);
  return { name: name ?? "", mods, released, raw, form };
}

function mouseEvent(code: number, x: number, y: number, released: boolean): InputEvent {
  const action = released ? "release" : code & MOVED ? "move" : "press";
  const button = code & ~(MOUSE_MODS | MOVED);
  return { kind: "mouse", mouse: { action, button, mods: code & MOUSE_MODS, x: x - 1, y: y - 1 } };
}

function decodeSequence(raw: string): InputEvent {
  const text = raw.slice(1);
  const mouse = /^\[<(\d+);(\d+);(\d+)([mM])$/.exec(text);
  if (mouse) return mouseEvent(+mouse[1], +mouse[2], +mouse[3], mouse[4] === "m");
  if (text.startsWith("[M")) {
    const [code, x, y] = [2, 3, 4].map((at) => text.charCodeAt(at) - 32);
    return mouseEvent(code, x, y, (code & 0x63) === 3);
  }
  if (text === "[I" || text === "[O") return { kind: "focus", focused: text === "[I" };
  if (/^[\]P_]|^\[[?>=<]|^\[\d.*[tny]$|^\[201~/.test(text)) return { kind: "answer", text };
  return { kind: "key", key: foreignKey(raw) ?? sequenceKey(raw) };
}

/** Why the parser holds bytes back. */
export type Held =
  | "nothing"
  /** A whole key, such as Escape, that may also be the start of a sequence. */
  | "key"
  | "sequence"
  | "paste";

/** Turns text from the terminal, split anywhere, into events. */
export class InputParser {
  #rest = "";
  #pasting = false;

  constructor(readonly emit: (event: InputEvent) => void) {}

  get held(): Held {
    if (this.#pasting) return "paste";
    return this.#rest === ""
      ? "nothing"
      : /^\x1b{1,2}.?$|^\x1bP.$/.test(this.#rest)
      ? "key"
      : "sequence";
  }

  push(text: string): void {
    this.#parse(this.#rest + text, false);
    if (this.#rest.length > MAX_SEQUENCE) this.#rest = "";
  }

  /** Nothing more came: takes what is held for what it is. */
  expire(): void {
    const held = this.held, rest = this.#rest;
    this.#rest = "";
    this.#pasting = false;
    if (held === "paste") this.emit({ kind: "paste", text: rest, first: false, last: true });
    else if (held === "key") this.#parse(rest, true);
  }

  #parse(text: string, final: boolean): void {
    let at = 0;
    for (let next = 0; at < text.length; at = next) {
      if (this.#pasting) next = this.#paste(text, at);
      else if (text[at] === "\x1b") next = this.#escape(text, at, final);
      else next = this.#character(text, at, false);
      if (next === at) break;
    }
    this.#rest = text.slice(at);
  }

  #character(text: string, at: number, withAlt: boolean): number {
    const char = String.fromCodePoint(text.codePointAt(at)!);
    this.#key(characterKey(char), withAlt);
    return at + char.length;
  }

  #key(key: Key, withAlt: boolean): void {
    if (withAlt) key = { ...key, mods: key.mods | ALT, raw: `\x1b${key.raw}` };
    this.emit({ kind: "key", key });
  }

  #escape(text: string, at: number, final: boolean): number {
    SEQUENCE.lastIndex = UNFINISHED.lastIndex = at;
    const raw = SEQUENCE.exec(text)?.[0];
    if (raw === PASTE_START) {
      this.#pasting = true;
      this.emit({ kind: "paste", text: "", first: true, last: false });
    } else if (raw) this.emit(decodeSequence(raw));
    if (raw) return at + raw.length;
    if (!final && UNFINISHED.test(text)) return at;
    // Escape and then a sequence is two events; the program reads the same bytes either way.
    const alone = at + 1 === text.length || text[at + 1] === "\x1b" || text[at + 1] === "\x1c";
    return alone ? this.#character(text, at, false) : this.#character(text, at + 1, true);
  }

  #paste(text: string, at: number): number {
    let end = text.indexOf(PASTE_END, at);
    const last = end >= 0;
    if (!last) {
      const escape = text.lastIndexOf("\x1b");
      end = escape >= at && PASTE_END.startsWith(text.slice(escape)) ? escape : text.length;
    }
    this.#pasting = !last;
    if (end > at || last) {
      this.emit({ kind: "paste", text: text.slice(at, end), first: false, last });
    }
    return last ? end + PASTE_END.length : end;
  }
}
