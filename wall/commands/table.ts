/**
 * The one table of commands. Keys, the help, the palette, the config, the page, `mux w` and its
 * completions are all made from it, so a new command is one entry in one of its parts.
 */

import { BAD_INPUT, MuxError } from "../../system/errors.ts";
import { askFor } from "../dialogs/argument_prompt.ts";
import type { CommandRunner, Viewer } from "../viewer/viewer.ts";
import { checkArguments, describedAs, missingFrom } from "../config/arguments.ts";
import { ARRANGING_COMMANDS } from "./arrangement.ts";
import type { Command } from "./command.ts";
import { COPYING_COMMANDS } from "./copies.ts";
import type { Invocation } from "../config/description.ts";
import { FLOATING_COMMANDS } from "./floats.ts";
import { FOCUS_COMMANDS } from "./focus.ts";
import { LOOKING_COMMANDS } from "./dialogs.ts";
import { QUERY_COMMANDS } from "./queries.ts";
import { REMOTE_COMMANDS } from "./remote.ts";
import { SESSION_COMMANDS } from "./sessions.ts";
import { TAB_COMMANDS } from "./tabs.ts";

export const COMMANDS: Readonly<Record<string, Command>> = {
  ...SESSION_COMMANDS,
  ...TAB_COMMANDS,
  ...LOOKING_COMMANDS,
  ...COPYING_COMMANDS,
  ...FOCUS_COMMANDS,
  ...ARRANGING_COMMANDS,
  ...FLOATING_COMMANDS,
  ...REMOTE_COMMANDS,
  ...QUERY_COMMANDS,
};

/** Checks `invocation` and carries it out. With `asks`, a popup asks for an argument that is missing. */
export function runCommand(
  viewer: Viewer,
  invocation: Invocation,
  asks: boolean,
): ReturnType<Command["run"]> {
  const [name, { args: specs = {}, scope, run }] = describedAs(COMMANDS, invocation.name);
  if (viewer.options.readOnly && scope !== "view") throw new MuxError("this wall is read-only");
  const args = checkArguments(specs, invocation.args), missing = missingFrom(specs, args);
  if (missing === undefined) return run(viewer, args as never);
  if (!asks) {
    throw new MuxError(`${name} needs ${specs[missing].named ? "--" : "a "}${missing}`, {
      status: BAD_INPUT,
    });
  }
  const { focused } = viewer;
  const goOn = (value: unknown): unknown =>
    viewer.focused === focused
      ? viewer.run({ name, args: { ...args, [missing]: value } })
      : viewer.notify("nothing done - the pane that this was for has left");
  viewer.popups.open(askFor(viewer, specs[missing], goOn));
}

/** For a viewer that a person uses. It has no place to print an answer, so that is copied. */
export const RUNNER: CommandRunner = {
  descriptions: COMMANDS,
  async run(viewer, invocation) {
    const answer = await runCommand(viewer, invocation, true);
    if (!answer || COMMANDS[invocation.name]?.scope !== "query") return;
    viewer.copy(`${answer.lines.join("\n")}\n`);
    viewer.notify(`copied ${answer.lines.length} line(s)`);
  },
};
