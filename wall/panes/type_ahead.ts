/** What is typed at a pane while it connects. */

import { concatBytes } from "../../term/bytes.ts";

/** Keys that arrive later than this would surprise. */
const TYPE_AHEAD_MS = 3000;
/** Room for any paste that is meant for a prompt. */
export const MAX_TYPE_AHEAD_BYTES = 1024 * 1024;

/** Held keys are sent whole or not at all: the tail of a command line could run as another command. */
export class TypeAhead {
  readonly #chunks: Uint8Array[] = [];
  #length = 0;
  #since = Infinity;

  add(bytes: Uint8Array, now: number): void {
    this.#since = Math.min(this.#since, now);
    if ((this.#length += bytes.length) <= MAX_TYPE_AHEAD_BYTES) this.#chunks.push(bytes);
  }

  get isEmpty(): boolean {
    return this.#length === 0;
  }

  /** All that was typed; undefined if it is too old or too long. */
  release(now: number): Uint8Array | undefined {
    const isWhole = now - this.#since < TYPE_AHEAD_MS && this.#length <= MAX_TYPE_AHEAD_BYTES;
    return isWhole ? concatBytes(this.#chunks) : undefined;
  }
}
