import { deepStrictEqual as same } from "node:assert";
import { interpret, TYPING } from "./chords.ts";

/** Keys pressed half a second apart, `...` being a longer pause, and what each means. */
const CASES: [name: string, keys: string, meanings: string][] = [
  ["a bound key is typed without the prefix", "d", "type"],
  ["the prefix covers one key", "C-\\ z z", "nothing zoom type"],
  ["the prefix waits", "C-\\ ... d", "nothing detach"],
  ["the prefix twice types it", "C-\\ C-\\ d", "nothing type type"],
  ["an unbound key is swallowed", "C-\\ ~ a", "nothing nothing type"],
  ["a digit picks a pane", "C-\\ 3 C-\\ 0", "nothing 2 nothing nothing"],
  ["resize keys repeat", "C-\\ L L J", "nothing wider wider taller"],
  ["a pause ends the repeating", "C-\\ L ... L", "nothing wider type"],
  ["another key ends it and is typed", "C-\\ L x L", "nothing wider type type"],
  ["the prefix works while repeating", "C-\\ L C-\\ d", "nothing wider nothing detach"],
];

for (const [name, keys, expected] of CASES) {
  Deno.test(`chords: ${name}`, () => {
    let mode = TYPING;
    const meanings = keys.split(" ").flatMap((key, i) => {
      if (key === "...") return [];
      const [next, meaning] = interpret(mode, key, i * 500, DEFAULT_BINDINGS);
      mode = next;
      return meaning.kind === "act"
        ? meaning.action
        : meaning.kind === "pane"
        ? meaning.index
        : meaning.kind;
    });
    same(meanings.join(" "), expected);
  });
}
