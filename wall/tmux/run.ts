/** Running tmux's commands. */

import { MuxError } from "../../system/errors.ts";
import { TMUX_BUFFER_COMMANDS } from "./buffers.ts";
import { type TmuxCommands, TmuxContext, type TmuxWorld } from "./context.ts";
import { TMUX_CONTROL_COMMANDS } from "./control.ts";
import { kill } from "./creation.ts";
import { NO_FACTS } from "./facts.ts";
import { TMUX_OPTION_COMMANDS } from "./options.ts";
import { TMUX_PANE_COMMANDS } from "./panes.ts";
import { TMUX_SESSION_COMMANDS } from "./sessions.ts";
import { Flags, parseStatements } from "./syntax.ts";
import { TMUX_WINDOW_COMMANDS } from "./windows.ts";

/** Of hooks, conditions and files that run further commands. */
const MAX_NESTING = 20;

export const TMUX_COMMANDS: TmuxCommands = {
  ...TMUX_SESSION_COMMANDS,
  ...TMUX_WINDOW_COMMANDS,
  ...TMUX_PANE_COMMANDS,
  ...TMUX_BUFFER_COMMANDS,
  ...TMUX_OPTION_COMMANDS,
  ...TMUX_CONTROL_COMMANDS,
};

/** tmux's commands that mux lacks, each with its alias. */
const LACKING =
  `bind-key:bind unbind-key:unbind choose-client clock-mode customize-mode display-menu:menu display-panes:displayp
  find-window:findw link-window:linkw unlink-window:unlinkw list-commands:lscm lock-client:lockc lock-server:lock lock-session:locks
  pipe-pane:pipep server-access show-messages:showmsgs show-prompt-history:showphist clear-prompt-history:clearphist
  suspend-client:suspendc`.split(/\s+/).map((entry) => entry.split(":"));

/** The full name of the tmux command that `word` is, is the alias of, or starts. */
export function fullNameOf(word: string): string {
  const all = [
    ...Object.entries(TMUX_COMMANDS).map(([name, { alias }]) => [name, alias]),
    ...LACKING,
  ];
  const exact = all.find((names) => names.includes(word.replace(/^split(-pane|p)$/, "splitw")));
  const fitting = (exact ? [exact] : all.filter(([name]) => name!.startsWith(word))).map(([name]) =>
    name!
  ).sort();
  if (fitting.length === 1) return fitting[0];
  throw new MuxError(
    fitting.length === 0
      ? `unknown command: ${word}`
      : `ambiguous command: ${word}, could be: ${fitting.join(", ")}`,
  );
}

/** Throws if mux lacks the command, or one of its flags. */
export function readCommand([word, ...words]: readonly string[]): { name: string; flags: Flags } {
  const name = fullNameOf(word), command = TMUX_COMMANDS[name];
  if (command) return { name, flags: new Flags(name, command.flags, words) };
  throw new MuxError(
    `mux does not have ${name}${/bind/.test(name) ? "; keys are set in config.toml" : ""}`,
  );
}

/** With nobody there to see them, panes whose programs have exited go, unless they are to remain. */
async function sweep(context: TmuxContext): Promise<void> {
  const { view } = context,
    dead = view.spots.filter((at) => at.pane.isDead && view.option("remain-on-exit", at) === "off");
  if (context.world.isSeparate && dead.length > 0) await kill(context, dead);
}

/** A caller whose own session is in no tab must not type in, or end, whatever has the focus. */
function checkAimed({ view, world, focus }: TmuxContext, name: string, flags: Flags): void {
  const isAstray = !world.isSeparate && (world.asker.uid ?? world.asker.paneId) &&
    view.own.length === 0;
  if (isAstray && !focus && !flags.get("t") && /^(send|paste|kill|respawn|clear)-/.test(name)) {
    throw new MuxError(`this session has no pane in a tab, so ${name} needs -t`);
  }
}

/** Runs `commands` up to the first that fails. None runs unless all can be read. Returns the last status. */
export async function runTmux(world: TmuxWorld, commands: readonly string[][]): Promise<number> {
  const context = new TmuxContext(world, NO_FACTS), { view } = context;
  let depth = 0, status = 0, isInHook = false;
  const runAll = async (all: readonly string[][]): Promise<void> => {
    for (const { name, flags } of all.map(readCommand)) {
      const { startsServer, run } = TMUX_COMMANDS[name];
      if (!startsServer && !view.current) {
        throw new MuxError(`no server running on ${world.asker.socket}`);
      }
      if (name !== "kill-server") checkAimed(context, name, flags);
      context.subject = undefined;
      status = await run(context, flags) ?? 0;
      if (context.focus && !view.spots.some(({ pane }) => view.paneId(pane) === context.focus)) {
        context.focus = undefined;
      }
      if (isInHook || name === "kill-server") continue;
      isInHook = true;
      await context.fire(`after-${name}`, context.find(context.subject ?? "") ?? view.current)
        .finally(() => isInHook = false);
    }
  };
  context.runLine = async (line, at) => {
    const { focus } = context;
    if (depth >= MAX_NESTING) throw new MuxError("too many nested commands");
    depth++;
    context.focus = at ? view.paneId(at.pane) : focus;
    await runAll(parseStatements(line, world.asker.variable).flatMap(({ commands }) => commands))
      .finally(() => (depth--, context.focus = focus));
  };
  commands.forEach(readCommand);
  await context.note();
  const [cols, rows] = view.notes.get("size")?.split(" ").map(Number) ?? [];
  if (cols) world.resize({ cols, rows });
  await context.look();
  await sweep(context);
  await runAll(commands);
  return status;
}
