/** The config, with its keys checked against those that a terminal can send. */

import { type Config, loadConfig } from "../state/config.ts";
import { formatKey, parseKey } from "../term/input/keys.ts";

/** Reads `config.toml` from `folder`, by default this user's. Throws at a mistake. */
export function readConfig(folder?: string): Config {
  return loadConfig((text) => {
    const key = parseKey(text);
    return key && formatKey(key);
  }, folder);
}
