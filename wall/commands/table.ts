/**
 * The one table of commands. Keys, the help, the palette, the config, the page, `mux w` and its
 * completions are all made from it, so a new command is one entry in one of its parts.
 */

import type { LayoutStore } from "../../state/layout/store.ts";
import { MuxError } from "../../system/errors.ts";
import { loadCode } from "../../system/unpacked.ts";
import { checkArguments, describedAs } from "../config/arguments.ts";
import type { CommandDescription, Invocation } from "../config/description.ts";
import { checkComplete, missingFrom } from "../config/words.ts";
import { askFor } from "../dialogs/argument_prompt.ts";
import type { CommandRunner } from "../viewer/viewer.ts";
import { ARRANGING_COMMANDS } from "./arrangement.ts";
import { type Command, command } from "./command.ts";
import { COPYING_COMMANDS } from "./copies.ts";
import { LOOKING_COMMANDS } from "./dialogs.ts";
import { EXACT_COMMANDS } from "./exact.ts";
import { FLEET_COMMANDS } from "./fleet.ts";
import { FLOATING_COMMANDS } from "./floats.ts";
import { FOCUS_COMMANDS } from "./focus.ts";
import { PAGE_COMMANDS } from "./page.ts";
import { QUERY_COMMANDS } from "./queries.ts";
import { REMOTE_COMMANDS } from "./remote.ts";
import { SESSION_COMMANDS } from "./sessions.ts";
import { TAB_COMMANDS } from "./tabs.ts";
import { findTarget, type Origin, quietly } from "./target.ts";
import { WORKSPACE_COMMANDS, workspaceNamed } from "./workspaces.ts";

export const COMMANDS: Readonly<Record<string, Command>> = {
  ...SESSION_COMMANDS,
  ...TAB_COMMANDS,
  ...WORKSPACE_COMMANDS,
  ...LOOKING_COMMANDS,
  ...COPYING_COMMANDS,
  ...FOCUS_COMMANDS,
  ...ARRANGING_COMMANDS,
  ...FLOATING_COMMANDS,
  ...REMOTE_COMMANDS,
  ...QUERY_COMMANDS,
  ...PAGE_COMMANDS,
  ...EXACT_COMMANDS,
  ...FLEET_COMMANDS,
  tmux: command({
    help: "run a tmux command",
    args: { line: { kind: "line", help: "the tmux command", required: true } },
    scope: "viewer",
    async run(target, { line }): Promise<void> {
      const { wall, viewer, area } = target,
        { runTmuxLine } = await loadCode(() => import("./tmux.ts"));
      await runTmuxLine(target, line, async (invocation) => {
        const origin = { wall, viewer, area, focus: viewer.focused };
        return await runCommand(quietly(origin, COMMANDS[invocation.name]), invocation);
      });
    },
  }),
};

/** Checks `invocation`, and carries it out on its target. A person is asked for an argument that is missing. */
export function runCommand(origin: Origin, invocation: Invocation): ReturnType<Command["run"]> {
  const [name, command] = describedAs(COMMANDS, invocation.name),
    { args: specs = {}, scope } = command;
  const { viewer, script, focus } = origin;
  if (viewer?.options.readOnly && scope !== "view") throw new MuxError("this wall is read-only");
  if (!viewer && needsViewer(command)) {
    throw new MuxError(`${name} needs an open wall`, { hint: "`mux` opens one" });
  }
  const args = checkArguments(specs, invocation.args), missing = missingFrom(specs, args);
  if (viewer && !script && missing !== undefined) {
    const goOn = (value: unknown): unknown =>
      viewer.run({ name, args: { ...args, [missing]: value } }, focus);
    return viewer.popups.open(askFor(viewer, specs[missing], goOn));
  }
  checkComplete(name, specs, args);
  const run = (named?: LayoutStore): ReturnType<Command["run"]> =>
    command.run(findTarget({ ...origin, named }, name, command, args), args);
  const text = args.workspace as string | undefined;
  return text === undefined
    ? run()
    : workspaceNamed(origin, text, command.on === "place").then(run);
}

function needsViewer({ scope }: CommandDescription): boolean {
  return scope === "view" || scope === "viewer";
}

/** For a viewer that a person uses. It has no place to print an answer, so that is copied. */
export const RUNNER: CommandRunner = {
  descriptions: COMMANDS,
  async run(viewer, invocation, focus) {
    const { wall, arrangement: { area } } = viewer;
    const answer = await runCommand({ wall, viewer, area, focus }, invocation);
    if (!answer || COMMANDS[invocation.name]?.scope !== "query") return;
    viewer.clipboard.copy(`${answer.lines.join("\n")}\n`);
    viewer.notify(`copied ${answer.lines.length} line(s)`);
  },
};
