/** Reading and checking a command's arguments, whether they come as words or as JSON. */

import * as v from "valibot";
import { didYouMean } from "../../state/config_errors.ts";
import { checkSessionName } from "../../state/host.ts";
import { BAD_INPUT, MuxError } from "../../system/errors.ts";
import { splitWords } from "../../system/shell_words.ts";
import type { ArgumentSpec, ArgumentSpecs, Descriptions, Invocation } from "./description.ts";

/** Far more than any name, folder or command line that is typed. */
const MAX_ARGUMENT_LENGTH = 64 * 1024;

const Text = v.pipe(v.string(), v.nonEmpty(), v.maxLength(MAX_ARGUMENT_LENGTH));
const Texts = v.array(v.pipe(v.string(), v.maxLength(MAX_ARGUMENT_LENGTH)));
const Digits = v.pipe(v.string(), v.regex(/^\d{1,9}$/), v.transform(Number));

function refuse(message: string): never {
  throw new MuxError(message, { status: BAD_INPUT });
}

/** Whether it takes all the words that are left. */
export function isList({ kind }: ArgumentSpec): boolean {
  return kind === "tabs" || kind === "command";
}

export function isNamed({ kind, named }: ArgumentSpec): boolean {
  return named === true || kind === "flag";
}

/** The command `name`, which may be written with dashes. */
export function describedAs<C>(commands: Readonly<Record<string, C>>, name: string): [string, C] {
  const proper = name.replaceAll("-", "_");
  if (Object.hasOwn(commands, proper)) return [proper, commands[proper]];
  refuse(didYouMean("unknown command", name.slice(0, 80), Object.keys(commands)));
}

function checkValue(name: string, spec: ArgumentSpec, value: unknown): unknown {
  const { kind, choices = [] } = spec;
  const [schema, wanted]: [v.GenericSchema, string] = kind === "flag"
    ? [v.boolean(), "true or false"]
    : kind === "number"
    ? [v.union([v.pipe(v.number(), v.safeInteger(), v.minValue(0)), Digits]), "a whole number"]
    : kind === "port"
    ? [
      v.pipe(v.union([v.number(), Digits]), v.integer(), v.minValue(1), v.maxValue(65535)),
      "a port, from 1 to 65535",
    ]
    : kind === "choice"
    ? [v.picklist(choices), `one of ${choices.join(", ")}`]
    : isList(spec)
    ? [Texts, "a list of words"]
    : [Text, "some text"];
  const { success, output } = v.safeParse(schema, value);
  if (!success) refuse(`${name} must be ${wanted}`);
  if (kind === "name") checkSessionName(output as string);
  if (kind === "tab" || kind === "tab name") checkSessionName(output as string, "tab");
  return Array.isArray(output) && output.length === 0 ? undefined : output;
}

/** `given`, checked against `specs`. One that is required may still be missing. */
export function checkArguments(
  specs: ArgumentSpecs,
  given: Invocation["args"],
): Record<string, unknown> {
  const checked: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(given)) {
    if (!Object.hasOwn(specs, name)) refuse(`there is no argument ${name.slice(0, 80)}`);
    if (value !== undefined) checked[name] = checkValue(name, specs[name], value);
  }
  return checked;
}

/** The first argument that is required and not `given`. */
export function missingFrom(specs: ArgumentSpecs, given: Invocation["args"]): string | undefined {
  return Object.keys(specs).find((name) => specs[name].required && given[name] === undefined);
}

/** A command as a binding writes it. Words may be quoted; all that follows `--` is one, as it stands. */
export function parseInvocation(line: string, commands: Descriptions): Invocation {
  const [, head, tail] = /^(.*?)(?:\s--\s+(.*))?$/s.exec(line.trim())!;
  const words = splitWords(head);
  const [name, { args: specs = {} }] = describedAs(commands, words.shift() ?? "");
  const places = Object.keys(specs).filter((key) =>
    !isNamed(specs[key]) && specs[key].kind !== "command"
  );
  const args: Record<string, unknown> = tail === undefined ? {} : { command: [tail] };
  for (let word; (word = words.shift()) !== undefined;) {
    const isOption = word.startsWith("--"), key = isOption ? word.slice(2) : places.shift();
    if (key === undefined) refuse(`${name} has no use for \`${word}\``);
    if (!Object.hasOwn(specs, key)) refuse(`${name} has no option ${word}`);
    if (isList(specs[key])) args[key] = [word, ...words.splice(0)];
    else if (!isOption) args[key] = word;
    else {args[key] = specs[key].kind === "flag" ||
        (words.shift() ?? refuse(`${word} needs a value`));}
  }
  return { name, args: checkArguments(specs, args) };
}

/** The inverse of {@link parseInvocation}, for people. */
export function formatInvocation({ name, args }: Invocation): string {
  return [name, ...Object.values(args).flat().filter((value) => typeof value !== "boolean")].join(
    " ",
  );
}
