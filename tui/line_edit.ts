/** Editing one line of text, with the keys that shells use for it. */

import { formatKey, type Key, textOf } from "../term/input/keys.ts";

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
