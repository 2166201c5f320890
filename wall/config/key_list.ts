/** The bindings in force, as a list for people. */

import { formatInvocation } from "./arguments.ts";
import type { Descriptions, Invocation } from "./description.ts";
import { describeKey, type Keymap } from "./keymap.ts";

/** `1` to `9`, or `M-1` to `M-9`, as one. */
function condense(keys: string[]): string {
  const isRun = keys.length > 3 && keys.every((key) => /\d$/.test(key));
  if (!isRun) return keys.map(describeKey).join(" ");
  const run = keys.toSorted();
  return `${describeKey(run[0])}-${run.at(-1)!.at(-1)}`;
}

/** The keys of `bindings`, with what each does, in the order of the table. */
export function listKeys(bindings: Keymap["chords"], commands: Descriptions): Hint[] {
  const says = (invocation: Invocation): string => {
    const { help } = commands[invocation.name], values = Object.values(invocation.args);
    return values.every((value) => typeof value === "number") ? help : formatInvocation(invocation);
  };
  const order = Object.keys(commands);
  const sorted = [...bindings].sort(([, a], [, b]) =>
    order.indexOf(a.name) - order.indexOf(b.name)
  );
  return [...Map.groupBy(sorted, ([, invocation]) => says(invocation))]
    .map(([does, entries]) => [condense(entries.map(([key]) => key)), does]);
}

/** A key, and what it does. Clicking it presses the key. */
export type Hint = readonly [key: string, does: string];
