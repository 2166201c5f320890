/** Time and timers. Code that waits takes a {@link Clock}, so that a test can run it at once. */

import { reactor } from "./reactor.ts";

export interface Clock {
  /** Milliseconds since some fixed moment. */
  now(): number;
  /** Calls `action` in `ms`, unless the function that is returned is called first. */
  after(ms: number, action: () => void): () => void;
}

export const realClock: Clock = {
  now: () => performance.now(),
  after: (ms, action) => reactor.after(ms, action),
};

/** One action that can be scheduled, put off and called off. */
export class Timer {
  #cancel: (() => void) | undefined;

  constructor(readonly action: () => void, readonly clock: Clock = realClock) {}

  get isSet(): boolean {
    return this.#cancel !== undefined;
  }

  /** Schedules it, in place of any earlier time. */
  set(ms: number): void {
    this.#cancel?.();
    this.#cancel = this.clock.after(ms, () => {
      this.#cancel = undefined;
      this.action();
    });
  }

  /** Schedules it, unless it is scheduled already. */
  ensure(ms: number): void {
    if (!this.#cancel) this.set(ms);
  }

  clear(): void {
    this.#cancel?.();
    this.#cancel = undefined;
  }
}

/** Resolves after `ms`, or as soon as `signal` aborts. */
export function delay(ms: number, signal?: AbortSignal, clock: Clock = realClock): Promise<void> {
  return new Promise((resolve) => {
    const finish = (): void => {
      cancel();
      signal?.removeEventListener("abort", finish);
      resolve();
    };
    const cancel = clock.after(signal?.aborted ? 0 : ms, finish);
    signal?.addEventListener("abort", finish);
  });
}

/** `work`'s outcome, or the error from `late` if that takes over `ms`. */
export async function within<T>(
  ms: number,
  work: Promise<T>,
  late: () => Error,
  clock: Clock = realClock,
): Promise<T> {
  const expiry = Promise.withResolvers<never>();
  const cancel = clock.after(ms, () => expiry.reject(late()));
  try {
    return await Promise.race([work, expiry.promise]);
  } finally {
    cancel();
  }
}

/** Resolves when `work` is over, whatever its outcome, or after `ms` if that is sooner. */
export async function waitAtMost(
  ms: number,
  work: Promise<unknown>,
  clock: Clock = realClock,
): Promise<void> {
  await within(ms, work, () => new Error("late"), clock).catch(() => {});
}
