/** The shape of the command line's table. */

/** One command, or a group of them. */
export interface CommandSpec {
  /** The name, then the arguments. */
  usage: string;
  /** Another name that it answers to. */
  alias?: string;
  help: string;
  options?: readonly OptionSpec[];
  commands?: readonly CommandSpec[];
  /** In place of `commands`, for a group that is costly to load. */
  loadCommands?: () => Promise<readonly CommandSpec[]>;
  /** The words that a placeholder can be. */
  choices?: Readonly<Record<string, readonly string[]>>;
  /** Its arguments may start with a dash, as `--sock PATH` does. */
  rawArguments?: boolean;
  /** What follows `--` is not among its arguments, but is the option `command`. */
  takesCommand?: boolean;
  /** What it does to sessions, for those who may only do some of that. */
  effect?: "reads" | "creates";
  /** Only mux runs it, so help and completions leave it out. */
  hidden?: boolean;
  /** Loads the function that takes the arguments, then the options, and may return a status. */
  load?: () => Promise<(...args: never[]) => unknown>;
}

export interface OptionSpec {
  flags: string;
  help: string;
  fallback?: string;
  repeats?: boolean;
}

export const JSON_OUTPUT: OptionSpec = { flags: "--json", help: "print JSON" };

export function commandName({ usage }: CommandSpec): string {
  return usage.split(" ")[0];
}

/** The words that the argument `word`, such as `<side>`, can be; empty if it can be any. */
export function choicesFor({ choices }: CommandSpec, word: string): string {
  return choices?.[word.replace(/[<>[\].]/g, "")]?.join(", ") ?? "";
}

/** `root`, with the commands of each group that `words` name. */
export async function loadGroups(
  root: CommandSpec,
  words: readonly string[],
): Promise<CommandSpec> {
  const commands = root.commands?.map(async (group) =>
    group.loadCommands && words.includes(commandName(group))
      ? { ...group, commands: await group.loadCommands() }
      : group
  );
  return { ...root, commands: await Promise.all(commands ?? []) };
}
