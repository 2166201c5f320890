import { deepStrictEqual as same, throws } from "node:assert";
import { parseConfig } from "../../state/config.ts";
import { BAD_INPUT } from "../../system/errors.ts";
import { COMMANDS } from "../commands/table.ts";
import { type Keymap, makeKeymap } from "./keymap.ts";

function keymapOf(text: string): Keymap {
  return parseConfig(text, "config.toml", (config) => makeKeymap(config, COMMANDS));
}

Deno.test("a rebound command loses its old keys and takes its new ones from others", () => {
  const { chords } = keymapOf('[keys]\nzoom = ["f", "d"]');
  same([..."fdzx"].map((key) => chords.get(key)?.name), ["zoom", "zoom", undefined, "remove"]);
});

Deno.test("no two commands have the same default key", () => {
  const keys = Object.values(COMMANDS).flatMap(({ keys = [] }) =>
    Array.isArray(keys) ? keys : Object.keys(keys)
  );
  same(keys, [...new Set(keys)]);
});

Deno.test("a binding carries arguments, and a shell command as it is written", () => {
  const { chords } = keymapOf(
    `[keys]\n"tile grid --tab a" = "g"\n'shell float -- echo "a  b" # c' = "e"`,
  );
  same(chords.get("g"), { name: "tile", args: { arrangement: "grid", tab: "a" } });
  same(chords.get("e")!.args, { place: "float", command: ['echo "a  b" # c'] });
});

const MISTAKES: [name: string, text: string, message: RegExp][] = [
  ["a misspelled command", '[keys]\nhelp = "h"\nzom = "z"', /:3: .*did you mean `zoom`/],
  ["half of a command", '[keys]\nbeside = "v"', /:2: .*did you mean `split_beside`/],
  ["a key bound twice", '[keys]\nzoom = "q"\nhelp = "q"', /:3: .*bound twice/],
  ["a bad argument", '\n[direct_keys]\n"tile round" = "F1"', /:3: arrangement must be one of/],
  ["a word too many", '[keys]\n"detach now" = "z"', /:2: detach has no use for `now`/],
];

for (const [name, text, message] of MISTAKES) {
  Deno.test(`a config with ${name} is refused at its line`, () => {
    throws(() => keymapOf(text), { message, status: BAD_INPUT });
  });
}
