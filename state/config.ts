/** Reading `config.toml`. */

import * as v from "valibot";
import { parse, TomlError } from "smol-toml";
import { BAD_INPUT, MuxError } from "../system/errors.ts";
import { lineNumberOf, Mistake } from "./config_errors.ts";
import { ConfigFile } from "./config_schema.ts";
import { encodingFault, readText, splitLines } from "./files.ts";
import { configFolder } from "./folders.ts";
import { type Host, isLocalDaemon } from "./host.ts";
import { LOCAL } from "./host_names.ts";
import {
  DEFAULT_PREFERENCES,
  type Preferences,
  RESTORE_LEVELS,
  type RestoreLevel,
} from "./preferences.ts";

type Written = v.InferOutput<typeof ConfigFile>;

const DEFAULTS = {
  keymap: "mux",
  bar: "bottom",
  mouse: true,
  copy_keys: "vi",

  notifications: "auto",
  predict: "auto",
  pictures: "auto",
  titles: new Map(),
  keys: new Map(),
  direct_keys: new Map(),
  pass_keys: new Map(),
  scrollback_keys: new Map(),
  colours: {},
  defaults: {},
  hosts: new Map(),
} satisfies Written;

/** The settings under the names that they have in the file. */
export type Config = Written & Required<Pick<Written, keyof typeof DEFAULTS>>;

export const DEFAULT_CONFIG: Config = DEFAULTS;

function interpret(document: unknown): Config {
  const { success, output, issues } = v.safeParse(ConfigFile, document, { abortEarly: true });
  if (success) return { ...DEFAULTS, ...output, colours: { ...output.colors, ...output.colours } };
  const [{ message, path = [] }] = issues;
  const keys = path.map(({ key }) => key).filter((key) => typeof key === "string");
  throw new Mistake(keys, message.startsWith("must") ? `\`${keys.at(-1)}\` ${message}` : message);
}

/** What `use` makes of the config in `source`. It may throw a {@link Mistake}; `path` is for that. */
export function parseConfig<T>(source: string, path: string, use: (config: Config) => T): T {
  const lines = splitLines(source), clean = lines.join("\n");
  try {
    const fault = encodingFault(clean);
    if (fault) throw new Mistake([], fault);
    return use(clean === "" ? DEFAULT_CONFIG : interpret(parse(clean)));
  } catch (error) {
    if (!(error instanceof TomlError || error instanceof Mistake)) throw error;
    const line = error instanceof Mistake ? lineNumberOf(clean, error.path) : error.line;
    throw new MuxError(`${path}:${line}: ${error.message.split("\n")[0]}`, {
      status: BAD_INPUT,
      hint: `line ${line} is: ${(lines[line - 1] ?? "").trim().slice(0, 200)}`,
    });
  }
}

export function configPath(folder: string = configFolder()): string {
  return `${folder}/config.toml`;
}

/** The config in `folder`, by default this user's. Throws at a mistake. */
export function readConfig(folder?: string): Config {
  const path = configPath(folder);
  return parseConfig(readText(path), path, (config) => config);
}

/** What a config says of `restore`: a level, nothing, or something that cannot be understood. */
export type RestoreChoice = RestoreLevel | undefined | "unclear";

/** The `restore` of this user's config, whatever else is wrong there. */
export function readRestoreChoice(folder?: string): RestoreChoice {
  let text: string;
  try {
    text = readText(configPath(folder));
  } catch {
    return "unclear";
  }
  try {
    return parseConfig(text, "", ({ restore }) => restore);
  } catch {
    const word = /^\s*restore\s*=\s*["']?\s*(\w*)/m.exec(text)?.[1].toLowerCase();
    return word === undefined ? word : RESTORE_LEVELS.find((level) => level === word) ?? "unclear";
  }
}

/** The most that this user wants saved of a session that they create, if they have said. */
export function wantedRestoreLevel(folder?: string): RestoreLevel | undefined {
  const choice = readRestoreChoice(folder);
  return choice === "unclear" ? "off" : choice;
}

/** A mistake in the config must not deny anyone a shell. */
export function wantsTmuxTools(): boolean {
  try {
    return readConfig().tmux_tools === true;
  } catch {
    return false;
  }
}

/** The preferences for `host`. */
export function preferencesFor(config: Config, host: Host): Preferences {
  const own = config.hosts.get(host.line) ?? (isLocalDaemon(host) ? config.hosts.get(LOCAL) : {});
  return { ...DEFAULT_PREFERENCES, ...config.defaults, ...own };
}
