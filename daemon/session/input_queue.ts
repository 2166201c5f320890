/** Input that a program has not read yet. */

import { concatBytes } from "../../term/bytes.ts";
import type { Pty } from "../os/pty.ts";

/** Far above any real paste; it bounds what a program that never reads can cost. */
export const MAX_QUEUED_INPUT = 16 * 1024 * 1024;

/** Writes to a pty in order, holding what does not fit. */
export class InputQueue {
  #chunks: Uint8Array[] = [];
  #room: PromiseWithResolvers<void> | undefined;
  size = 0;

  constructor(readonly pty: Pty) {}

  /** Writes or queues `bytes`; false, with nothing taken, if the queue would pass `limit`. */
  push(bytes: Uint8Array, limit: number = MAX_QUEUED_INPUT): boolean {
    if (this.size + bytes.length > limit) return false;
    const written = this.size === 0 ? this.pty.write(bytes) : 0;
    if (written < 0 || written === bytes.length) return true;
    this.size += bytes.length - written;
    const last = this.#chunks.at(-1);
    // Joining small pieces keeps a queue of single keys from costing an object each.
    if (last && last.length < 1024) this.#chunks.splice(-1, 1, concatBytes([last, bytes]));
    else this.#chunks.push(bytes.slice(written));
    return true;
  }

  /** Writes as much as the program will take. */
  flush(): void {
    while (this.size > 0) {
      const chunk = this.#chunks[0];
      const written = this.pty.write(chunk);
      const taken = written < 0 ? chunk.length : written;
      this.size -= taken;
      if (taken === chunk.length) this.#chunks.shift();
      else {
        this.#chunks[0] = chunk.subarray(taken);
        break;
      }
    }
    if (this.size > MAX_QUEUED_INPUT / 2) return;
    this.#room?.resolve();
    this.#room = undefined;
  }

  /** Resolves when the queue is at most half full. */
  async room(): Promise<void> {
    if (this.size > MAX_QUEUED_INPUT / 2) await (this.#room ??= Promise.withResolvers()).promise;
  }

  /** Drops what the program will now never read. */
  discard(): void {
    this.#chunks = [];
    this.size = 0;
    this.flush();
  }

  /** All that is queued. */
  contents(): Uint8Array {
    return concatBytes(this.#chunks);
  }
}
