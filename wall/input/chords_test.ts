import { deepStrictEqual as same } from "node:assert";
import { DEFAULT_CONFIG } from "../../state/config.ts";
import { COMMANDS } from "../commands/table.ts";
import { interpret, TYPING } from "./chords.ts";
import { makeKeymap } from "../config/keymap.ts";

/** Keys pressed half a second apart, `...` being a longer pause, and what each means. */
const CASES: [name: string, keys: string, meanings: string][] = [
  ["a bound key is typed without the prefix", "d", "type"],
  ["the prefix covers one key", "C-\\ z z", "nothing zoom type"],
  ["the prefix waits", "C-\\ ... d", "nothing detach"],
  ["the prefix twice types it", "C-\\ C-\\ d", "nothing type type"],
  ["an unbound key is swallowed", "C-\\ ~ a", "nothing nothing type"],
  ["a digit picks a pane", "C-\\ 3 C-\\ 0", "nothing pane_number nothing nothing"],
  [
    "tabs step on with no prefix, but resizing does not follow",
    "C-\\ > < L",
    "nothing next_tab previous_tab type",
  ],
  ["resize keys repeat", "C-\\ L L J", "nothing wider wider taller"],
  ["a pause ends the repeating", "C-\\ L ... L", "nothing wider type"],
  ["another key ends it and is typed", "C-\\ L x L", "nothing wider type type"],
  ["the config can have any key repeat", "C-\\ h l z", "nothing focus_left focus_right type"],
  ["the prefix works while repeating", "C-\\ L C-\\ d", "nothing wider nothing detach"],
];

for (const [name, keys, expected] of CASES) {
  Deno.test(`chords: ${name}`, () => {
    let mode = TYPING;
    const meanings = keys.split(" ").flatMap((key, i) => {
      if (key === "...") return [];
      const [next, meaning] = interpret(mode, key, i * 500, {
        keymap: makeKeymap({ ...DEFAULT_CONFIG, repeat_keys: ["h", "l"] }, COMMANDS),
        commands: COMMANDS,
      });
      mode = next;
      return meaning.kind === "run" ? meaning.invocation.name : meaning.kind;
    });
    same(meanings.join(" "), expected);
  });
}
