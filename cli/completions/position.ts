/** Where the cursor is in a command line, according to the table of commands. */

import type { ArgumentSpec } from "../../wall/config/description.ts";
import { flagFor, isList, isNamed, keyForFlag, placesOf } from "../../wall/config/words.ts";
import { type CommandSpec, findCommand, shownCommands } from "../command_spec.ts";

/** A word to offer, with what it is for. */
export interface Candidate {
  word: string;
  help?: string;
}

/** What may be typed at the cursor. */
export interface Position {
  /** The commands and flags. */
  fixed: Candidate[];
  /** The argument whose value may go here. */
  argument?: ArgumentSpec;
  /** What comes before that value in the word, as `--host=` does. */
  lead: string;
  /** The values so far, by the keys of their arguments. */
  given: Map<string, string>;
}

/** The position of `current`, which follows `earlier` and the program's own name. */
export async function positionOf(
  root: CommandSpec,
  earlier: readonly string[],
  current: string,
): Promise<Position> {
  const { spec, rest } = await findCommand(root, earlier), { args = {} } = spec;
  const given = new Map<string, string>(), places = placesOf(args);
  let optionsEnded = false, waiting: string | undefined;
  const isFlag = (word: string): boolean =>
    word.startsWith("-") && !optionsEnded && !spec.takesDashes;
  for (const word of rest) {
    if (waiting) {
      given.set(waiting, word);
      waiting = undefined;
    } else if (word === "--" && !optionsEnded) optionsEnded = true;
    else if (isFlag(word)) {
      const [flag, value] = word.split(/=(.*)/), key = keyForFlag(args, flag);
      if (key && value !== undefined) given.set(key, value);
      else if (key && args[key].kind !== "flag") waiting = key;
    } else if (places.length > 0) {
      given.set(isList(args[places[0]]) ? places[0] : places.shift()!, word);
    }
  }
  const here = { fixed: [], lead: "", given };
  if (waiting) return { ...here, argument: args[waiting] };
  if (isFlag(current)) {
    const lead = /^[^=]*=/.exec(current)?.[0];
    if (lead) return { ...here, lead, argument: args[keyForFlag(args, lead.slice(0, -1))!] };
    const fixed = Object.entries(args).filter(([, one]) => isNamed(one)).flatMap((
      [key, { short, help }],
    ) => [...short ? [`-${short}`] : [], flagFor(key)].map((word) => ({ word, help })));
    const version = spec === root ? [{ word: "--version", help: "print the version" }] : [];
    return { ...here, fixed: [...fixed, { word: "--help", help: "show the usage" }, ...version] };
  }
  const fixed = (rest.length === 0 ? await shownCommands(spec) : [])
    .map(([word, { help }]) => ({ word, help: help.split("\n")[0] }));
  const isCommand = optionsEnded && places.some((key) => args[key].kind === "command");
  return { ...here, fixed, argument: isCommand ? undefined : args[places[0]] };
}
