/** The config as a wall uses it. */

import { type Config, configPath, parseConfig } from "../../state/config.ts";
import { readText } from "../../state/files.ts";
import type { Descriptions } from "./description.ts";
import { type Keymap, makeKeymap } from "./keymap.ts";
import { makeTheme, type Theme } from "./theme.ts";

export interface Settings {
  config: Config;
  keymap: Keymap;
  theme: Theme;
}

/** Throws a mistake if `config` binds what is not one of `commands`. */
export function settingsOf(config: Config, commands: Descriptions): Settings {
  return {
    config,
    keymap: makeKeymap(config, commands),
    theme: makeTheme(config.colours, !Deno.noColor),
  };
}

/** The settings in `folder`, by default this user's. Throws at a mistake, with its line. */
export function readSettings(commands: Descriptions, folder?: string): Settings {
  const path = configPath(folder);
  return parseConfig(readText(path), path, (config) => settingsOf(config, commands));
}
