/**
 * Watches every pty and socket with one `poll`, so that a session costs no thread. It waits on a pool thread,
 * and serves on the main one in slices short enough that a keystroke never waits behind a flood.
 */

import { contain } from "../wire/log.ts";
import { libc, makePrivate, systemError } from "./libc.ts";
import { C } from "./platform.ts";

const SLICE_MS = 1;
/** A read this large means that more is on its way. */
const BUSY_BYTES = 1024;
const ONE_BYTE = new Uint8Array(1);

/** Something that the reactor serves. */
export interface Watched {
  readonly fd: number;
  /** The `poll` events wanted; call {@link Reactor.refresh} when they change. */
  readonly interest: number;
  /** Does one round of reading and writing, and returns the bytes read. */
  serve(): number;
  /** The slice is over: pass on what it brought. */
  settle(): void;
}

/** The daemon's one loop over its descriptors. */
export class Reactor {
  #all = new Set<Watched>();
  #polled: Watched[] = [];
  /** Two words for each `pollfd`; the first is the pipe that interrupts the wait. */
  #table = new Int32Array(0);
  #stale = true;
  #wake = new Int32Array(2);
  #single = new Int32Array(2);
  #next = 0;
  #interrupted = false;

  constructor() {
    if (libc.pipe(this.#wake) < 0) throw systemError("cannot make a pipe");
    this.#wake.forEach(makePrivate);
  }

  add(watched: Watched): void {
    this.#all.add(watched);
    this.refresh();
  }

  remove(watched: Watched): void {
    this.#all.delete(watched);
    this.refresh();
  }

  /** Takes a changed interest into account. */
  refresh(): void {
    if (!this.#stale) libc.write(this.#wake[1], ONE_BYTE, 1);
    this.#stale = true;
  }

  /** Ends the slice, because something that was read is waiting to be acted on. */
  interrupt(): void {
    this.#interrupted = true;
  }

  /** Waits a moment on this thread for the echo of a keystroke, which saves two thread switches. */
  awaitEcho(watched: Watched): void {
    if (!(watched.interest & C.POLLIN)) return;
    this.#single[0] = watched.fd;
    this.#single[1] = C.POLLIN;
    if (libc.poll(this.#single, 1, SLICE_MS) > 0 && watched.serve() > 0) watched.settle();
  }

  async run(): Promise<never> {
    for (;;) {
      if (this.#stale) this.#rebuild();
      await libc.pollOnThread(this.#table, this.#table.length / 2, -1);
      if (!this.#stale) contain("a session or a client failed", () => this.#slice());
    }
  }

  #rebuild(): void {
    libc.read(this.#wake[0], new Uint8Array(64), 64);
    this.#stale = false;
    this.#polled = [...this.#all].filter((watched) => watched.interest !== 0);
    const entries = this.#polled.flatMap((watched) => [watched.fd, watched.interest]);
    this.#table = new Int32Array([this.#wake[0], C.POLLIN, ...entries]);
  }

  #slice(): void {
    const polled = this.#polled, table = this.#table;
    const served = new Set<Watched>();
    const deadline = performance.now() + SLICE_MS;
    let busy = this.#interrupted = false;
    slice: do {
      // Carry on from where the last slice stopped, so that no session is always last.
      for (let left = polled.length; left > 0; left--) {
        const index = this.#next = (this.#next + 1) % polled.length;
        if (table[2 * index + 3] >> 16 === 0) continue;
        const watched = polled[index];
        served.add(watched);
        let count = watched.serve();
        // A lone flood needs no poll between its reads.
        while (count >= BUSY_BYTES && !this.#stale) {
          busy = true;
          if (performance.now() >= deadline) break slice;
          count = served.size === 1 ? watched.serve() : 0;
        }
        if (this.#stale || performance.now() >= deadline) break slice;
      }
    } while (busy && !this.#interrupted && libc.poll(table, table.length / 2, SLICE_MS) > 0);
    for (const watched of served) contain("a screen was not sent", () => watched.settle());
  }
}
