/** One entry of the table of commands, and what its function needs to find its subjects. */

import { type Host, isSameHost, parseHost, splitTarget } from "../../state/host.ts";
import type { HostNames } from "../../state/host_names.ts";
import { MuxError } from "../../system/errors.ts";
import { nearestPanes } from "../viewer/navigation.ts";
import type { Pane } from "../panes/pane.ts";
import type { Viewer } from "../viewer/viewer.ts";
import type { Tab } from "../model/wall.ts";
import type { ArgumentsOf, ArgumentSpecs, CommandDescription } from "../config/description.ts";

/** What a command gives back: for programs, and for people. */
export interface Answer {
  json: unknown;
  lines: string[];
}

type Outcome = Answer | void;

export interface Command<S extends ArgumentSpecs = ArgumentSpecs> extends CommandDescription {
  args?: S;
  /** What it throws becomes a notice, or a script's error. */
  run(viewer: Viewer, args: ArgumentsOf<S>): Outcome | Promise<Outcome>;
}

/** Gives the function of `entry` the types of its arguments. */
export function command<const S extends ArgumentSpecs = Record<never, never>>(
  entry: Command<S>,
): Command {
  return entry as Command;
}

export const PANE_ARGUMENT = { kind: "pane", help: "the pane, as HOST#SESSION" } as const;
export const TAB_ARGUMENT = { kind: "tab", help: "the tab" } as const;

/** The host and session in `HOST#SESSION`, or in `SESSION` on this machine. */
export function parseTarget(names: HostNames, text: string): { host: Host; session: string } {
  const [host, session] = splitTarget(text);
  return session === undefined
    ? { host: parseHost(names.local), session: host }
    : { host: names.parse(host), session };
}

/** The panes that `text` names, the nearest first; with no text, the focused one. Never none. */
export function panesNamed(viewer: Viewer, text: string | undefined): Pane[] {
  if (text === undefined) {
    if (viewer.focus.pane) return [viewer.focus.pane];
    throw new MuxError("the wall is empty");
  }
  const { host, session } = parseTarget(viewer.wall.names, text);
  const panes = nearestPanes(
    viewer,
    (pane) =>
      isSameHost(pane.host, host) && (pane.name === session || pane.leaf.session === session),
  );
  if (panes.length > 0) return panes;
  throw new MuxError(`no pane shows ${text}`, { hint: "`mux w list` lists the panes" });
}

/** The tab `name`; with none, the one on show. */
export function tabOf({ wall, tab }: Viewer, name?: string): Tab {
  const found = name === undefined ? tab : wall.tabNamed(name);
  if (found) return found;
  throw new MuxError(name === undefined ? "the wall is empty" : `no tab named ${name}`);
}

/** Where `pane` is, for a script. */
export function answerWith({ owner, host, name, tabName, label }: Pane): Answer {
  return {
    json: { tab: tabName, host: owner.names.proper(host.line), session: name },
    lines: [label],
  };
}

/** The words that start `command`. One word that only a shell can read is given to one. */
export function launchWords(command: string[] | undefined): string[] | undefined {
  const isLine = command?.length === 1 && /[\s;&|<>$`*?~]/.test(command[0]);
  return isLine ? ["/bin/sh", "-c", command[0]] : command;
}
