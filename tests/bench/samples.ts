/** What a race measured, round by round. */

/** One number for each subject, by name. */
export type Figures = Readonly<Record<string, number>>;

/** A figure for each subject, which is the median of those of its `rounds`. */
export interface Outcome {
  figures: Figures;
  rounds: readonly Figures[];
}

/** The smallest of `values` that `percent` of them do not exceed. */
function percentileOf(values: readonly number[], percent: number): number {
  return values.toSorted((a, b) =>
    a - b
  )[Math.max(0, Math.ceil(values.length * percent / 100) - 1)];
}

export function valuesOf(rounds: readonly Figures[], subject: string): number[] {
  return rounds.flatMap((figures) => figures[subject] ?? []);
}

export class Samples {
  /** By measure, then round, then subject. */
  readonly #measures = new Map<string, Record<string, number[]>[]>();

  add(measure: string, subject: string, round: number, values: readonly number[]): void {
    const rounds = this.#measures.getOrInsert(measure, []);
    ((rounds[round] ??= {})[subject] ??= []).push(...values);
  }

  percentile(measure: string, percent: number): Outcome {
    const rounds = (this.#measures.get(measure) ?? []).flat().map((round) =>
      Object.fromEntries(
        Object.entries(round).map(([subject, values]) => [subject, percentileOf(values, percent)]),
      )
    );
    const subjects = new Set(rounds.flatMap(Object.keys));
    const figures = Object.fromEntries(
      subjects.values().map((name) => [name, percentileOf(valuesOf(rounds, name), 50)]),
    );
    return { figures, rounds };
  }

  median(measure: string): Outcome {
    return this.percentile(measure, 50);
  }
}

/** The milliseconds that `work` takes. */
export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}
