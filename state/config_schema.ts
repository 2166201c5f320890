/** What `config.toml` may hold. Everything in it is optional. */

import * as v from "valibot";
import { formatKey, parseKey } from "../term/input/keys.ts";
import { SESSION_STATES } from "../term/screen/terminal_state.ts";
import { didYouMean } from "./config_errors.ts";
import {
  BACKEND_NAMES,
  ON_CONNECT,
  type Preferences,
  RESTORE_LEVELS,
  TRANSPORT_NAMES,
} from "./preferences.ts";
import { SCROLLBACK_ACTIONS, settingFor } from "./scrollback_actions.ts";

/** About 100 MB of plain text for one session. */
export const MAX_HISTORY_LINES = 1_000_000;
const BASE_COLOURS = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
const COLOUR_NAMES = [...BASE_COLOURS, ...BASE_COLOURS.map((name) => `bright-${name}`), "default"];

export type Colour = { index: number } | { rgb: number } | "default";

type Schema<T> = v.GenericSchema<unknown, T>;

const AnyTable = v.custom<object>(
  (value) => typeof value === "object" && !Array.isArray(value) && !(value instanceof Date),
  "must be a table",
);

/** A table with keys of the user's choosing. valibot's own record drops keys such as `constructor`. */
function mapOf<T>(item: Schema<T>, key: Schema<string> = v.string()): Schema<Map<string, T>> {
  return v.pipe(AnyTable, v.transform((table) => new Map(Object.entries(table))), v.map(key, item));
}

function table<E extends v.ObjectEntries>(
  entries: E,
): Schema<Partial<v.InferOutput<v.ObjectSchema<E, undefined>>>> {
  const known = mapOf(v.unknown(), oneOf(Object.keys(entries), "unknown key"));
  const fields: unknown = v.partial(v.object(entries));
  return v.pipe(
    known,
    v.transform((map): unknown => Object.fromEntries(map)),
    fields as Schema<never>,
  );
}

/** `schema`, which also takes in quotes what it would take without them. */
function orQuoted<T>(schema: Schema<T>): Schema<T> {
  const unquote = (value: unknown): unknown => {
    const word = typeof value === "string" ? value.trim().toLowerCase() : "";
    return /^(true|false)$/.test(word)
      ? word === "true"
      : /^\d+(_\d+)*$/.test(word)
      ? +word.replaceAll("_", "")
      : value;
  };
  return v.pipe(v.unknown(), v.transform(unquote), schema);
}

const Flag = orQuoted(v.boolean("must be true or false"));
const Text = v.string("must be text in quotes");

function oneOf<const T extends string>(valid: readonly T[], what: string): Schema<T> {
  return v.pipe(
    Text,
    v.trim(),
    v.toLowerCase(),
    v.picklist(valid, ({ input }) => didYouMean(what, `${input}`, valid)),
  );
}

function upTo(max: number): Schema<number> {
  return orQuoted(v.custom<number>(
    (value) => Number.isInteger(value) && Number(value) >= 0 && Number(value) <= max,
    `must be a whole number from 0 to ${max}`,
  ));
}

const Colour: Schema<Colour> = v.lazy((value): Schema<Colour> => {
  if (typeof value === "string" ? /^\s*\d+\s*$/.test(value) : typeof value === "number") {
    return v.pipe(upTo(255), v.transform((index) => ({ index })));
  }
  const word = v.pipe(Text, v.toLowerCase());
  return typeof value === "string" && value.startsWith("#")
    ? v.pipe(
      word,
      v.regex(/^#[0-9a-f]{6}$/, "must be #RRGGBB"),
      v.transform((hex) => ({ rgb: parseInt(hex.slice(1), 16) })),
    )
    : v.pipe(
      word,
      v.check(
        (name) => COLOUR_NAMES.includes(name),
        ({ input }) => didYouMean("unknown colour", input, COLOUR_NAMES),
      ),
      v.transform((name) => name === "default" ? name : { index: COLOUR_NAMES.indexOf(name) }),
    );
});

const Colours = table({
  rail: Colour,
  label: Colour,
  focus: Colour,
  trouble: Colour,
  attention: Colour,
  notice: Colour,
  match: Colour,
  broadcast: Colour,
});

/** In its one spelling. */
const KeyName = v.pipe(
  Text,
  v.check(
    (text) => parseKey(text) !== undefined,
    'must be a key such as "v", "C-a", "M-Left" or "F2"',
  ),
  v.transform((text) => formatKey(parseKey(text)!)),
);

/** Keys by command line. The wall knows the commands, and checks those. */
const Keys = v.pipe(v.unknown(), v.transform((keys) => [keys].flat()), v.array(KeyName));
const Bindings = mapOf(Keys);

const HostTable: Schema<Partial<Preferences>> = table({
  persistence: Flag,
  backend: oneOf(BACKEND_NAMES, "unsupported backend"),
  on_connect: oneOf(ON_CONNECT, "unsupported on_connect"),
  transport: oneOf(TRANSPORT_NAMES, "unsupported transport"),
  et_port: upTo(65535),
  shell_integration: Flag,
});

const makeConfigFile = () =>
  table({
    prefix: KeyName,
    keymap: oneOf(["mux", "tmux"], "unsupported keymap"),
    bar: oneOf(["bottom", "top", "off"], "unsupported bar"),
    history: upTo(MAX_HISTORY_LINES),
    history_memory: upTo(1024 * 1024),
    restore: oneOf(RESTORE_LEVELS, "unsupported restore"),
    notifications: oneOf(
      ["auto", "osc9", "osc99", "osc777", "bell", "off"],
      "unsupported notifications",
    ),
    on_attention: Text,
    /** The host that stores new workspaces. */
    home: Text,
    pictures: oneOf(["auto", "kitty", "sixel", "blocks"], "unsupported pictures"),
    predict: oneOf(["auto", "always", "off"], "unsupported predict"),
    /** States by the text of a title. */
    titles: mapOf(oneOf(SESSION_STATES, "unknown state")),
    shell: Text,
    shell_integration: Flag,
    copy_keys: oneOf(["vi", "emacs"], "unsupported copy_keys"),
    mouse: Flag,
    keys: Bindings,
    direct_keys: Bindings,
    repeat_keys: Keys,
    /** By key, the programs that get it in place of its binding. */
    pass_keys: mapOf(v.array(Text, "must be a list of programs"), KeyName),
    /** Keys by the name of an action. */
    scrollback_keys: mapOf(Keys, oneOf(SCROLLBACK_ACTIONS.map(settingFor), "unknown action")),
    first_tab: upTo(1),
    tmux_tools: Flag,
    bar_left: Text,
    bar_right: Text,
    bar_tab: Text,
    bar_tab_current: Text,
    bar_style: Text,
    bar_interval: upTo(86_400),
    colours: Colours,
    colors: Colours,
    defaults: HostTable,
    /** By hosts-file line. */
    hosts: mapOf(HostTable),
  });

let made: ReturnType<typeof makeConfigFile> | undefined;

/** It is made on demand, since that takes a millisecond and many have no config. */
export const ConfigFile = v.lazy(() => made ??= makeConfigFile());
