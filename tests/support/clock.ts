/** A clock that moves only when a test moves it. */

import type { Clock } from "../../system/clock.ts";

/** Lets all that is ready to run, run. */
export function settle(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
}

export class FakeClock implements Clock {
  #now = 0;
  readonly #timers = new Set<{ due: number; action: () => void }>();

  now(): number {
    return this.#now;
  }

  after(ms: number, action: () => void): () => void {
    const timer = { due: this.#now + Math.ceil(ms), action };
    this.#timers.add(timer);
    return () => void this.#timers.delete(timer);
  }

  /** Moves on by `ms`. Each timer fires at its own time, and what it starts gets to finish. */
  async pass(ms: number): Promise<void> {
    for (const end = this.#now + ms;;) {
      await settle();
      const [next] = [...this.#timers].sort((a, b) => a.due - b.due);
      this.#now = Math.max(this.#now, Math.min(end, next?.due ?? end));
      if (!next || next.due > end) return;
      this.#timers.delete(next);
      next.action();
    }
  }
}
