/**
 * Watches every pty, socket and terminal of a process with one `poll`, so that none costs a thread.
 *
 * At rest it waits on a pool thread. While someone types or a program floods, it waits on the main
 * thread instead, which spares each keystroke two thread switches. On Linux such a wait ends as soon as
 * the runtime has work of its own. The next wait is then on the pool thread, because Deno looks
 * for finished I/O in only one of about twenty turns of its event loop, unless it is left idle.
 *
 * It keeps the timers too: it has to know them to wait, and the runtime's take 8 ms to load.
 */

import { Alarms } from "./alarms.ts";
import { fcntl, libc, makePrivate, systemError } from "./libc.ts";
import { C } from "./platform.ts";

/** How long a flood is read before it is settled. Keys are served meanwhile. */
const SLICE_MS = 3;
/** A read this large means that more is on its way. */
export const BUSY_BYTES = 1024;
/** The longest wait on the main thread, and so the most that one of the runtime's timers can be late. */
const LONGEST_WAIT_MS = 8;
/** The wait for an echo, or for more of a flood. */
const MOMENT_MS = 1;
/** After a key, another is expected for this long. */
const TYPING_MS = 1000;

/**
 * The runtime ends a pool thread that has been idle for 10 s, and the whole process if it then
 * cannot start another, as at the user's limit of processes. So one is kept in work.
 */
const SLICES_PER_POOL_TURN = 500;
const ONE_BYTE = new Uint8Array(1);

/** The table's first entries: the pipe that interrupts a wait, and the runtime's queue of events. */
const RUNTIME = 1, OWN_ENTRIES = 2;

/** The epoll of Deno's event loop, readable while that has work. It is the first that a process opens. */
function findRuntimeQueue(): number {
  if (Deno.build.os !== "linux") return -1;
  try {
    const open = [...Deno.readDirSync("/proc/self/fd")].map(({ name }) => Number(name));
    return open.sort((a, b) => a - b).find((fd) =>
      fcntl(fd, C.F_GETFD) >= 0 && Deno.readLinkSync(`/proc/self/fd/${fd}`).endsWith("[eventpoll]")
    ) ?? -1;
  } catch {
    return -1;
  }
}

/** Something that the reactor serves. */
export interface Watched {
  readonly fd: number;
  /** The `poll` events wanted; call {@link Reactor.refresh} when they change. */
  readonly interest: number;
  /** Does one round of reading and writing. Returns the bytes read, if it can take more now. */
  serve(): number;
  /** Passes on what has been read: at once if that was little, or else when the slice is over. */
  settle?(): void;
}

/** It runs for as long as it has something to watch or a timer. What one of those throws goes to no other. */
class Reactor {
  /** The longest that anything has kept the main thread from its descriptors. */
  longestStepMs = 0;

  /** How many in a row. */
  #floodedSlices = 0;
  readonly #all = new Set<Watched>();
  readonly #alarms = new Alarms();
  /** When the wait on the pool thread ends by itself; 0 if there is no such wait. */
  #waitsUntil = 0;
  #polled: Watched[] = [];
  /** Two words for each `pollfd`. */
  #table = new Int32Array(0);
  #stale = true;
  #running = false;
  readonly #wake = new Int32Array(2);
  #next = 0;
  #typingUntil = 0;
  #echoDue = false;
  /** Looked for at the first wait on the main thread. Without it, typing keeps to the pool thread. */
  #runtimeQueue: number | undefined;

