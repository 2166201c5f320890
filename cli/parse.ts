/** Runs a command line through the table of commands. The only file that knows `commander`. */

import { Command, CommanderError, Option } from "commander";
import { distance } from "fastest-levenshtein";
import { BAD_INPUT, MuxError } from "../system/errors.ts";
import { ARGUMENTS, VERSION } from "../system/program.ts";
import { printable } from "../term/screen/unicode.ts";
import { choicesFor, commandName, type CommandSpec, loadGroups } from "./command_spec.ts";
import { ROOT } from "./commands.ts";
import { recordedHosts } from "./recorded_hosts.ts";

function define(command: Command, spec: CommandSpec, finish: (result: unknown) => void): void {
  const [name, ...words] = spec.usage.split(" ");
  command.name(name).description(spec.help).allowUnknownOption(spec.rawArguments ?? false);
  if (spec.alias) command.alias(spec.alias);
  for (const word of words) command.argument(word, choicesFor(spec, word));
  for (const { flags, help, fallback, repeats } of spec.options ?? []) {
    const option = new Option(flags, help);
    if (fallback !== undefined) option.default(fallback);
    if (repeats) option.argParser((value, earlier: string[] = []) => [...earlier, value]);
    command.addOption(option);
  }
  for (const child of spec.commands ?? []) {
    define(command.command(commandName(child), { hidden: child.hidden }), child, finish);
  }
  const { load } = spec;
  if (load) {
    command.action(async (...args) => {
      const dashes = ARGUMENTS.indexOf("--");
      // The parser drops the `--`, and adds what follows to the list before it.
      if (spec.takesCommand && dashes >= 0) {
        args.at(-2).command = args[0].splice(args[0].length - (ARGUMENTS.length - dashes - 1));
      }
      finish(await (await load())(...args as never[]));
    });
  }
}

/** The commands of the first release. A later one gives way to a host of its name. */
const FIRST_COMMANDS = [
  "ls",
  "hosts",
  "a",
  "d",
  "web",
  "pair",
  "install",
  "doctor",
  "completions",
  "licences",
  "askpass",
];

function withoutHostsName(root: CommandSpec, [word, ...others]: string[]): CommandSpec {
  const isLater = (spec: CommandSpec): boolean =>
    commandName(spec) === word && !FIRST_COMMANDS.includes(word);
  const isHost = others.length === 0 && root.commands!.some(isLater) &&
    recordedHosts().some(({ line }) => line === word);
  return isHost ? { ...root, commands: root.commands!.filter((spec) => !isLater(spec)) } : root;
}

/** Adds a hint to `error` if `word` was taken for a host, and is one slip away from a command. */
function withSlipHint(error: unknown, word = ""): unknown {
  const names = ROOT.commands!.filter(({ hidden }) => !hidden).map(commandName);
  const meant = names.find((name) => name.length > 1 && distance(name, word) === 1);
  if (!(error instanceof MuxError) || error.code !== "lost" || !meant || names.includes(word)) {
    return error;
  }
  const hint = `that word was taken for a host; did you mean \`mux ${meant}\`?`;
  return new MuxError(error.message, { ...error, hint });
}

/** Returns the exit status. */
export async function runCommandLine(args: string[]): Promise<number> {
  // The parser's own `help` goes only one command deep.
  if (args[0] === "help" && args.length > 2) args = [...args.slice(1), "--help"];
  let status = 0;
  const program = new Command().exitOverride().enablePositionalOptions()
    .version(`mux ${VERSION}`, "-V, --version", "print the version")
    .showHelpAfterError("add --help to see the usage")
    .configureOutput({
      outputError: (text, write) =>
        write(text.replace(/^error:/, "mux:").split("\n").map(printable).join("\n")),
    });
  define(
    program,
    await loadGroups(withoutHostsName(ROOT, args), args.slice(0, 2)),
    (result) => status = typeof result === "number" ? result : 0,
  );
  program.helpCommand(true);
  try {
    await program.parseAsync(args, { from: "user" });
    return status;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : BAD_INPUT;
    throw withSlipHint(error, args[0]);
  }
}
