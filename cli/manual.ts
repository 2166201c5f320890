/** `mux manual`: the manual page, made from the tables of commands. */

import { DEFAULT_CONFIG } from "../state/config.ts";
import { VERSION } from "../system/program.ts";
import { COMMANDS } from "../wall/commands/table.ts";
import { listKeys } from "../wall/config/key_list.ts";
import { makeKeymap } from "../wall/config/keymap.ts";
import { type CommandSpec, shownCommands } from "./command_spec.ts";
import { print } from "./report.ts";
import { argumentsOf, type Item, usageOf } from "./usage.ts";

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
async function describe(
  path: string,
  spec: CommandSpec,
  told: readonly Item[] = [],
): Promise<string[]> {
  const commands = await shownCommands(spec), lists = commands.map(([, one]) => argumentsOf(one));
  const isIn = (list: readonly Item[], item: Item): boolean =>
    list.some((one) => `${one}` === `${item}`);
  const common =
    lists[0]?.filter((item) =>
      item[0].startsWith("-") && lists.every((list) => isIn(list, item))
    ) ?? [];
  const own = [...argumentsOf(spec), ...common].filter((item) => !isIn(told, item));
  return [
    ...item(usageOf(path, spec), spec.help),
    ...own.length > 0 ? [".RS", ...own.flatMap((one) => item(...one)), ".RE"] : [],
    ...(await Promise.all(commands.map(([name, one]) => describe(`${path} ${name}`, one, common))))
      .flat(),
  ];
}

export async function printManual(root: CommandSpec): Promise<void> {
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
    ...await describe("mux", root),
    ".SH KEYS",
    plain("In the wall, press Ctrl-\\ and then:"),
    ...keys.flatMap(([names, does]) => item(names, does)),
    ".SH ENVIRONMENT",
    ...item("MUX_SOCK", "the local daemon's socket; by default /tmp/mux-UID/default.sock"),
    ...item("MUX_SSH", "the ssh command, or builtin for mux's own client"),
    ...item("MUX_SESSION", "set inside a session, to the name that it started with"),
    ...item("MUX_SESSION_ID", "set inside a session, to its lasting id"),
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
