/** Raw output on its way to one script, which may be slow to read it, or suspended. */

import { Timer } from "../../system/clock.ts";
import { ByteWriter } from "../../term/bytes.ts";

/** Bytes in flight. */
const WINDOW = 1024 * 1024;
/** Bytes that wait in the daemon. */
export const MAX_UNREAD_OUTPUT = 16 * 1024 * 1024;
/** A reader that has taken nothing for this long has stopped, and is not just slow. */
const STALL_MS = 1000;

/** Small writes are gathered into pieces of this size, so that the queue stays short. */
const PIECE_BYTES = 64 * 1024;

/** What a feed needs from its attachment. */
export interface FeedOwner {
  /** It must have every byte, so that the program waits for it as for a pipe. */
  readonly isLossless: boolean;
  send(bytes: Uint8Array): void;
  missed(bytes: number): void;
  /** {@link RawFeed.holdsBack} may have changed. */
  changed(): void;
}

export class RawFeed {
  inFlight = 0;
  #queue: ByteWriter[] = [];
  #queued = 0;
  #missed = 0;
  #hasStalled = false;
  readonly #stall = new Timer(() => {
    this.#hasStalled = true;
    this.owner.changed();
  });

  constructor(readonly owner: FeedOwner) {}

  /** The program has to wait. For a reader that is only slow, that is as soon as its window is full. */
  get holdsBack(): boolean {
    if (!this.#hasStalled) return this.inFlight >= WINDOW;
    return this.owner.isLossless && this.#queued >= MAX_UNREAD_OUTPUT;
  }

  pass(bytes: Uint8Array): void {
    if (!this.#hasStalled && this.#queued === 0) this.#send(bytes);
    else {
      if ((this.#queue.at(-1)?.length ?? PIECE_BYTES) >= PIECE_BYTES) {
        this.#queue.push(new ByteWriter());
      }
      this.#queue.at(-1)!.raw(bytes);
      this.#queued += bytes.length;
      while (this.#queued > MAX_UNREAD_OUTPUT && !this.owner.isLossless) {
        this.#missed += this.#shift().length;
      }
    }
    this.#watch();
    if (this.holdsBack) this.owner.changed();
  }

  taken(bytes: number): void {
    this.inFlight = Math.max(0, this.inFlight - bytes);
    this.#hasStalled = false;
    this.#stall.clear();
    this.flush(WINDOW);
    this.owner.changed();
  }

  /** Sends what has waited, until `window` bytes are in flight. */
  flush(window = Infinity): void {
    if (this.#missed > 0) this.owner.missed(this.#missed);
    this.#missed = 0;
    while (this.#queued > 0 && this.inFlight < window) this.#send(this.#shift());
    this.#watch();
  }

  close(): void {
    this.#stall.clear();
  }

  #watch(): void {
    if (this.inFlight >= WINDOW && !this.#hasStalled) this.#stall.ensure(STALL_MS);
  }

  #shift(): Uint8Array {
    const bytes = this.#queue.shift()!.view();
    this.#queued -= bytes.length;
    return bytes;
  }

  #send(bytes: Uint8Array): void {
    this.inFlight += bytes.length;
    this.owner.send(bytes);
  }
}
