/** Where the cursor is in a command line, according to the table of commands. */

import { commandName, type CommandSpec, type OptionSpec } from "../command_spec.ts";

/** A word to offer, with what it is for. */
export interface Candidate {
  word: string;
  help?: string;
}

/** What may be typed at the cursor. */
export interface Position {
  /** The commands and flags. */
  fixed: Candidate[];
  /** The placeholder, such as `host`, of the value that may go here. */
  placeholder?: string;
  /** What comes before that value in the word, as `--host=` does. */
  lead: string;
  /** The name of the innermost command. */
  command: string;
  /** The words that its placeholders can be, where the table knows them. */
  choices: CommandSpec["choices"];
  /** The values of the options so far, by long flag. */
  given: Map<string, string>;
  /** That command's arguments so far. */
  operands: string[];
}

function flagsOf({ flags }: OptionSpec): string[] {
  return flags.split(/[ ,]+/).filter((word) => word.startsWith("-"));
}

function placeholderIn(text: string | undefined): string | undefined {
  return /[<[]([\w-]+)/.exec(text ?? "")?.[1];
}

/** The position of `current`, which follows `earlier` and the program's own name. */
export function positionOf(
  root: CommandSpec,
  earlier: readonly string[],
  current: string,
): Position {
  const given = new Map<string, string>(), operands: string[] = [];
  let spec = root, optionsEnded = false, waiting: OptionSpec | undefined;
  const optionIn = (word: string): OptionSpec | undefined =>
    spec.options?.find((option) => flagsOf(option).includes(word.split("=")[0]));
  const isFlag = (word: string): boolean =>
    word.startsWith("-") && !optionsEnded && !spec.rawArguments;
  for (const word of earlier) {
    const child = operands.length === 0 &&
      spec.commands?.find((child) => commandName(child) === word);
    if (waiting) {
      given.set(flagsOf(waiting).at(-1)!, word);
      waiting = undefined;
    } else if (word === "--" && !optionsEnded) optionsEnded = true;
    else if (isFlag(word)) {
      const option = optionIn(word), value = /=(.*)/.exec(word)?.[1];
      if (option && value !== undefined) given.set(flagsOf(option).at(-1)!, value);
      else if (placeholderIn(option?.flags)) waiting = option;
    } else if (child) spec = child;
    else operands.push(word);
  }

  const here = {
    fixed: [],
    lead: "",
    command: commandName(spec),
    choices: spec.choices,
    given,
    operands,
  };
  if (waiting) return { ...here, placeholder: placeholderIn(waiting.flags) };
  if (isFlag(current)) {
    const lead = /^[^=]*=/.exec(current)?.[0];
    if (lead) return { ...here, lead, placeholder: placeholderIn(optionIn(current)?.flags) };
    const options = [
      ...spec.options ?? [],
      { flags: "--help", help: "show the usage" },
      ...spec === root ? [{ flags: "--version", help: "print the version" }] : [],
    ];
    const fixed = options.flatMap((option) =>
      flagsOf(option).map((word) => ({ word, help: option.help }))
    );
    return { ...here, fixed };
  }
  const words = spec.usage.split(" ").slice(1);
  const argument = words[operands.length] ?? words.find((word) => word.includes("..."));
  const fixed = (operands.length === 0 && !optionsEnded ? spec.commands ?? [] : [])
    .filter(({ hidden }) => !hidden)
    .map((child) => ({ word: commandName(child), help: child.help.split("\n")[0] }));
  return { ...here, fixed, placeholder: placeholderIn(argument) };
}
