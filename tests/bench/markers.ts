/**
 * A marker is one character that has not been on the screen before. No renderer can cut it in two
 * or leave it out as unchanged, and no repaint can be mistaken for it.
 */

import { toBytes } from "../../term/bytes.ts";

/** Canadian syllabics: a long run of letters that are one cell wide everywhere. */
const FIRST = 0x1401, LAST = 0x166c;

/** The shell's prompt. */
export const PROMPT: string = String.fromCodePoint(FIRST);

export class Markers {
  #last = FIRST;

  next(): string {
    if (this.#last === LAST) throw new Error("out of markers");
    return String.fromCodePoint(++this.#last);
  }
}

/** A shell command that prints `marker` without containing it. */
export function printing(marker: string): string {
  return `printf '${[...toBytes(marker)].map((byte) => `\\${byte.toString(8)}`).join("")}\\n'`;
}