  constructor() {
    if (libc.pipe(this.#wake) < 0) throw systemError("cannot make a pipe");
    this.#wake.forEach(makePrivate);
  }

  add(watched: Watched): void {
    this.#all.add(watched);
    this.refresh();
    if (!this.#running) this.#run();
  }

  remove(watched: Watched): void {
    this.#all.delete(watched);
    this.refresh();
  }

  /** Takes a changed interest or descriptor into account. */
  refresh(): void {
    if (!this.#stale) libc.write(this.#wake[1], ONE_BYTE);
    this.#stale = true;
  }

  /** Calls `action` in `ms`, unless the function that is returned is called first. */
  after(ms: number, action: () => void): () => void {
    const due = performance.now() + ms, cancel = this.#alarms.add(due, action);
    if (due < this.#waitsUntil) this.refresh();
    if (!this.#running) this.#run();
    return () => {
      cancel();
      if (this.#all.size === 0) this.refresh();
    };
  }

  /** A key has been passed on, and its echo will come through here. */
  typed(): void {
    this.#typingUntil = performance.now() + TYPING_MS;
    this.#echoDue = true;
  }

  async #run(): Promise<void> {
    this.#running = true;
    // Nothing is served before the caller has finished setting it up.
    await undefined;
    for (
      let isFlooded = false, runtimeHasWork = false, wokeAt = Infinity;
      this.#all.size > 0 || this.#alarms.soonest < Infinity;
    ) {
      if (this.#stale) this.#rebuild();
      const table = this.#table, isEcho = this.#echoDue;
      const isOnMainThread: boolean = !runtimeHasWork && this.#wantsMainThread(isFlooded);
      this.#echoDue = false;
      table[2 * RUNTIME] = isOnMainThread ? this.#runtimeQueue ?? -1 : -1;
      const { soonest } = this.#alarms, now = performance.now();
      const left = Math.max(0, Math.ceil(soonest - now));
      this.longestStepMs = Math.max(this.longestStepMs, now - wokeAt);

      this.#waitsUntil = isOnMainThread ? 0 : soonest;
      const ready: number = isOnMainThread
        ? libc.poll(
          table,
          table.length / 2,
          Math.min(left, isEcho || isFlooded ? MOMENT_MS : LONGEST_WAIT_MS),
        )
        : await libc.pollOnThread(table, table.length / 2, Math.min(left, 2 ** 31 - 1));
      wokeAt = performance.now();
      this.#waitsUntil = 0;
      runtimeHasWork = isOnMainThread && ready > 0 && table[2 * RUNTIME + 1] >> 16 !== 0;
      table[2 * RUNTIME] = -1;
      isFlooded = ready > 0 && !this.#stale && this.#slice();
      if (this.#alarms.soonest <= performance.now()) await this.#ring();
      // What the slice has queued comes first. The event loop's turn can wait for an echo, once.
      await undefined;
      const needsTurn = this.#echoDue ? isEcho : isOnMainThread;
      this.#floodedSlices = isFlooded ? this.#floodedSlices + 1 : 0;
      if (needsTurn) await this.#giveTurn();
    }
    this.#running = false;
  }

  /**
   * Lets the runtime's event loop run. `setImmediate` loads 2 MB of Node's timers, so it is kept for a
   * flood, in which a pool thread answers before the loop has looked at its timers.
   */
  #giveTurn(): Promise<unknown> {
    return this.#floodedSlices % SLICES_PER_POOL_TURN > 1
      ? new Promise((resolve) => setImmediate(resolve))
      : libc.pollOnThread(null, 0, 0);
  }

  #wantsMainThread(isFlooded: boolean): boolean {
    if (!isFlooded && performance.now() >= this.#typingUntil) return false;
    return (this.#runtimeQueue ??= findRuntimeQueue()) >= 0 || isFlooded;
  }

  /** What each action has queued is done before the next. */
  async #ring(): Promise<void> {
    for (const action of this.#alarms.takeDue(performance.now())) {
      await Promise.try(() => void action()).catch(reportError);
    }
  }

  #rebuild(): void {
    libc.read(this.#wake[0], new Uint8Array(64));
    this.#stale = false;
    this.#polled = [...this.#all].filter((watched) => watched.interest !== 0);
    const entries = this.#polled.flatMap((watched) => [watched.fd, watched.interest]);
    this.#table = new Int32Array([this.#wake[0], C.POLLIN, -1, C.POLLIN, ...entries]);
  }

  /** Serves what is ready, and goes on while it keeps coming. Returns whether there was a flood. */
  #slice(): boolean {
    const polled = this.#polled, table = this.#table, flooded: Watched[] = [];
    let deadline = 0;
    for (let isBusy = true; isBusy;) {
      isBusy = false;
      // Each round starts one further on, so that nothing is always last.
      for (let i = 0, first = this.#next++; i < polled.length && !this.#stale; i++) {
        const index = (first + i) % polled.length, watched = polled[index];
        if (table[2 * (index + OWN_ENTRIES) + 1] >> 16 === 0) continue;
        try {
          const isLarge = watched.serve() >= BUSY_BYTES;
          isBusy ||= isLarge;
          if (!watched.settle || flooded.includes(watched)) continue;
          // An echo does not wait for the end of another's flood.
          if (isLarge) flooded.push(watched);
          else watched.settle();
        } catch (error) {
          reportError(error);
        }
      }
      isBusy &&= performance.now() < (deadline ||= performance.now() + SLICE_MS) && !this.#stale &&
        !this.#echoDue && libc.poll(table, table.length / 2, MOMENT_MS) > 0;
    }
    this.#next %= polled.length || 1;
    for (let i = 0; i < flooded.length; i++) {
      try {
        flooded[i].settle!();
      } catch (error) {
        reportError(error);
      }
    }
    return deadline > 0;
  }
}

/** The process's one reactor. */
export const reactor: Reactor = new Reactor();
