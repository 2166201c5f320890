/** A connected socket by its descriptor. Deno's own sockets are slower, and cannot outlive an `exec`. */

import type { ByteStream, Consumer } from "./byte_stream.ts";
import { libc, wouldBlock } from "./libc.ts";
import { C } from "./platform.ts";
import { reactor, type Watched } from "./reactor.ts";

const NO_BYTES = new Uint8Array(0);

interface Reading {
  buffer: Uint8Array;
  consume: Consumer;
  outcome: PromiseWithResolvers<void>;
}

/** Takes one reader, and one write at a time. */
export class SocketStream implements ByteStream, Watched {
  interest = 0;
  /** The part of the current write that the other end has had no room for. */
  unsent: Uint8Array = NO_BYTES;
  #reading: Reading | undefined;
  #onWritten: (() => void) | undefined;
  #closed = false;

  constructor(readonly fd: number) {
    reactor.add(this);
  }

  pump(buffer: Uint8Array, consume: Consumer): Promise<void> {
    if (this.#closed) return Promise.resolve();
    this.#reading = { buffer, consume, outcome: Promise.withResolvers() };
    this.#want(C.POLLIN, true);
    return this.#reading.outcome.promise;
  }

  read(buffer: Uint8Array): Promise<number | null> {
    return new Promise((resolve) => {
      const once: Consumer = (count) => void (resolve(count), this.#stopReading());
      this.pump(buffer, once).then(() => resolve(null));
    });
  }

  /** If the other end has gone, the bytes count as written, and the reader finds out. */
  writeNow(bytes: Uint8Array, length: number): number {
    const count = this.#closed ? length : libc.write(this.fd, bytes, length);
    return count >= 0 ? count : wouldBlock() ? 0 : length;
  }

  /** Writes all of `bytes`. */
  write(bytes: Uint8Array): Promise<number> {
    return new Promise((resolve) => {
      this.unsent = bytes;
      this.#onWritten = () => resolve(bytes.length);
      this.#flush();
    });
  }

  typed(): void {
    reactor.typed();
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    reactor.remove(this);
    libc.close(this.fd);
    this.#stopReading();
    this.#flush();
  }

  serve(): number {
    if (this.interest & C.POLLOUT) this.#flush();
    if (!(this.interest & C.POLLIN)) return 0;
    const reading = this.#reading!, count = libc.read(this.fd, reading.buffer);
    if (count > 0) this.#deliver(reading, count);
    else if (count === 0 || !wouldBlock()) this.#stopReading();
    return 0;
  }

  #deliver(reading: Reading, count: number): void {
    try {
      const pause = reading.consume(count);
      if (!pause) return;
      this.#want(C.POLLIN, false);
      pause.then(() => this.#want(C.POLLIN, this.#reading !== undefined));
    } catch (error) {
      reading.outcome.reject(error);
      this.#stopReading();
    }
  }

  #stopReading(): void {
    this.#reading?.outcome.resolve();
    this.#reading = undefined;
    this.#want(C.POLLIN, false);
  }

  #flush(): void {
    this.unsent = this.unsent.subarray(this.writeNow(this.unsent, this.unsent.length));
    this.#want(C.POLLOUT, this.unsent.length > 0);
    if (this.unsent.length > 0) return;
    this.unsent = NO_BYTES;
    this.#onWritten?.();
  }

  #want(event: number, isWanted: boolean): void {
    const interest = isWanted ? this.interest | event : this.interest & ~event;
    if (interest === this.interest) return;
    this.interest = interest;
    reactor.refresh();
  }
}
