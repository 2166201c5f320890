/** Schemas of the numbers that messages and files hold. */

import * as v from "valibot";

export function between(min: number, max: number): v.GenericSchema<number> {
  return v.pipe(v.number(), v.integer(), v.minValue(min), v.maxValue(max));
}

export const Integer: v.GenericSchema<number> = v.pipe(v.number(), v.safeInteger());
export const Count: v.GenericSchema<number> = between(0, Number.MAX_SAFE_INTEGER);
