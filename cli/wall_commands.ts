/** `mux w`: the wall's table of commands, as part of the command line's. */

import { BAD_INPUT, MuxError } from "../system/errors.ts";
import { ARGUMENTS } from "../system/program.ts";
import { isList, isNamed } from "../wall/config/arguments.ts";
import type { ArgumentSpec, CommandDescription } from "../wall/config/description.ts";
import { COMMANDS } from "../wall/commands/table.ts";
import { runFromScript } from "../wall/app/scripts.ts";
import { type CommandSpec, JSON_OUTPUT } from "./command_spec.ts";
import { printResult } from "./report.ts";
import { terminalPrompting } from "./terminal.ts";

function placeholderOf(name: string, { kind }: ArgumentSpec): string {
  return {
    session: "pane",
    folder: "dir",
    host: "line",
    name: "new-name",
    "tab name": "new-name",
  }[kind as string] ?? name;
}

function specOf(name: string, { help, args = {} }: CommandDescription): CommandSpec {
  const { named = [], placed = [] } = Object.groupBy(
    Object.entries(args),
    ([, spec]) => isNamed(spec) ? "named" : "placed",
  );
  const words = placed.map(([key, spec]) => {
    const word = placeholderOf(key, spec) + (isList(spec) ? "..." : "");
    return spec.required ? `<${word}>` : `[${word}]`;
  });
  const run = async (...given: unknown[]): Promise<void> => {
    const { json, ...options } = given[placed.length] as Record<string, unknown>;
    const values = Object.fromEntries(placed.map(([key], index) => [key, given[index]]));
    // The parser drops the `--`, so without this the command's first word would be taken for a pane.
    const dashes = ARGUMENTS.indexOf("--"),
      operands = Object.values(values).flat().filter((word) => word !== undefined);
    if (dashes >= 0 && "command" in values) {
      const command = ARGUMENTS.slice(dashes + 1),
        before = operands.slice(0, operands.length - command.length);
      if (before.length >= placed.length) {
        throw new MuxError(`${name} has no use for \`${before.at(-1)}\``, { status: BAD_INPUT });
      }
      placed.forEach(([key], index) => values[key] = key === "command" ? command : before[index]);
    }
    const answer = await runFromScript(
      { name, args: { ...values, ...options } },
      terminalPrompting(),
    );
    printResult(json === true, answer.json, answer.lines);
  };
  return {
    usage: [name, ...words].join(" "),
    alias: name.includes("_") ? name.replaceAll("_", "-") : undefined,
    help,
    options: [
      ...named.map(([key, spec]) => ({
        flags: spec.kind === "flag" ? `--${key}` : `--${key} <${placeholderOf(key, spec)}>`,
        help: spec.help,
      })),
      JSON_OUTPUT,
    ],
    choices: Object.fromEntries(
      Object.entries(args).flatMap(([key, { choices }]) => choices ? [[key, choices]] : []),
    ),
    load: () => Promise.resolve(run),
  };
}

export const WALL_COMMANDS: CommandSpec[] = Object.entries(COMMANDS).map(([name, command]) =>
  specOf(name, command)
);
