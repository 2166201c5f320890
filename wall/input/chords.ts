/** What a key means, given what came before it. */

import { type Action, type Bindings, repeats } from "./bindings.ts";

/** How long a resize key keeps working without the prefix. */
const REPEAT_MS = 700;

export type ChordMode =
  | { kind: "typing" }
  | { kind: "prefixed" }
  | { kind: "repeating"; until: number };

export type Meaning =
  | { kind: "type" }
  | { kind: "act"; action: Action }
  | { kind: "pane"; index: number }
  | { kind: "nothing" };

export const TYPING: ChordMode = { kind: "typing" };

/** The next mode and the meaning of the key spelled `key`, pressed at time `now`. */
export function interpret(
  mode: ChordMode,
  key: string,
  now: number,
  bindings: Bindings,
): [ChordMode, Meaning] {
  if (key === bindings.prefix) {
    return mode.kind === "prefixed"
      ? [TYPING, { kind: "type" }]
      : [{ kind: "prefixed" }, { kind: "nothing" }];
  }
  if (mode.kind === "typing") return [mode, { kind: "type" }];
  const action = bindings.actions.get(key);
  const repeating: ChordMode = { kind: "repeating", until: now + REPEAT_MS };
  if (mode.kind === "repeating") {
    const again = action && repeats(action) && now < mode.until;
    return again ? [repeating, { kind: "act", action }] : [TYPING, { kind: "type" }];
  }
  if (action) return [repeats(action) ? repeating : TYPING, { kind: "act", action }];
  return [TYPING, /^[1-9]$/.test(key) ? { kind: "pane", index: +key - 1 } : { kind: "nothing" }];
}
