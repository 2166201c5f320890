/** What a new pane runs, where, and with which variables. */

import { LOCAL } from "../../state/host_names.ts";
import { homeFolder, statOf } from "../../system/paths.ts";
import { printable } from "../../term/screen/unicode.ts";
import { paneOf, type TmuxContext } from "./context.ts";
import { type Position, programOf } from "./facts.ts";
import { type Flags, quoteArgument } from "./syntax.ts";

/** The arguments of mux's commands for a session that tmux would start with `flags`, near `at` and on `host`. */
export function launchFor(
  context: TmuxContext,
  flags: Flags,
  at: Position | undefined,
  host: string,
): Record<string, unknown> {
  const { view, world } = context, given = flags.get("c") && context.expand(flags.get("c")!, at);
  const { words } = flags,
    line = words.length === 1
      ? words[0]
      : words.length === 0
      ? view.option("default-command", at)
      : "";
  const isHere = host === LOCAL, folder = isHere ? world.folder : undefined;
  const wanted = given && folder && !given.startsWith("/") ? `${folder}/${given}` : given || folder;
  const shell = isHere ? view.option("default-shell", at)! : "/bin/sh",
    isOtherShell = isHere && shell !== view.usual("default-shell");
  // This machine's variables may be secrets, and mean nothing on another.
  const variables = Object.entries(isHere ? context.variablesFor(at) : {}).map((pair) =>
    pair.join("=")
  );
  return {
    cwd: !wanted || !isHere || statOf(wanted)?.isDirectory ? wanted : homeFolder(),
    command: line
      ? [shell, "-c", line]
      : words.length > 1
      ? words
      : isOtherShell
      ? [shell, "-l"]
      : undefined,
    env: [...variables, ...flags.all("e")],
    remain: view.option("remain-on-exit", at) === "on",
  };
}

/** Notes how the pane in `answer` was started, and prints it if `-P` asks. */
export async function created(
  context: TmuxContext,
  flags: Flags,
  answer: unknown,
  launch: Record<string, unknown>,
  usual: string,
): Promise<Position | undefined> {
  const { view } = context, at = context.find((answer as { id: string }).id);
  if (!at) return undefined;
  const id = view.paneId(at.pane);
  context.subject = at.pane.key;
  await context.note({
    [`command ${id}`]: flags.words.map(quoteArgument).join(" "),
    [`path ${id}`]: `${launch.cwd ?? at.pane.folder}`,
  });
  if (flags.has("P")) context.world.print(`${context.expand(flags.get("F") ?? usual, at)}\n`);
  return at;
}

/** What a window is called until it is named. */
export function windowNameFor(
  context: TmuxContext,
  flags: Flags,
  at: Position | undefined,
): string {
  const given = flags.get("n") && context.expand(flags.get("n")!, at);
  return printable(given || programOf(flags.words[0] ?? context.view.option("default-shell", at)!))
    .trim() || "sh";
}

/** Makes `at` the active pane of its window and, with `isShown`, that the current window. */
export async function select(context: TmuxContext, at: Position, isShown: boolean): Promise<void> {
  const { view } = context,
    { workspace, tab, pane } = at,
    before = view.within(workspace).tab,
    active = view.within(workspace, tab).pane;
  await context.note({
    ...active !== pane && { [`last ${tab.id}`]: active.key },
    ...isShown && before !== tab && { [`last ${workspace.key}`]: before.id },
  });
  await context.mux("select", { ...paneOf(at), within: isShown ? "workspace" : "tab" });
  context.focus = view.paneId(pane);
}

/** Ends the sessions of `panes`, and takes those off the wall. */
export async function kill(context: TmuxContext, panes: readonly Position[]): Promise<void> {
  await keepIndexes(context);
  // Its own last, since it does not outlive that.
  for (
    const at of panes.toSorted((a, b) =>
      +(a.pane.uid === context.world.asker.uid) - +(b.pane.uid === context.world.asker.uid)
    )
  ) {
    if (at.tab.isZoomed && at.pane.isActive) await context.world.run("zoom", paneOf(at));
    await context.world.run("end", { ...paneOf(at), force: true, remove: true });
  }
  await context.look();
}

/** Notes each window's index, so that those which stay keep theirs when one goes. */
export async function keepIndexes(context: TmuxContext): Promise<void> {
  const { view } = context;
  const changes = view.sessions.flatMap((workspace) => {
    const renumbers = view.option("renumber-windows", view.within(workspace)) === "on";
    return [...view.indexes(workspace)].map((
      [{ id }, index],
    ) => [`index ${id}`, renumbers ? null : `${index}`]);
  });
  await context.note(Object.fromEntries(changes));
}
