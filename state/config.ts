/** `config.toml`. Everything in it is optional. */

import { parse, TomlError } from "smol-toml";
import { BAD_INPUT, MuxError } from "../system/errors.ts";
import { type Action, ACTIONS, type Bindings, DEFAULT_BINDINGS } from "../wall/input/bindings.ts";
import { lineOf, Mistake, unknown } from "./config_errors.ts";
import { encodingFault, readText, splitLines } from "./files.ts";
import { configFolder } from "./folders.ts";
import {
  BACKEND_NAMES,
  DEFAULT_PREFERENCES,
  ON_CONNECT,
  type Preferences,
  TRANSPORT_NAMES,
} from "./preferences.ts";

/** About 100 MB of plain text for one session. */
export const MAX_HISTORY_LINES = 1_000_000;
const BASE_COLOURS = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
const COLOUR_NAMES = [...BASE_COLOURS, ...BASE_COLOURS.map((name) => `bright-${name}`), "default"];
const COLOUR_ROLES = [
  "rail",
  "label",
  "focus",
  "trouble",
  "attention",
  "notice",
  "match",
] as const;

export type Colour = { index: number } | { rgb: number } | "default";

export interface Config {
  bindings: Bindings;
  colours: Partial<Record<typeof COLOUR_ROLES[number], Colour>>;
  history: number | undefined;
  shell: string | undefined;
  mouse: boolean;
  defaults: Partial<Preferences>;
  /** By hosts-file line. */
  hosts: ReadonlyMap<string, Partial<Preferences>>;
}

/** The one spelling of a key, or undefined if `text` names none. */
export type KeyFormatter = (text: string) => string | undefined;

type Path = readonly string[];
type Reader<T> = (value: unknown, path: Path) => T;

function expect(path: Path, what: string): never {
  throw new Mistake(path, `\`${path.at(-1)}\` must be ${what}`);
}

function entriesOf(value: unknown, path: Path): [string, unknown][] {
  const isTable = typeof value === "object" && !Array.isArray(value) && !(value instanceof Date);
  return isTable ? Object.entries(value as object) : expect(path, "a table");
}

function table<T>(readers: { [K in keyof T]-?: Reader<T[K]> }): Reader<Partial<T>> {
  return (value, path) =>
    Object.fromEntries(
      entriesOf(value, path).map(([key, item]) => {
        if (!Object.hasOwn(readers, key)) {
          throw unknown([...path, key], "unknown key", key, Object.keys(readers));
        }
        return [key, readers[key as keyof T](item, [...path, key])];
      }),
    ) as Partial<T>;
}

function each<K extends string, T>(
  keys: readonly K[],
  reader: Reader<T>,
): Reader<Partial<Record<K, T>>> {
  return table(Object.fromEntries(keys.map((key) => [key, reader]))) as Reader<
    Partial<Record<K, T>>
  >;
}

const flag: Reader<boolean> = (value, path) =>
  typeof value === "boolean" ? value : expect(path, "true or false");
const text: Reader<string> = (value, path) =>
  typeof value === "string" ? value : expect(path, "text in quotes");

function upTo(max: number): Reader<number> {
  return (value, path) =>
    Number.isInteger(value) && Number(value) >= 0 && Number(value) <= max
      ? Number(value)
      : expect(path, `a whole number from 0 to ${max}`);
}

function oneOf<T extends string>(valid: readonly T[]): Reader<T> {
  return (value, path) => {
    const word = text(value, path);
    if (!valid.includes(word as T)) throw unknown(path, `unsupported ${path.at(-1)}`, word, valid);
    return word as T;
  };
}

const colour: Reader<Colour> = (value, path) => {
  if (typeof value === "number") return { index: upTo(255)(value, path) };
  const word = text(value, path).toLowerCase();
  if (word.startsWith("#")) {
    return /^#[0-9a-f]{6}$/.test(word)
      ? { rgb: parseInt(word.slice(1), 16) }
      : expect(path, "#RRGGBB");
  }
  if (!COLOUR_NAMES.includes(word)) throw unknown(path, "unknown colour", word, COLOUR_NAMES);
  return word === "default" ? word : { index: COLOUR_NAMES.indexOf(word) };
};

const preferences = table<Preferences>({
  persistence: flag,
  backend: oneOf(BACKEND_NAMES),
  on_connect: oneOf(ON_CONNECT),
  transport: oneOf(TRANSPORT_NAMES),
  shell_integration: flag,
});

/** An action that is listed has only the keys given, and takes them from any other. */
function bind(prefix: string, keys: Partial<Record<Action, string[]>>): Bindings {
  const actions = new Map([...DEFAULT_BINDINGS.actions].filter(([, action]) => !(action in keys)));
  const chosen = new Set([prefix]);
  for (const [action, list] of Object.entries(keys)) {
    for (const key of new Set(list)) {
      if (chosen.has(key)) {
        throw new Mistake(["keys", action], `\`${key}\` is the prefix, or is bound twice`);
      }
      chosen.add(key);
      actions.set(key, action as Action);
    }
  }
  return { prefix, actions };
}

function interpret(document: unknown, format: KeyFormatter): Config {
  const key: Reader<string> = (value, path) =>
    format(text(value, path)) ?? expect(path, 'a key such as "v", "C-a", "M-Left" or "F2"');
  const keys: Reader<string[]> = (value, path) => [value].flat().map((item) => key(item, path));
  const file = table({
    prefix: key,
    history: upTo(MAX_HISTORY_LINES),
    shell: text,
    mouse: flag,
    keys: each(Object.keys(ACTIONS) as Action[], keys),
    colours: each(COLOUR_ROLES, colour),
    colors: each(COLOUR_ROLES, colour),
    defaults: preferences,
    hosts: (value: unknown, path: Path) =>
      new Map(
        entriesOf(value, path).map(([line, item]) => [line, preferences(item, [...path, line])]),
      ),
  })(document, []);
  return {
    bindings: bind(file.prefix ?? DEFAULT_BINDINGS.prefix, file.keys ?? {}),
    colours: { ...file.colors, ...file.colours },
    history: file.history,
    shell: file.shell,
    mouse: file.mouse ?? true,
    defaults: file.defaults ?? {},
    hosts: file.hosts ?? new Map(),
  };
}

/** The config in `source`; `path` is for the error. */
export function parseConfig(source: string, path: string, format: KeyFormatter): Config {
  const lines = splitLines(source), clean = lines.join("\n");
  try {
    const fault = encodingFault(clean);
    if (fault) throw new Mistake([], fault);
    return interpret(clean === "" ? {} : parse(clean), format);
  } catch (error) {
    if (!(error instanceof TomlError || error instanceof Mistake)) throw error;
    const line = error instanceof Mistake ? lineOf(clean, error.path) : error.line;
    throw new MuxError(`${path}:${line}: ${error.message.split("\n")[0]}`, {
      status: BAD_INPUT,
      hint: `line ${line} is: ${(lines[line - 1] ?? "").trim().slice(0, 200)}`,
    });
  }
}

/** The user's config. */
export function loadConfig(format: KeyFormatter, folder: string = configFolder()): Config {
  const path = `${folder}/config.toml`;
  return parseConfig(readText(path), path, format);
}

/** The preferences for a hosts-file line. */
export function preferencesFor(config: Config, line: string): Preferences {
  return { ...DEFAULT_PREFERENCES, ...config.defaults, ...config.hosts.get(line) };
}
