/** The keys that every popup shares: editing one line as shells do, and moving in a list. */

import { formatKey, type Key, textOf } from "../../term/input/keys.ts";

/** Longer than any host, search or passphrase. */
export const MAX_LINE_LENGTH = 1000;

/** `line` with pasted `text` added, less its control characters. */
export function pasteInto(line: string, text: string): string {
  return (line + text.replace(/\p{Cc}/gu, "")).slice(0, MAX_LINE_LENGTH);
}

/** `line` after `key`. */
export function editLine(line: string, key: Key): string {
  switch (formatKey(key)) {
    case "Backspace":
    case "C-h":
      return [...line].slice(0, -1).join("");
    case "C-u":
      return "";
    case "C-w":
      return line.replace(/\S*\s*$/, "");
    default:
      return pasteInto(line, textOf(key));
  }
}

/** Whether `key` backs out of a prompt. */
export function cancels(key: Key): boolean {
  return ["Escape", "C-c", "C-g"].includes(formatKey(key));
}

const PAGE = 10;
const STEPS: Record<string, number | undefined> = {
  "Up": -1,
  "C-p": -1,
  "S-Tab": -1,
  "Down": 1,
  "C-n": 1,
  "Tab": 1,
  "PageUp": -PAGE,
  "PageDown": PAGE,
  "Home": -Infinity,
  "End": Infinity,
};
const LETTER_STEPS: Record<string, number | undefined> = { k: -1, j: 1, g: -Infinity, G: Infinity };

/** How many rows the key `name` moves by in a list, if it does. Letters do unless they are being typed. */
export function stepOf(name: string, isTyping = false): number | undefined {
  return STEPS[name] ?? (isTyping ? undefined : LETTER_STEPS[name]);
}
