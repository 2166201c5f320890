/** What `--help` and the manual page say of a command. */

import type { ArgumentSpec } from "../wall/config/description.ts";
import { flagFor, isList, isNamed, placesOf } from "../wall/config/words.ts";
import { type CommandSpec, shownCommands } from "./command_spec.ts";

const WIDTH = 100;

/** A term, and what it means. */
export type Item = [term: string, meaning: string];

function placeholderOf(key: string, spec: ArgumentSpec): string {
  const word = key.replaceAll("_", "-") + (isList(spec) ? "..." : "");
  return spec.required ? `<${word}>` : `[${word}]`;
}

/** The command's name, then the arguments that go by their place. */
export function usageOf(name: string, { args = {} }: CommandSpec): string {
  return [name, ...placesOf(args).map((key) => placeholderOf(key, args[key]))].join(" ");
}

export function argumentsOf({ args = {} }: CommandSpec): Item[] {
  return Object.entries(args).map(([key, spec]) => {
    const { kind, short, help, choices, fallback } = spec;
    const word = /^(tab|pane|host|folder)$/.test(kind) ? kind : key.split("_").at(-1);
    const flags = `${short ? `-${short}, ` : ""}${flagFor(key)}${
      kind === "flag" ? "" : ` <${word}>`
    }`;
    const meaning = help + (choices ? `: ${choices.join(", ")}` : "") +
      (fallback ? ` (default: ${fallback})` : "");
    return [isNamed(spec) ? flags : placeholderOf(key, spec), meaning];
  });
}

function section(title: string, items: readonly Item[]): string[] {
  const indent = Math.min(40, Math.max(...items.map(([term]) => term.length))) + 4;
  const wrapping = new RegExp(`\\S.{0,${WIDTH - indent - 1}}(?=\\s|$)|\\S+`, "g");
  const lines = items.flatMap(([term, meaning]) =>
    (meaning.match(wrapping) ?? [""]).map((part, i) =>
      (i === 0 ? `  ${term}  ` : "").padEnd(indent) + part
    )
  );
  return lines.length > 0 ? ["", title, ...lines] : [];
}

/** The help of the command at `path`. */
export async function helpFor(path: readonly string[], spec: CommandSpec): Promise<string[]> {
  const commands = await shownCommands(spec), all = argumentsOf(spec);
  const options = all.filter(([term]) => term.startsWith("-"));
  if (path.length === 1) options.unshift(["-V, --version", "print the version"]);
  return [
    `Usage: ${usageOf(`${path.join(" ")} [options]`, spec)}${
      commands.length > 0 ? " [command]" : ""
    }`,
    "",
    spec.help,
    ...section("Arguments:", all.filter(([term]) => !term.startsWith("-"))),
    ...section("Options:", [...options, ["-h, --help", "show this help"]]),
    ...section("Commands:", commands.map(([name, one]) => [usageOf(name, one), one.help])),
  ];
}
