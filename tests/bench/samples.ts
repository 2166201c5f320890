/** What a race measured. */

/** One number for each subject, by name. */
export type Figures = Readonly<Record<string, number>>;

export class Samples {
  readonly #measures = new Map<string, Record<string, number[]>>();

  add(measure: string, subject: string, values: readonly number[]): void {
    const bySubject = this.#measures.get(measure) ?? {};
    (bySubject[subject] ??= []).push(...values);
    this.#measures.set(measure, bySubject);
  }

  /** The smallest sample that `percent` of the samples do not exceed. */
  percentile(measure: string, percent: number): Figures {
    return Object.fromEntries(
      Object.entries(this.#measures.get(measure) ?? {}).map(([subject, values]) => [
        subject,
        values.toSorted((a, b) => a - b)[Math.ceil(values.length * percent / 100) - 1],
      ]),
    );
  }

  median(measure: string): Figures {
    return this.percentile(measure, 50);
  }
}
