/** Checking a command's arguments, whether they have come as words or as JSON. */

import { didYouMean } from "../../state/config_errors.ts";
import { checkSessionName } from "../../state/host.ts";
import { checkTabName } from "../../state/layout/layout.ts";
import { BAD_INPUT, MuxError } from "../../system/errors.ts";
import { splitWords } from "../../system/shell_words.ts";
import type {
  ArgumentKind,
  ArgumentSpec,
  ArgumentSpecs,
  Descriptions,
  Invocation,
} from "./description.ts";
import { isList, sortWords } from "./words.ts";

/** Far more than any name, folder or command line that is typed. */
const MAX_ARGUMENT_LENGTH = 1024 * 1024;

/** Their commands know what an empty one means. */
const MAY_BE_EMPTY: readonly ArgumentKind[] = [
  "command",
  "text",
  "file",
  "session name",
  "new host",
  "recorded host",
];

function refuse(message: string): never {
  throw new MuxError(message, { status: BAD_INPUT });
}

/** The command `name`, which may be written with dashes. */
export function describedAs<C>(commands: Readonly<Record<string, C>>, name: string): [string, C] {
  const proper = [name, name.replaceAll("-", "_")].find((one) => Object.hasOwn(commands, one));
  if (proper !== undefined) return [proper, commands[proper]];
  refuse(didYouMean("unknown command", name.slice(0, 80), Object.keys(commands)));
}

function checkValue(name: string, { kind, choices = [] }: ArgumentSpec, value: unknown): unknown {
  if (kind === "flag") {
    return typeof value === "boolean" ? value : refuse(`${name} must be true or false`);
  }
  const text = typeof value === "number" ? `${value}` : value;
  if (kind === "number" || kind === "port") {
    const number = typeof text === "string" && /^\d{1,9}$/.test(text) ? Number(text) : NaN;
    if (kind === "number" ? number >= 0 : number >= 1 && number <= 65535) return number;
    refuse(`${name} must be ${kind === "number" ? "a whole number" : "a port, from 1 to 65535"}`);
  }
  if (kind === "choice" && !choices.includes(text as string)) {
    refuse(`${name} must be one of ${choices.join(", ")}`);
  }
  const isText = typeof text === "string" && text.length <= MAX_ARGUMENT_LENGTH;
  if (!isText || (text === "" && !MAY_BE_EMPTY.includes(kind))) refuse(`${name} must be some text`);
  if (kind === "name") return checkSessionName(text);
  return kind === "tab name" || kind === "destination" ? checkTabName(text) : text;
}

/** `given`, checked against `specs`, and with their fallbacks. One that is required may still be missing. */
export function checkArguments(
  specs: ArgumentSpecs,
  given: Invocation["args"],
): Record<string, unknown> {
  const stranger = Object.keys(given).find((name) => !Object.hasOwn(specs, name));
  if (stranger !== undefined) refuse(`there is no argument ${stranger.slice(0, 80)}`);
  const checked: Record<string, unknown> = {};
  for (const [name, spec] of Object.entries(specs)) {
    const value = given[name] ?? spec.fallback;
    const values = (isList(spec) ? [value ?? []].flat() : value === undefined ? [] : [value])
      .map((one) => checkValue(name, spec, one));
    if (values.length > 0) checked[name] = isList(spec) ? values : values[0];
  }
  return checked;
}

/** A command as a binding writes it. Words may be quoted; all that follows `--` is one, as it stands. */
export function parseInvocation(line: string, commands: Descriptions): Invocation {
  const [, head, tail] = /^(.*?)(?:\s--\s+(.*))?$/s.exec(line.trim())!;
  const [word = "", ...words] = splitWords(head);
  const [name, { args: specs = {} }] = describedAs(commands, word);
  if (specs.line?.kind === "line") {
    return {
      name,
      args: checkArguments(specs, { line: line.trim().slice(word.length).trim() || undefined }),
    };
  }
  const args = sortWords(name, specs, tail === undefined ? words : [...words, "--", tail]);
  return { name, args: checkArguments(specs, args) };
}

/** The inverse of {@link parseInvocation}, for people. */
export function formatInvocation({ name, args }: Invocation): string {
  return [name, ...Object.values(args).flat().filter((value) => typeof value !== "boolean")].join(
    " ",
  );
}
