/**
 * Seeded properties. The suite gives each a few cases from a fixed seed; `deno task fuzz` runs the
 * same ones for longer. `MUX_FUZZ_SEED` sets the seed, `MUX_FUZZ_RUNS` the cases for each property,
 * and `MUX_FUZZ_SECONDS` the time after which a property stops early.
 */

import * as fc from "fast-check";

/** Ends the name of every property, so that a filter can pick them. */
export const PROPERTY_MARK = "(seeded)";
/** Cases drawn from one seed, so that the seed in a failure's report finds it again at once. */
const BATCH = 300;

function setting(name: string): number | undefined {
  const text = Deno.env.get(`MUX_FUZZ_${name}`);
  if (!text) return undefined;
  if (!/^-?\d+$/.test(text)) throw new Error(`MUX_FUZZ_${name} must be a whole number`);
  return Number(text);
}

/** A test that `check` throws for none of `inputs`. The suite tries `quickRuns` of them. */
export function property<T>(
  name: string,
  inputs: fc.Arbitrary<T>,
  check: (input: T) => void | Promise<void>,
  quickRuns = 300,
): void {
  Deno.test(`${name} ${PROPERTY_MARK}`, async () => {
    const runs = setting("RUNS") ?? quickRuns, seconds = setting("SECONDS") ?? Infinity;
    const deadline = performance.now() + seconds * 1000;
    let cases = 0;
    for (let seed = setting("SEED") ?? 1; cases < runs && performance.now() < deadline; seed++) {
      const numRuns = Math.min(BATCH, runs - cases);
      await fc.assert(fc.property(inputs, (input) => check(input)), {
        seed,
        numRuns,
      });
      cases += numRuns;
    }
    if (seconds < Infinity) console.log(`${cases} cases`);
  });
}

/** Whole numbers from `min` to `max`. */
export function between(min: number, max: number): fc.Arbitrary<number> {
  return fc.integer({ min, max });
}

/** Lists that use their whole range of lengths, which fast-check's do not by default. */
export function listOf<T>(item: fc.Arbitrary<T>, maxLength: number): fc.Arbitrary<T[]> {
  return fc.array(item, { maxLength, size: "max" });
}

/** Text made of a grammar's `words` in any order, with any character now and then. */
export function soupOf(words: readonly string[], maxWords = 30): fc.Arbitrary<string> {
  const word = fc.oneof(
    { weight: 15, arbitrary: fc.constantFrom(...words) },
    fc.string({ unit: "binary", maxLength: 2 }),
    fc.string({ unit: "binary-ascii", maxLength: 2 }),
  );
  return listOf(word, maxWords).map((parts) => parts.join(""));
}

/** Places to cut an input of any length; see {@link cutUp}. */
export const cuts: fc.Arbitrary<number[]> = listOf(fc.nat(), 12);

/** `whole` in pieces, cut at each of `places` modulo its length. */
export function cutUp<T extends { length: number; slice(from: number, to?: number): T }>(
  whole: T,
  places: readonly number[],
): T[] {
  const edges = [0, ...places.map((place) => place % (whole.length + 1)).sort((a, b) => a - b)];
  return edges.map((edge, i) => whole.slice(edge, edges[i + 1]));
}

/** Replaces `drop` bytes at `at`, modulo the length, by `put`. */
export interface Damage {
  at: number;
  drop: number;
  put: Uint8Array;
}

/** A few small injuries, which take a valid input further into a parser than noise does. */
export const damages: fc.Arbitrary<Damage[]> = listOf(
  fc.record({ at: fc.nat(), drop: fc.nat(2), put: fc.uint8Array({ maxLength: 2 }) }),
  3,
);

/** `bytes` after `injuries`. */
export function damaged(bytes: Uint8Array, injuries: readonly Damage[]): Uint8Array {
  const out = [...bytes];
  for (const { at, drop, put } of injuries) out.splice(at % (out.length + 1), drop, ...put);
  return Uint8Array.from(out);
}
