/** Sorting a command's words into its arguments. A command line and a key's binding are read alike. */

import { BAD_INPUT, MuxError } from "../../system/errors.ts";
import type { ArgumentSpec, ArgumentSpecs, Invocation } from "./description.ts";

function refuse(message: string): never {
  throw new MuxError(message, { status: BAD_INPUT, code: "usage" });
}

export function isList({ kind, many }: ArgumentSpec): boolean {
  return many === true || kind === "command";
}

export function isNamed({ kind, named }: ArgumentSpec): boolean {
  return named === true || kind === "flag";
}

/** The option that gives the argument `key`. */
export function flagFor(key: string): string {
  return `--${key.replaceAll("_", "-")}`;
}

/** The key of the argument that `flag` gives, in its long or its short form. */
export function keyForFlag(specs: ArgumentSpecs, flag: string): string | undefined {
  return Object.keys(specs).find((key) =>
    specs[key].kind !== "command" &&
    (flagFor(key) === flag.replaceAll("_", "-") || `-${specs[key].short}` === flag)
  );
}

/** The arguments that go by their place, in order. */
export function placesOf(specs: ArgumentSpecs): string[] {
  return Object.keys(specs).filter((key) => !isNamed(specs[key]));
}

/** Unchecked values by key. With `takesDashes`, a word that is no option of the command is a value. */
export function sortWords(
  name: string,
  specs: ArgumentSpecs,
  given: readonly string[],
  takesDashes = false,
): Record<string, unknown> {
  const args: Record<string, unknown> = {}, words = [...given], placed: string[] = [];
  const set = (key: string, value: unknown): void => {
    args[key] = isList(specs[key]) ? [...args[key] as unknown[] ?? [], value] : value;
  };
  let word: string | undefined;
  while ((word = words.shift()) !== undefined && word !== "--") {
    if (!/^-[^\d]/.test(word) || takesDashes) {
      placed.push(word);
      continue;
    }
    const [, flag, joined] = (/^(--[^=]*)(?:=(.*))?$/s.exec(word) ?? /^(-.)(.+)?$/s.exec(word))!;
    const key = keyForFlag(specs, flag) ?? refuse(`${name} has no option ${flag.slice(0, 80)}`);
    if (specs[key].kind !== "flag") {
      set(key, joined ?? words.shift() ?? refuse(`${flag} needs a value`));
    } else if (joined !== undefined && flag.startsWith("--")) refuse(`${flag} takes no value`);
    else {
      set(key, true);
      if (joined !== undefined) words.unshift(`-${joined}`);
    }
  }
  const places = placesOf(specs).filter((key) => !(key in args));
  const command = word === "--" ? places.find((key) => specs[key].kind === "command") : undefined;
  const others = places.filter((key) => key !== command);
  // What follows `--` is the command, but for a name that had to be put there for its dash.
  const wanting = others.filter((key) => specs[key].required).length - placed.length;
  placed.push(...words.splice(0, command ? Math.max(0, wanting) : Infinity));
  for (const key of others) {
    if (placed.length > 0) args[key] = isList(specs[key]) ? placed.splice(0) : placed.shift();
  }
  if (command && words.length + placed.length > 0) {
    if (placed.length > 0 && !specs[others.at(-1)!]?.required) {
      refuse(`${name} has no use for \`${placed[0]}\``);
    }
    args[command] = [...placed.splice(0), ...words];
  }
  if (placed.length > 0) refuse(`${name} has no use for \`${placed[0].slice(0, 80)}\``);
  return args;
}

/** Throws unless `args` has all that `specs` require. */
export function checkComplete(name: string, specs: ArgumentSpecs, args: Invocation["args"]): void {
  const key = missingFrom(specs, args);
  if (key !== undefined) {
    refuse(`${name} needs ${specs[key].named ? flagFor(key) : `a ${key.replaceAll("_", " ")}`}`);
  }
}

/** The first argument that is required and not `given`. */
export function missingFrom(specs: ArgumentSpecs, given: Invocation["args"]): string | undefined {
  return Object.keys(specs).find((name) => specs[name].required && given[name] === undefined);
}
