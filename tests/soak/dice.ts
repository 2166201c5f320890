/** Seeded choices. */

export class Dice {
  #state: number;

  constructor(seed: number) {
    this.#state = seed % 0x7ffffffe + 1;
    // The first number from a small seed is small too.
    this.below(1);
  }

  /** A whole number from 0 to `limit - 1`. */
  below(limit: number): number {
    this.#state = this.#state * 48271 % 0x7fffffff;
    return Math.floor(this.#state / 0x7fffffff * limit);
  }

  between(min: number, max: number): number {
    return min + this.below(max - min + 1);
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)];
  }
}
