/** One entry of the table of commands. */

import type { Spot, TabRef } from "../../state/layout/edits.ts";
import { newTab, tabOrNew } from "../../state/layout/placement.ts";
import type { PaneNode } from "../../state/layout/tree.ts";
import type {
  ArgumentsOf,
  ArgumentSpec,
  ArgumentSpecs,
  CommandDescription,
  Invocation,
  Scope,
  Subject,
} from "../config/description.ts";
import type { Arrival } from "../model/creation.ts";
import type { Tab, Wall } from "../model/wall.ts";
import type { Pane } from "../panes/pane.ts";
import type { Viewer } from "../viewer/viewer.ts";
import { tabNamed, type Target } from "./target.ts";

/** What a command gives back: for programs, and for people. */
export interface Answer {
  json: unknown;
  lines: string[];
}

type Outcome = Answer | void;

/** A target, with all that a command of that subject and scope is sure to have. */
export type TargetOf<O extends Subject | undefined, C extends Scope = Scope> =
  & Target
  & (O extends "pane" | "tab" ? { pane: Pane; tab: Tab } : unknown)
  & ([C] extends ["view" | "viewer"] ? { viewer: Viewer } : unknown);

export interface Command extends CommandDescription {
  /** What it throws becomes a notice, or a script's error. */
  run(target: Target, args: Invocation["args"]): Outcome | Promise<Outcome>;
}

interface Entry<S extends ArgumentSpecs, O extends Subject | undefined, C extends Scope>
  extends Omit<CommandDescription, "on"> {
  args?: S;
  on?: O;
  scope: C;
  run(target: TargetOf<O, C>, args: ArgumentsOf<S>): Outcome | Promise<Outcome>;
}

export const PANE_ARGUMENT = { kind: "pane", help: "the pane, as HOST#SESSION" } as const;
export const TAB_ARGUMENT = { kind: "tab", help: "the tab" } as const;

/** Gives the function of `entry` its types, and the entry the arguments that name its target. */
export function command<
  C extends Scope,
  const S extends ArgumentSpecs = Record<never, never>,
  O extends Subject | undefined = undefined,
>(entry: Entry<S, O, C>): Command {
  const args: Record<string, ArgumentSpec> = { ...entry.args }, { on } = entry;
  if (on && on !== "tab") {
    args.pane ??= args.command ? { ...PANE_ARGUMENT, named: true } : PANE_ARGUMENT;
  }
  if (on) args.tab ??= on === "tab" ? TAB_ARGUMENT : { ...TAB_ARGUMENT, named: true };
  args.workspace ??= { kind: "workspace", help: "the workspace to act in", named: true };
  return { ...entry, args } as unknown as Command;
}

/** Where `pane` is, for a script. */
export function answerWith(wall: Wall, { host, name, tabId, label, key }: Pane): Answer {
  const tab = wall.tabWithId(tabId)?.name;
  return {
    json: { tab, host: wall.names.proper(host.line), session: name, id: `@${key}` },
    lines: [label],
  };
}

/** Tells the person who has given a command. A script has its answer instead. */
export function tell({ viewer, script }: Target, text: string): void {
  if (!script) viewer?.notify(text);
}

/** The tab that `text` names, or the one that is to be made for it. */
export function destinationOf(target: Target, text: string): TabRef {
  const { key } = target.workspace, tab = tabNamed(target, text, [target.workspace]);
  // By its name, it could be one that the caller may not see.
  return !tab && target.script?.host ? newTab(text, key) : tabOrNew(tab, text, key);
}

/** Adds a pane where `place` says. A viewer gives it its size and the keyboard before its session exists. */
export function arrivalAt(
  { wall, viewer, area }: Target,
  place: (node: PaneNode) => Spot,
  zoom?: boolean,
): Arrival {
  return {
    area,
    add(node): Pane {
      const pane = wall.add(node, place(node));
      viewer?.focusOn(pane, zoom);
      return pane;
    },
  };
}

/** The words that start `command`. One word that only a shell can read is given to one. */
export function launchWords(command: string[] | undefined): string[] | undefined {
  const isLine = command?.length === 1 && /[\s;&|<>$`*?~]/.test(command[0]);
  return isLine ? ["/bin/sh", "-c", command[0]] : command;
}
