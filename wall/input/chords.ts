/** What a key means, given what came before it. */

import type { Descriptions, Invocation } from "../config/description.ts";
import type { Keymap } from "../config/keymap.ts";

/** How long a repeating key keeps working without the prefix. */
const REPEAT_MS = 700;

export type ChordMode =
  | { kind: "typing" }
  | { kind: "prefixed" }
  | { kind: "repeating"; group: string; until: number };

export type Meaning =
  | { kind: "type" }
  | { kind: "run"; invocation: Invocation }
  | { kind: "nothing" };

export const TYPING: ChordMode = { kind: "typing" };

/** The next mode and the meaning of `key`, pressed at time `now`. */
export function interpret(
  mode: ChordMode,
  key: string,
  now: number,
  { keymap, commands, passes }: { keymap: Keymap; commands: Descriptions; passes?: boolean },
): [ChordMode, Meaning] {
  const isPrefixed = mode.kind === "prefixed";
  if (key === keymap.prefix && !(isPrefixed && keymap.chords.has(key))) {
    return isPrefixed ? [TYPING, { kind: "type" }] : [{ kind: "prefixed" }, { kind: "nothing" }];
  }
  const chord = mode.kind === "typing" ? undefined : keymap.chords.get(key);
  const group = chord && (keymap.repeating.includes(key) ? "chosen" : commands[chord.name].repeats);
  const repeats = mode.kind === "repeating" && mode.group === group && now < mode.until;
  if (chord && (isPrefixed || repeats)) {
    const next: ChordMode = group ? { kind: "repeating", group, until: now + REPEAT_MS } : TYPING;
    return [next, { kind: "run", invocation: chord }];
  }
  const invocation = keymap.direct.get(key);
  // After the prefix, a key that needs none is the program's.
  if (isPrefixed) return [TYPING, { kind: invocation ? "type" : "nothing" }];
  return [TYPING, invocation && !passes ? { kind: "run", invocation } : { kind: "type" }];
}
