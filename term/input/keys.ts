/** Keys: their names, and their encodings for whichever protocol a program has asked for. */

import { CURSOR_KEYS, type InputModes, NEWLINE } from "../screen/modes.ts";
import { placeOfLetter } from "./layouts.ts";

export const SHIFT = 1;
export const ALT = 2;
export const CTRL = 4;

/** One key event. */
export interface Key {
  /** A single character, or a name such as `Enter` or `F5`; empty for a key we have no name for. */
  name: string;
  mods: number;
  /** What the key's place has on a US keyboard, where that is known and `name` is not Latin. */
  base?: string;
  released?: boolean;
  /** The bytes that the terminal sent, and whether they are in the kitty protocol or the oldest one. */
  raw?: string;
  form?: "legacy" | "kitty";
}

/** Keys that are a control character. */
export const CONTROL_KEYS: ReadonlyMap<string, number> = new Map([
  ["Tab", 9],
  ["Enter", 13],
  ["Escape", 27],
  ["Backspace", 127],
]);

/** Keys that are `CSI letter`. */
// deno-fmt-ignore
export const LETTER_KEYS: ReadonlyMap<string, string> = new Map([
  ["Up", "A"], ["Down", "B"], ["Right", "C"], ["Left", "D"], ["End", "F"], ["Home", "H"],
  ["F1", "P"], ["F2", "Q"], ["F3", "R"], ["F4", "S"],
]);

/** Keys that are `CSI number ~`. */
// deno-fmt-ignore
export const NUMBER_KEYS: ReadonlyMap<string, number> = new Map([
  ["Insert", 2], ["Delete", 3], ["PageUp", 5], ["PageDown", 6], ["F5", 15], ["F6", 17], ["F7", 18],
  ["F8", 19], ["F9", 20], ["F10", 21], ["F11", 23], ["F12", 24],
]);

/** The kitty protocol's F3 is `CSI 13 ~`, because `CSI R` is also a cursor report. */
export const KITTY_F3 = 13;

/** Other spellings, tmux's among them, in lower case. */
// deno-fmt-ignore
const ALIASES = new Map([
  ["space", " "], ["esc", "Escape"], ["return", "Enter"], ["bspace", "Backspace"], ["del", "Delete"],
  ["dc", "Delete"], ["ic", "Insert"], ["pgup", "PageUp"], ["ppage", "PageUp"], ["pgdn", "PageDown"],
  ["npage", "PageDown"],
]);

/** The US layout, for terminals that report Shift and the unshifted key only. */
const UNSHIFTED = "`1234567890-=[]\\;',./";
const SHIFTED = '~!@#$%^&*()_+{}|:"<>?';

function isCharacter(name: string): boolean {
  return name.length === 1 || (name.length === 2 && name.codePointAt(0)! > 0xffff);
}

function shifted(char: string): string {
  return SHIFTED[UNSHIFTED.indexOf(char)] ?? char.toUpperCase();
}

/** The key whose `name` already shows Shift's effect, such as the `/` above a German `7`. */
export function shiftedKey(name: string, mods: number): Key {
  return { name, mods: isCharacter(name) && UNSHIFTED.includes(name) ? mods & ~SHIFT : mods };
}

/** The key's name with its modifiers, as in `C-\`, `M-x`, `S-Up` or `L`. */
export function formatKey({ name, mods }: Key): string {
  if (mods === 0) return name === " " ? "Space" : name;
  const folds = mods & SHIFT && isCharacter(name) && shifted(name) !== name;
  const isShifted = isCharacter(name) && (SHIFTED.includes(name) || name !== name.toLowerCase());
  const prefix = (mods & ~7 ? "Super-" : "") + (mods & CTRL ? "C-" : "") +
    (mods & ALT ? "M-" : "") +
    (mods & SHIFT && !folds && !isShifted ? "S-" : "");
  return prefix + (name === " " ? "Space" : folds ? shifted(name) : name);
}

/** `key` as a US keyboard has it, if it types a letter of another script. */
export function byPlace(key: Key): Key {
  if (key.name < "\x80" || !isCharacter(key.name)) return key;
  const lower = key.name.toLowerCase(), name = key.base ?? placeOfLetter(lower);
  return name === undefined
    ? key
    : { name: lower === key.name ? name : shifted(name), mods: key.mods };
}

/** The text that a key types, if any. */
export function textOf(key: Key): string {
  if (!isCharacter(key.name) || key.mods & ~SHIFT || key.released) return "";
  return key.mods ? shifted(key.name) : key.name;
}

