/** Running tmux's commands. */

import { MuxError } from "../../system/errors.ts";
import { TMUX_BUFFER_COMMANDS } from "./buffers.ts";
import { type TmuxCommands, TmuxContext, type TmuxWorld } from "./context.ts";
import { TMUX_CONTROL_COMMANDS } from "./control.ts";
import { kill } from "./creation.ts";
import { NO_FACTS } from "./facts.ts";
import { TMUX_OPTION_COMMANDS } from "./options.ts";
import { TMUX_PANE_COMMANDS } from "./panes.ts";
import { settingsIn } from "./server_config.ts";
import { TMUX_SESSION_COMMANDS } from "./sessions.ts";
import { Flags, parseStatements, quoteArgument } from "./syntax.ts";
import { TMUX_WINDOW_COMMANDS } from "./windows.ts";

/** Of hooks, conditions and files that run further commands. */
const MAX_NESTING = 20;

const MOVES_FOCUS =
  /^(new|split|select|last|next|previous|join|move|break|swap|rotate)-(window|pane)$/;

const TMUX_COMMANDS: TmuxCommands = {
  ...TMUX_SESSION_COMMANDS,
  ...TMUX_WINDOW_COMMANDS,
  ...TMUX_PANE_COMMANDS,
  ...TMUX_BUFFER_COMMANDS,
  ...TMUX_OPTION_COMMANDS,
  ...TMUX_CONTROL_COMMANDS,
  "list-commands": {
    alias: "lscm",
    flags: "",
    startsServer: true,
    run({ world }, { words: [wanted] }) {
      const names = wanted === undefined
        ? Object.keys(TMUX_COMMANDS).sort()
        : [readCommand([wanted]).name];
      world.print(
        names.map((name) => {
          const { alias, flags } = TMUX_COMMANDS[name];
          const usage = flags.replace(
            /(\w)(:?)/g,
            (_, letter, value) => ` [-${letter}${value && " value"}]`,
          );
          return `${name}${alias ? ` (${alias})` : ""}${usage}\n`;
        }).join(""),
      );
    },
  },
};

/** tmux's commands that mux lacks, each with its alias. */
const LACKING =
  `bind-key:bind unbind-key:unbind choose-client clock-mode customize-mode display-menu:menu display-panes:displayp
  find-window:findw link-window:linkw unlink-window:unlinkw lock-client:lockc lock-server:lock lock-session:locks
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

/** A command as tmux prints it. */
export function spellTmuxCommand([word, ...words]: readonly string[]): string {
  return [fullNameOf(word), ...words.map(quoteArgument)].join(" ");
}

/** With nobody there to see them, panes whose programs have exited go, unless they are to remain. */
async function removeDeadPanes(context: TmuxContext): Promise<void> {
  const { view } = context,
    dead = view.positions.filter((at) =>
      at.pane.isDead && view.option("remain-on-exit", at) === "off"
    );
  if (context.world.isSeparate && dead.length > 0) await kill(context, dead);
}

/** A caller whose own session is in no tab must not type in, or end, whatever has the focus. */
function checkHasTarget({ view, world, focus }: TmuxContext, name: string, flags: Flags): void {
  const isOffWall = !world.isSeparate && (world.asker.uid ?? world.asker.paneId) &&
    view.own.length === 0;
  if (isOffWall && !focus && !flags.get("t") && /^(send|paste|kill|respawn|clear)-/.test(name)) {
    throw new MuxError(`this session has no pane in a tab, so ${name} needs -t`);
  }
}

/** Notes the focus that the command `name` has moved from `before`, or has named. */
async function followFocus(
  context: TmuxContext,
  name: string,
  before: string | undefined,
): Promise<void> {
  const { active, defaultTargetNote, facts } = context.view, key = active?.pane.key;
  if (!key || context.world.ask) return;
  if (key !== before || (name.startsWith("select-") && key === context.subject)) {
    await context.note({ [defaultTargetNote!]: `${key} ${Date.now()} ${facts.focusMoves}` });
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
      if (name !== "kill-server") checkHasTarget(context, name, flags);
      context.subject = undefined;
      const mayMove = MOVES_FOCUS.test(name) && !flags.has("d");
      const before = mayMove ? view.active?.pane.key : undefined;
      status = await run(context, flags) ?? 0;
      if (mayMove) await followFocus(context, name, before);
      if (
        context.focus && !view.positions.some(({ pane }) => view.paneId(pane) === context.focus)
      ) {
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
  context.normalise = (line) => {
    const all = parseStatements(line, world.asker.variable).flatMap(({ commands }) => commands);
    all.forEach(readCommand);
    return all.map(spellTmuxCommand).join(" ; ");
  };
  commands.forEach(readCommand);
  await context.note();
  const [cols, rows] = view.notes.get("size")?.split(" ").map(Number) ?? [];
  if (cols) world.resize({ cols, rows });
  await context.look();
  await removeDeadPanes(context);
  if (world.isSeparate && !view.notes.has("configured")) {
    await context.note({ configured: "" });
    // As in tmux, a bad line stops no other.
    for (const words of settingsIn(world)) await runAll([words]).catch(() => {});
  }
  await runAll(commands);
  return status;
}
