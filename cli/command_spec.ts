/** The shape of the command line's table. Arguments are described as the wall's commands describe theirs. */

import type { Described, Invocation } from "../wall/config/description.ts";
import { isList, placesOf } from "../wall/config/words.ts";

/** Takes the arguments that go by their place, then the named ones in camel case, and may return a status. */
export type Handler = (...args: never[]) => unknown;

export type CommandSpecs = Readonly<Record<string, CommandSpec>>;

/** One command, or a group of them. */
export interface CommandSpec extends Described {
  /** A function, for a group that is costly to load. */
  commands?: CommandSpecs | (() => Promise<CommandSpecs>);
  /** Its arguments may start with a dash, as `--sock PATH` does. */
  takesDashes?: boolean;
  /** What it does to sessions, for those who may only do some of that. */
  effect?: "reads" | "creates";
  /** Only mux runs it, so help and completions leave it out. */
  hidden?: boolean;
  load?: () => Handler | Promise<Handler>;
}

export const JSON_OUTPUT = { kind: "flag", help: "print JSON" } as const;

export async function commandsOf({ commands = {} }: CommandSpec): Promise<CommandSpecs> {
  return typeof commands === "function" ? await commands() : commands;
}

/** Those that people run. */
export async function shownCommands(spec: CommandSpec): Promise<[string, CommandSpec][]> {
  return Object.entries(await commandsOf(spec)).filter(([, { hidden }]) => !hidden);
}

/** The command that `words` start with, the words that name it, and the others. */
export async function findCommand(
  root: CommandSpec,
  words: readonly string[],
): Promise<{ spec: CommandSpec; path: string[]; rest: string[] }> {
  const path = ["mux"], rest = [...words];
  for (let spec = root;; path.push(rest.shift()!)) {
    const commands = await commandsOf(spec);
    const name = [rest[0], rest[0]?.replaceAll("-", "_")].find((one) =>
      Object.hasOwn(commands, one)
    );
    if (name === undefined) return { spec, path, rest };
    spec = commands[name];
  }
}

/** Runs `spec` with its checked `args`. */
export async function callCommand(
  { args: specs = {}, load }: CommandSpec,
  args: Invocation["args"],
): Promise<unknown> {
  const places = placesOf(specs);
  const placed = places.map((key) => args[key] ?? (isList(specs[key]) ? [] : undefined));
  const named = Object.entries(args).filter(([key]) => !places.includes(key))
    .map(([key, value]) => [key.replace(/_(.)/g, (_, letter) => letter.toUpperCase()), value]);
  return (await load!())(...[...placed, Object.fromEntries(named)] as never[]);
}
