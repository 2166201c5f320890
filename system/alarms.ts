/** The actions that are waiting for their times. */

interface Alarm {
  due: number;
  action: () => void;
}

export class Alarms {
  readonly #all = new Set<Alarm>();
  /** Undefined when it has to be found again. */
  #soonest: number | undefined = Infinity;

  /** When the next one is due; Infinity if there is none. */
  get soonest(): number {
    return this.#soonest ??= this.#all.values().reduce(
      (least, { due }) => Math.min(least, due),
      Infinity,
    );
  }

  /** Returns the function that calls it off. */
  add(due: number, action: () => void): () => void {
    const alarm = { due, action };
    this.#soonest = Math.min(this.soonest, due);
    this.#all.add(alarm);
    return () => {
      if (this.#all.delete(alarm) && due === this.#soonest) this.#soonest = undefined;
    };
  }

  /** Takes out each that is due by `now`, in order. Those added meanwhile wait for the next call. */
  *takeDue(now: number): Generator<() => void> {
    for (
      const alarm of [...this.#all].filter(({ due }) => due <= now).sort((a, b) => a.due - b.due)
    ) {
      this.#soonest = undefined;
      if (this.#all.delete(alarm)) yield alarm.action;
    }
  }
}
