/** `mux manual`: the manual page, made from the tables of commands. */

import { DEFAULT_CONFIG } from "../state/config.ts";
import { VERSION } from "../system/program.ts";
import { COMMANDS } from "../wall/commands/table.ts";
import { listKeys } from "../wall/config/key_list.ts";
import { makeKeymap } from "../wall/config/keymap.ts";
import {
  choicesFor,
  commandName,
  type CommandSpec,
  loadGroups,
  type OptionSpec,
} from "./command_spec.ts";
import { print } from "./report.ts";

/** `text` as roff, in which nothing is a request or an escape. */
function plain(text: string): string {
  return `\\&${
    text.replaceAll("\\", "\\e").replaceAll("-", "\\-").replaceAll("'", "\\(aq").replaceAll(
      "`",
      "\\(ga",
    )
  }`;
}

function item(term: string, meaning: string): string[] {
  return [".TP", `\\fB${plain(term)}\\fR`, plain(meaning)];
}

/** An option that all of a group's commands have is told once, with the group. */
function describe(path: string, spec: CommandSpec, told: readonly OptionSpec[] = []): string[] {
  const { usage, help, options = [], commands = [] } = spec;
  const shown = commands.filter(({ hidden }) => !hidden),
    isIn = (list: readonly OptionSpec[] = [], { flags, help }: OptionSpec): boolean =>
      list.some((one) => one.flags === flags && one.help === help);
  const common =
    shown[0]?.options?.filter((option) => shown.every(({ options }) => isIn(options, option))) ??
      [];
  const choices = usage.split(" ").slice(1).map((flags) => ({
    flags,
    help: choicesFor(spec, flags),
  }));
  const own = [...choices, ...options, ...common].filter((option) =>
    option.help && !isIn(told, option)
  );
  return [
    ...item(`${path} ${usage}`.trim(), help),
    ...own.length > 0 ? [".RS", ...own.flatMap(({ flags, help }) => item(flags, help)), ".RE"] : [],
    ...shown.flatMap((command) =>
      describe(`${path} ${commandName({ usage, help })}`.trim(), command, common)
    ),
  ];
}

export async function printManual(table: CommandSpec): Promise<void> {
  const root = await loadGroups(table, table.commands!.map(commandName));
  const keys = listKeys(makeKeymap(DEFAULT_CONFIG, COMMANDS).chords, COMMANDS);
  print([
    `.TH MUX 1 "" "mux ${VERSION}"`,
    ".nh",
    ".SH NAME",
    "mux \\- one wall of terminal panes over every machine you work on",
    ".SH DESCRIPTION",
    plain(
      "A daemon on each machine keeps sessions alive. mux tiles them in tabs, from this machine and " +
        "from any host that ssh or QUIC reaches. Every command takes --help, and mux -V prints the version.",
    ),
    ".SH COMMANDS",
    ...describe("", root),
    ".SH KEYS",
    plain("In the wall, press Ctrl-\\ and then:"),
    ...keys.flatMap(([names, does]) => item(names, does)),
    ".SH ENVIRONMENT",
    ...item("MUX_SOCK", "the local daemon's socket; by default /tmp/mux-UID/default.sock"),
    ...item("MUX_SSH", "the ssh command, or builtin for mux's own client"),
    ...item("MUX_SESSION", "set inside a session, to the name that it started with"),
    ...item("NO_COLOR", "when set, mux's own drawing has no colour"),
    ".SH EXIT STATUS",
    plain("0 for success, 1 for a failure, 2 for bad usage or a bad file, and 124 for a timeout."),
    ".SH FILES",
    ...item("~/.config/mux/config.toml", "settings and key bindings; XDG_CONFIG_HOME moves it"),
    ...item(
      "~/.local/state/mux/",
      "hosts, the layout, saved sessions and logs; XDG_STATE_HOME moves it",
    ),
    ...item("~/.cache/mux/", "the unpacked executable; XDG_CACHE_HOME moves it"),
    ...item("mux.layout", "a project's tabs, for mux up"),
    ".SH SEE ALSO",
    plain("The docs folder of mux's source has the whole manual, with the config's settings."),
  ]);
}
