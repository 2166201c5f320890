/** What has been typed at a session's prompt, as far as its keys tell. It is never stored. */

import { nameOf } from "../../system/paths.ts";
import { toText } from "../../term/bytes.ts";

/** A line that is longer than this is not given back. */
const MAX_LENGTH = 64 * 1024;
/** Enter and Ctrl-C, and Ctrl-D, also as the kitty protocol and xterm's other keys send them. */
const LINE_END = /[\r\n\x03]|\x1b\[(?:13u|99;5u|27;5;99~)/g;
const END_OF_FILE = /^(?:\x04|\x1b\[100;5u|\x1b\[27;5;100~)$/;
const PASTE = /\x1b\[200~.*?(?:\x1b\[201~|$)/gs;
/** Keys that only edit. Any other may run something when it is typed again, as bash's Ctrl-O does. */
const EDITS =
  /^(?:[^\0-\x1f]|[\x01\x02\x05\x06\x08\t\x0b\x15\x17]|\x1b[bfd\x7f]|\x1b[[O](?:1;\d)?[A-DFH]|\x1b\[[134]~)*$/;
const LEAVING = /(?:^|[\s;&|('"])(?:exit|logout|bye)(?:\s+\S+)?[\s;)'"]*$|(?:^|[;&|])\s*exec\s/;

function asksToLeave(line: string): boolean {
  return LEAVING.test(line.slice(-4096).replace(/'[^']*;[^']*'|"[^"]*;[^"]*"/g, "''").slice(-200));
}

/**
 * The best spelling of a running command. `told` is the shell's word, which bash gives only through
 * the screen; `keys` were entered at its prompt; `words` are those of the job in front. One with a
 * space in front is private.
 */
export function spellCommand(
  told: string | undefined,
  keys: string,
  words: string | undefined,
): string | undefined {
  const isPlain = /^[^\0-\x1f\x7f]+$/.test(keys),
    squeezed = (text: string): string => text.replaceAll(" ", "");
  const program = words && nameOf(words.split(" ")[0]);
  const isSame = told ? squeezed(told) === squeezed(keys) : !!program && keys.includes(program);
  const line = isPlain && isSame ? keys : told || (/^\s/.test(keys) ? undefined : words);
  return line && /^\S/.test(line) && !/^(exit|logout)\b/.test(line) ? line.trimEnd() : undefined;
}

export class TypedLine {
  /** The keys since the last Enter or Ctrl-C. */
  #keys = "";
  #entered = "";
  /** The job that was in front for them. */
  #reader = 0;

  note(bytes: Uint8Array, reader: number): void {
    if (reader !== this.#reader) this.#keys = "";
    this.#reader = reader;
    if (bytes.length === 1 && bytes[0] >= 0x20 && this.#keys.length <= MAX_LENGTH) {
      this.#keys += String.fromCharCode(bytes[0]);
      return;
    }
    const keys = this.#keys + toText(bytes.subarray(-MAX_LENGTH - 1));
    const ends = [...keys.replace(PASTE, (paste) => " ".repeat(paste.length)).matchAll(LINE_END)]
      .map((end) => ({ from: end.index, to: end.index + end[0].length }));
    const last = ends.at(-1);
    if (last) this.#entered = keys.slice(ends.at(-2)?.to ?? 0, last.from) || this.#entered;
    this.#keys = keys.slice(last?.to ?? 0).slice(-MAX_LENGTH - 1);
  }

  /** Takes away the half of a line that `reader` holds, as the keys that type it again. */
  take(reader: number): string {
    const keys = this.#keys;
    this.#keys = "";
    const isSafe = keys.length <= MAX_LENGTH && EDITS.test(keys.replace(PASTE, ""));
    return reader === this.#reader && isSafe ? keys : "";
  }

  /** Whether the cursor of `reader` may be anywhere but at the end of its line. */
  mayHaveMoved(reader: number): boolean {
    return reader === this.#reader &&
      /[\0-\x07\x0e-\x14\x18-\x1f]/.test(this.#keys.replace(PASTE, ""));
  }

  /** The keys of the last line. */
  get last(): string {
    return this.#entered.replace(/\x1b\[20[01]~/g, "");
  }

  /** A line has been entered by other means than keys. */
  entered(line: string): void {
    this.#entered = line;
  }

  /** Whether the last thing that was typed tells the shell `pid` to exit. `shown` is its last line. */
  dismisses(pid: number, shown: string): boolean {
    const lastKey = /(?:\x1b\[[\d;]*.|[^])$/.exec(this.#keys.slice(-16))?.[0];
    if (lastKey !== undefined && END_OF_FILE.test(lastKey)) return this.#reader === pid;
    // A line that was recalled or completed is known only from the screen.
    return asksToLeave(this.#entered) || (this.#keys === "" && asksToLeave(shown));
  }
}
