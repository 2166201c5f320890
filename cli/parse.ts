/** Runs a command line through the table of commands. */

import { BAD_INPUT, MuxError } from "../system/errors.ts";
import { VERSION } from "../system/program.ts";
import { checkArguments, describedAs } from "../wall/config/arguments.ts";
import { checkComplete, sortWords } from "../wall/config/words.ts";
import { callCommand, commandsOf, findCommand, shownCommands } from "./command_spec.ts";
import { ROOT } from "./commands.ts";
import { print } from "./report.ts";

/** Adds a hint to `error` if `word` was taken for a host, and is one slip away from a command. */
async function withSlipHint(error: MuxError, word = ""): Promise<MuxError> {
  const { distance } = await import("fastest-levenshtein");
  const names = (await shownCommands(ROOT)).map(([name]) => name);
  const meant = names.find((name) => name.length > 1 && distance(name, word) === 1);
  if (!meant || names.includes(word)) return error;
  const hint = `that word was taken for a host; did you mean \`mux ${meant}\`?`;
  return new MuxError(error.message, { ...error, hint });
}

/** Returns the exit status. */
export async function runCommandLine(words: string[]): Promise<number> {
  const wantsHelp = words[0] === "help";
  const { spec, path, rest } = await findCommand(ROOT, wantsHelp ? words.slice(1) : words);
  const options = rest.includes("--") ? rest.slice(0, rest.indexOf("--")) : rest;
  const help = async (): Promise<string[]> => (await import("./usage.ts")).helpFor(path, spec);
  if (spec === ROOT && (options.includes("--version") || options.includes("-V"))) {
    return print([`mux ${VERSION}`]), 0;
  }
  if (wantsHelp || options.includes("--help") || options.includes("-h")) {
    return print(await help()), 0;
  }
  if (!spec.load && rest.length === 0) {
    return console.error("%s", (await help()).join("\n")), BAD_INPUT;
  }
  try {
    if (spec !== ROOT && spec.commands && rest.length > 0) {
      describedAs(await commandsOf(spec), rest[0]);
    }
    const { args: specs = {}, takesDashes } = spec, name = path.at(-1)!;
    const args = checkArguments(specs, sortWords(name, specs, rest, takesDashes));
    checkComplete(name, specs, args);
    const status = await callCommand(spec, args);
    return typeof status === "number" ? status : 0;
  } catch (error) {
    if (!(error instanceof MuxError)) throw error;
    if (error.code === "lost") throw await withSlipHint(error, words[0]);
    if (error.code !== "usage") throw error;
    throw new MuxError(error.message, { ...error, hint: "add --help to see the usage" });
  }
}
