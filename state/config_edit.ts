/** Changing one setting in the user's config, and leaving the rest as they wrote it. */

import { configPath, parseConfig } from "./config.ts";
import { readText, replaceFile, splitLines } from "./files.ts";

/** `text` with the top-level `key` set to `value`. */
export function withSetting(text: string, key: string, value: string): string {
  const lines = splitLines(text), line = `${key} = ${JSON.stringify(value)}`;
  const firstTable = lines.findIndex((one) => /^\s*\[/.test(one));
  const at = lines.slice(0, firstTable < 0 ? undefined : firstTable)
    .findIndex((one) => new RegExp(`^\\s*["']?${key}["']?\\s*=`).test(one));
  const lineEnd = /\r\n/.test(text) ? "\r\n" : "\n";
  return (at < 0 ? [line, ...lines] : lines.with(at, line)).join(lineEnd) + lineEnd;
}

/** Throws, and changes nothing, if the file has a mistake. */
export async function changeSetting(key: string, value: string): Promise<void> {
  const path = configPath(), before = readText(path), after = withSetting(before, key, value);
  parseConfig(after, path, () => {});
  await replaceFile(path, after, before);
}
