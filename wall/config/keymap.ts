/** Which command each key runs. Keys are written as in `C-a`, `Left` or `L`. */

import type { Config } from "../../state/config.ts";
import { Mistake } from "../../state/config_errors.ts";
import { messageOf } from "../../system/errors.ts";
import { formatInvocation, parseInvocation } from "./arguments.ts";
import type { Descriptions, Invocation } from "./description.ts";
import { TMUX_KEYS, TMUX_PREFIX } from "./tmux_keys.ts";

const DEFAULT_PREFIX = "C-\\";

export interface Keymap {
  prefix: string;
  /** The keys that follow the prefix. */
  chords: ReadonlyMap<string, Invocation>;
  /** The keys that need no prefix. */
  direct: ReadonlyMap<string, Invocation>;
  /** Those of `chords` that the config lets repeat. */
  repeating: readonly string[];
  /** The number of the first tab. */
  firstTab: number;
}

function defaultChords(commands: Descriptions, isTmux: boolean): Map<string, Invocation> {
  const chords = new Map<string, Invocation>();
  for (const [name, { keys = [] }] of Object.entries(commands)) {
    const entries = Array.isArray(keys) ? keys.map((key) => [key, {}]) : Object.entries(keys);
    for (const [key, args] of entries) chords.set(key, { name, args });
  }
  if (!isTmux) return chords;
  for (const key of chords.keys()) if (/^M-\d$/.test(key)) chords.delete(key);
  for (const [key, line] of Object.entries(TMUX_KEYS)) {
    chords.set(key, parseInvocation(line, commands));
  }
  return chords;
}

/** A command that `table` of the config lists has only the keys given, and takes them from any other. */
function bind(
  config: Config,
  table: "keys" | "direct_keys",
  { prefix, commands }: { prefix: string; commands: Descriptions },
  bindings: Map<string, Invocation>,
): Map<string, Invocation> {
  // Pressed twice, the prefix may be given another job than typing itself.
  const chosen = new Set(table === "keys" ? [] : [prefix]);
  for (const [line, keys] of config[table]) {
    try {
      const invocation = parseInvocation(line, commands), words = formatInvocation(invocation);
      for (const [key, old] of bindings) {
        if (!chosen.has(key) && formatInvocation(old) === words) bindings.delete(key);
      }
      for (const key of new Set(keys)) {
        if (chosen.has(key)) throw new Error(`\`${key}\` is the prefix, or is bound twice`);
        chosen.add(key);
        bindings.set(key, invocation);
      }
    } catch (error) {
      throw new Mistake([table, line], messageOf(error));
    }
  }
  return bindings;
}

/** The keys of `commands`, as `config` has them. */
export function makeKeymap(config: Config, commands: Descriptions): Keymap {
  const isTmux = config.keymap === "tmux";
  const prefix = config.prefix ?? (isTmux ? TMUX_PREFIX : DEFAULT_PREFIX),
    terms = { prefix, commands };
  return {
    prefix,
    chords: bind(config, "keys", terms, defaultChords(commands, isTmux)),
    direct: bind(config, "direct_keys", terms, new Map()),
    repeating: config.repeat_keys ?? [],
    firstTab: config.first_tab ?? (isTmux ? 0 : 1),
  };
}

/** A key as people write it. */
export function describeKey(key: string): string {
  return key.replace(/C-(?=.)/, "Ctrl-").replace(/M-(?=.)/, "Alt-");
}

/** Every scene asks for the keys of its hints. */
const FOUND_KEYS = new WeakMap<Keymap["chords"], Map<string, readonly string[]>>();

/** The keys of `bindings` that run the command `name` with no arguments. */
export function keysOf(bindings: Keymap["chords"], name: string): readonly string[] {
  return FOUND_KEYS.getOrInsertComputed(bindings, () => new Map()).getOrInsertComputed(
    name,
    () =>
      [...bindings].filter(([, bound]) =>
        name.startsWith(bound.name) && formatInvocation(bound) === name
      ).map(([key]) => key),
  );
}

/** How to run the command `name`, as people write it. */
export function describeChord({ prefix, chords, direct }: Keymap, name: string): string {
  const [key] = keysOf(chords, name), [alone] = keysOf(direct, name);
  if (key === undefined && alone !== undefined) return describeKey(alone);
  return `${describeKey(prefix)} ${describeKey(key ?? "(unbound)")}`;
}
