/** A connected socket by its descriptor. Deno's own sockets cannot outlive an `exec`. */

import type { ByteStream, Peer } from "../wire/peer.ts";
import { libc, wouldBlock } from "./libc.ts";
import { C } from "./platform.ts";
import type { Reactor, Watched } from "./reactor.ts";

interface Transfer<T> {
  bytes: Uint8Array;
  resolve(result: T): void;
}

const NO_BYTES = new Uint8Array(0);

/** Takes one read and one write at a time. Each read waits its turn in the reactor. */
export class SocketStream implements ByteStream, Watched {
  interest: number = C.POLLIN;
  #reading: Transfer<number | null> | undefined;
  #writing: Transfer<void> | undefined;
  #closed = false;

  constructor(readonly fd: number, readonly reactor: Reactor) {
    reactor.add(this);
  }

  /** The part of the current write that the other end has had no room for. */
  get unsent(): Uint8Array {
    return this.#writing?.bytes ?? NO_BYTES;
  }

  read(bytes: Uint8Array): Promise<number | null> {
    if (this.#closed) return Promise.resolve(null);
    this.#want(this.interest | C.POLLIN);
    return new Promise((resolve) => this.#reading = { bytes, resolve });
  }

  /** Writes all of `bytes`. If the other end has gone they are dropped, and the reader finds out. */
  write(bytes: Uint8Array): Promise<number> {
    return new Promise((resolve) => {
      this.#writing = { bytes, resolve: () => resolve(bytes.length) };
      this.#flush();
    });
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.reactor.remove(this);
    libc.close(this.fd);
    this.#reading?.resolve(null);
    this.#writing?.resolve();
  }

  serve(): number {
    if (this.#writing) this.#flush();
    const reading = this.#reading;
    // A reader nearly always asks again at once, so the interest goes only when one has not.
    if (!reading) this.#want(this.interest & ~C.POLLIN);
    else {
      const count = libc.read(this.fd, reading.bytes as BufferSource, reading.bytes.length);
      if (count < 0 && wouldBlock()) return 0;
      this.#reading = undefined;
      reading.resolve(count > 0 ? count : null);
      this.reactor.interrupt();
    }
    return 0;
  }

  settle(): void {}

  #flush(): void {
    const { bytes, resolve } = this.#writing!;
    let count = this.#closed
      ? bytes.length
      : libc.write(this.fd, bytes as BufferSource, bytes.length);
    if (count < 0) count = wouldBlock() ? 0 : bytes.length;
    if (count < bytes.length) {
      this.#writing!.bytes = bytes.subarray(count);
      return this.#want(this.interest | C.POLLOUT);
    }
    this.#writing = undefined;
    this.#want(this.interest & ~C.POLLOUT);
    resolve();
  }

  #want(interest: number): void {
    if (interest === this.interest) return;
    this.interest = interest;
    this.reactor.refresh();
  }
}

/** The descriptor that carries `peer`, if it is open and on one. */
export function descriptorOf({ stream, closed }: Peer): number | undefined {
  return stream instanceof SocketStream && !closed ? stream.fd : undefined;
}