/** The key that `text` names, such as `Enter`, `C-c` or `Ctrl-Up`. */
export function parseKey(text: string): Key | undefined {
  let mods = 0, rest = text.toLowerCase() === "btab" ? "S-Tab" : text;
  for (let match; (match = /^(c|ctrl|m|a|alt|s|shift)[-+](.+)$/i.exec(rest)); rest = match[2]) {
    mods |= /^c/i.test(match[1]) ? CTRL : /^s/i.test(match[1]) ? SHIFT : ALT;
  }
  if (isCharacter(rest)) return { name: mods & CTRL ? rest.toLowerCase() : rest, mods };
  const names = [...CONTROL_KEYS.keys(), ...LETTER_KEYS.keys(), ...NUMBER_KEYS.keys()];
  const name = ALIASES.get(rest.toLowerCase()) ??
    names.find((known) => known.toLowerCase() === rest.toLowerCase());
  return name === undefined ? undefined : { name, mods };
}

function encodeFunctionKey({ name, mods }: Key, target: InputModes): string | undefined {
  const number = name === "F3" && target.kittyFlags ? KITTY_F3 : NUMBER_KEYS.get(name);
  if (number) return `\x1b[${number}${mods ? `;${mods + 1}` : ""}~`;
  const letter = LETTER_KEYS.get(name);
  if (!letter) return undefined;
  if (mods) return `\x1b[1;${mods + 1}${letter}`;
  const isShifted = !target.kittyFlags && (letter >= "P" || target.modes & CURSOR_KEYS);
  return (isShifted ? "\x1bO" : "\x1b[") + letter;
}

/** The control character that Ctrl makes of `char`, as xterm has it. */
function controlCode(char: string): number | undefined {
  const code = char.charCodeAt(0);
  if (code >= 0x40 && code < 0x7f) return code & 0x1f;
  return {
    " ": 0,
    "2": 0,
    "3": 27,
    "4": 28,
    "5": 29,
    "6": 30,
    "7": 31,
    "/": 31,
    "-": 31,
    "8": 127,
    "?": 127,
  }[char];
}

function encodeLegacy(key: Key, target: InputModes): string {
  const { name, mods } = key;
  const meta = mods & ALT ? "\x1b" : "";
  if (name === "Tab" && mods & SHIFT) return `${meta}\x1b[Z`;
  if (name === "Backspace" && mods & CTRL) return `${meta}\b`;
  if (name === "Enter" && target.modes & NEWLINE) return `${meta}\r\n`;
  const char = mods & SHIFT ? shifted(name) : name;
  const code = CONTROL_KEYS.get(name) ??
    (mods & CTRL ? controlCode(char) ?? controlCode(byPlace(key).name) : undefined);
  return meta + (code === undefined ? char : String.fromCharCode(code));
}

/** Whether a program with modifyOtherKeys at `level` expects the long form of this key. */
function needsOtherKeysForm({ name, mods }: Key, level: number): boolean {
  if (level === 0 || mods === 0 || (name === "Tab" && mods === SHIFT)) return false;
  if (!isCharacter(name)) return level === 2 || (name !== "Backspace" && mods !== ALT);
  if (level === 2) return mods !== SHIFT || name === " ";
  return (mods & CTRL) !== 0 && controlCode(name) === undefined;
}

const KITTY_RELEASES = 2;
const KITTY_ALL_KEYS = 8;

/** What to send a program for `key`. */
export function encodeKey(key: Key, target: InputModes): string {
  const { name, mods, raw, form } = key;
  const { kittyFlags, otherKeys } = target;
  if (key.released && !(kittyFlags & KITTY_RELEASES)) return "";
  if (form === "kitty" && kittyFlags) return raw!;
  if (name === "") return form === "legacy" ? raw! : "";
  // What a plain terminal sent is what the program would have got without us.
  const asSent = form === "legacy" && !kittyFlags &&
    !(mods === CTRL && /^[a-z\\]$/.test(name) && otherKeys === 2) &&
    !(name === "Enter" && target.modes & NEWLINE);
  if (asSent && (mods !== 0 || !LETTER_KEYS.has(name))) return raw!;
  const functionKey = encodeFunctionKey(key, target);
  if (functionKey) return functionKey;
  const control = CONTROL_KEYS.get(name);
  const plain = control ? mods === 0 && name !== "Escape" : (mods & ~SHIFT) === 0;
  if (kittyFlags && (!plain || (kittyFlags & KITTY_ALL_KEYS && control))) {
    const lower = control ? name : name.toLowerCase();
    const all = lower === name ? mods : mods | SHIFT;
    return `\x1b[${control ?? lower.codePointAt(0)}${all ? `;${all + 1}` : ""}u`;
  }
  if (!needsOtherKeysForm(key, otherKeys)) return encodeLegacy(key, target);
  return `\x1b[27;${mods + 1};${control ?? (mods & SHIFT ? shifted(name) : name).codePointAt(0)}~`;
}
