/** Takes the marks of mux's own hooks out of raw output, so that scripts get only what programs print. */

import { Timer } from "../../system/clock.ts";
import { concatBytes, toBytes } from "../../term/bytes.ts";
import { MAX_TOLD_LENGTH, OWN_MARK } from "../../term/parsing/shell_marks.ts";

const ESC = 0x1b, BEL = 0x07;
/** Four bytes for each character of the longest line, or of a path. */
const MAX_MARK_BYTES = 4 * MAX_TOLD_LENGTH + 32;
/** The rest of a mark follows its start at once. */
const PATIENCE_MS = 50;
const STARTS = ["\x1b]133;", "\x1b]7;"].map(toBytes), END = toBytes(`${OWN_MARK}\x07`);
const NOTHING = new Uint8Array(0);

/** Where the sequence that goes on to `end` starts, if it may be a mark; or else -1. */
function startOfMark(bytes: Uint8Array, end: number): number {
  const from = Math.max(0, end - MAX_MARK_BYTES), at = bytes.subarray(from, end).lastIndexOf(ESC);
  const text = bytes.subarray(from + at, end);
  const fits = (start: Uint8Array): boolean => start.every((byte, i) => (text[i] ?? byte) === byte);
  return at >= 0 && STARTS.some(fits) && !text.includes(BEL) ? from + at : -1;
}

export class MarkFilter {
  #held: Uint8Array = NOTHING;
  readonly #timer = new Timer((): void =>
    this.isPaused() ? this.#timer.set(PATIENCE_MS) : this.flush()
  );

  /** What `pass` is given is valid only during the call. While `isPaused`, the rest cannot come. */
  constructor(
    readonly pass: (bytes: Uint8Array) => void,
    readonly isPaused: () => boolean = () => false,
  ) {}

  write(bytes: Uint8Array): void {
    if (this.#held.length > 0) bytes = concatBytes([this.#held, bytes]);
    let from = 0;
    for (let bell = -1; (bell = bytes.indexOf(BEL, bell + 1)) >= 0;) {
      const isOwn = END.every((byte, i) => bytes[bell + 1 - END.length + i] === byte);
      const start = isOwn ? startOfMark(bytes, bell) : -1;
      if (start > from) this.pass(bytes.subarray(from, start));
      if (start >= from) from = bell + 1;
    }
    const open = startOfMark(bytes, bytes.length), end = open < from ? bytes.length : open;
    if (end > from) this.pass(bytes.subarray(from, end));
    this.#held = bytes.slice(end);
    if (end < bytes.length) this.#timer.set(PATIENCE_MS);
  }

  /** Passes on what might have become a mark. */
  flush(): void {
    this.#timer.clear();
    if (this.#held.length > 0) this.pass(this.#held);
    this.#held = NOTHING;
  }
}
