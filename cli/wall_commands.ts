/** `mux w`: the wall's table of commands, as part of the command line's. */

import { runFromScript } from "../wall/app/scripts.ts";
import { COMMANDS } from "../wall/commands/table.ts";
import type { CommandDescription } from "../wall/config/description.ts";
import { placesOf } from "../wall/config/words.ts";
import { type CommandSpec, type CommandSpecs, JSON_OUTPUT } from "./command_spec.ts";
import { printResult } from "./report.ts";
import { terminalPrompting } from "./terminal.ts";

function specOf(name: string, { help, args = {} }: CommandDescription): CommandSpec {
  const places = placesOf(args);
  const run = async (...given: unknown[]): Promise<void> => {
    const { json, ...named } = given.pop() as Record<string, unknown>;
    const placed = Object.fromEntries(places.map((key, index) => [key, given[index]]));
    const answer = await runFromScript(
      { name, args: { ...placed, ...named } },
      terminalPrompting(),
    );
    printResult(json === true, answer.json, answer.lines);
  };
  return { help, args: { ...args, json: JSON_OUTPUT }, load: () => Promise.resolve(run) };
}

export const WALL_COMMANDS: CommandSpecs = Object.fromEntries(
  Object.entries(COMMANDS).map(([name, command]) => [name, specOf(name, command)]),
);
