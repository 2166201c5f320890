/** `mux import tmux`. It runs nothing. */

import { parse, stringify } from "smol-toml";
import { configPath, parseConfig } from "../../../state/config.ts";
import { readText, replaceFile, splitLines } from "../../../state/files.ts";
import { tmuxConfigPath } from "../../../state/folders.ts";
import { BAD_INPUT, MuxError } from "../../../system/errors.ts";
import { absolute, statOf } from "../../../system/paths.ts";
import { printable } from "../../../term/screen/unicode.ts";
import { COMMANDS } from "../../../wall/commands/table.ts";
import { settingsOf } from "../../../wall/config/settings.ts";
import { printResult } from "../../report.ts";
import { Importer } from "./importer.ts";

type Table = Record<string, unknown>;

function isTable(value: unknown): value is Table {
  return typeof value === "object" && !Array.isArray(value);
}

/** `old` with `settings`. A key that is bound anew leaves its earlier command. */
function merged(old: Table, settings: Table): Table {
  const entries = Object.entries(settings).map(([name, value]) => {
    if (!isTable(value)) return [name, value];
    const taken = name.endsWith("keys") && name !== "pass_keys" ? Object.values(value).flat() : [];
    const kept = Object.entries(old[name] ?? {}).map((
      [key, one],
    ) => [key, taken.length > 0 ? [one].flat().filter((key) => !taken.includes(key)) : one]);
    return [name, { ...Object.fromEntries(kept), ...value }];
  });
  return { ...old, ...Object.fromEntries(entries) };
}

export async function importTmux(
  file: string | undefined,
  { write, json }: { write?: boolean; json?: boolean },
): Promise<void> {
  const path = file === undefined ? tmuxConfigPath() : absolute(file), target = configPath();
  if (!path || !statOf(path)) {
    throw new MuxError(path ? `no such file: ${path}` : "there is no tmux config", {
      status: BAD_INPUT,
    });
  }
  const { settings, outcomes } = new Importer().run(path), before = write ? readText(target) : "";
  parseConfig(before, target, () => {});
  const left = outcomes.filter(({ result }) => result === "left")
    .flatMap((
      { line, reason },
    ) => [`# left, since ${reason}:`, ...line.split("\n").map((text) => `#   ${text}`)]).map(
      printable,
    );
  const text = [
    stringify(merged(parse(before), settings)).trim(),
    ...left.length > 0 ? ["", ...left] : [],
    "",
  ].join("\n");
  parseConfig(text, "the imported config", (config) => settingsOf(config, COMMANDS));
  if (!write) return printResult(json, outcomes, splitLines(text));
  let copy = `${target}.before-tmux`;
  for (let number = 1; statOf(copy); number++) copy = `${target}.before-tmux.${number}`;
  if (before !== "") await replaceFile(copy, before);
  await replaceFile(target, text, before);
  const counts = Object.entries(Object.groupBy(outcomes, ({ result }) => result)).map((
    [result, all],
  ) => `${all.length} ${result}`);
  printResult(json, outcomes, [
    `wrote ${target}: ${counts.join(", ")}`,
    ...before === "" ? [] : [`the old one is ${copy}`],
  ]);
}
