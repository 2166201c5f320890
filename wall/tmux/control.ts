/** tmux's commands that say, ask, decide and wait. */

import { readText } from "../../state/files.ts";
import { makeShim } from "../../state/shim.ts";
import { delay } from "../../system/clock.ts";
import { MuxError } from "../../system/errors.ts";
import { newId } from "../../system/ids.ts";
import { statOf, withoutTilde } from "../../system/paths.ts";
import { toText } from "../../term/bytes.ts";
import type { TmuxCommand, TmuxCommands, TmuxContext, TmuxWorld } from "./context.ts";
import type { Position } from "./facts.ts";
import { isTrue } from "./formats.ts";
import { type Flags, parseStatements } from "./syntax.ts";
import { VARIABLES } from "./variables.ts";

const WAIT_POLL_MS = 50;

/** Runs `line` on the caller's machine, where `tmux` is this one. */
export async function runShell(
  line: string,
  variables: Record<string, string>,
  cwd?: string,
): Promise<{ code: number; text: string }> {
  const env = { ...variables, PATH: `${makeShim()}:${Deno.env.get("PATH")}` };
  const { code, stdout } = await new Deno.Command("/bin/sh", {
    args: ["-c", line],
    env,
    cwd,
    stdin: "null",
    stderr: "null",
  }).output();
  return { code, text: toText(stdout) };
}

function shellFor(
  context: TmuxContext,
  flags: Flags,
  at: Position | undefined,
): Promise<{ code: number; text: string }> {
  const { socket, pid } = context.world.asker, cwd = flags.get("c");
  const variables = {
    ...context.variablesFor(at),
    TMUX: `${socket},${pid},0`,
    ...at && { TMUX_PANE: context.view.paneId(at.pane) },
  };
  return runShell(context.expand(flags.words[0] ?? "", at, { into: "shell" }), variables, cwd);
}

/** A bad `-t` leaves them no pane, as in tmux. */
function anyTarget(context: TmuxContext, flags: Flags): Position | undefined {
  try {
    return context.target("pane", flags);
  } catch {
    return undefined;
  }
}

function opening(name: string, flags: string): TmuxCommand {
  return { flags, run: async (context) => void await context.mux(name) };
}

function askerOf({ world }: TmuxContext): NonNullable<TmuxWorld["ask"]> {
  if (!world.ask) throw new MuxError("only a key can ask");
  return world.ask;
}

export const TMUX_CONTROL_COMMANDS: TmuxCommands = {
  "display-message": {
    alias: "display",
    flags: "ac:d:F:lNpt:",
    async run(context, flags) {
      if (flags.words.length > 1) {
        throw new MuxError("command display-message: too many arguments (need at most 1)");
      }
      if (flags.has("F") && flags.words.length > 0) {
        throw new MuxError("only one of -F or argument must be given");
      }
      if (flags.has("a")) {
        const { variable } = context.view.scope(anyTarget(context, flags));
        const known = VARIABLES.toSorted().filter((name) => variable(name) !== undefined);
        return context.world.print(known.map((name) => `${name}=${variable(name)}\n`).join(""));
      }
      const format = flags.words[0] ?? flags.get("F") ??
        "[#S] #I:#W, current pane #P - (%H:%M %d-%b-%y)";
      const text = flags.has("l")
        ? format
        : context.expand(format, anyTarget(context, flags), { now: new Date() });
      if (flags.has("p")) context.world.print(`${text}\n`);
      else if (context.view.facts.hasViewer && text !== "") {
        await context.world.run("say", { text });
      }
    },
  },
  "if-shell": {
    alias: "if",
    flags: "bFt:",
    startsServer: true,
    async run(context, flags) {
      const at = anyTarget(context, flags), [test, ifSo, ifNot] = flags.words;
      if (ifSo === undefined) {
        throw new MuxError("command if-shell: too few arguments (need at least 2)");
      }
      const holds = flags.has("F")
        ? isTrue(context.expand(test, at))
        : (await shellFor(context, flags, at)).code === 0;
      await context.runLine((holds ? ifSo : ifNot) ?? "");
    },
  },
  "run-shell": {
    alias: "run",
    flags: "bCc:d:Et:",
    startsServer: true,
    async run(context, flags) {
      const at = anyTarget(context, flags), { world } = context, [line = ""] = flags.words;
      if (flags.has("C")) return await context.runLine(context.expand(line, at, { into: "tmux" }));
      if (flags.has("E")) flags.words[0] = `exec 2>&1; ${line}`;
      if (flags.has("d")) {
        flags.words[0] = `sleep ${Number(flags.get("d")) || 0}; ${flags.words[0] ?? ""}`;
      }
      if (flags.has("b")) flags.words[0] = `(${flags.words[0] || ":"}\n) >/dev/null 2>&1 &`;
      const { code, text } = await shellFor(context, flags, at);
      world.print(text + (code === 0 ? "" : `'${line}' returned ${code}\n`));
      return code;
    },
  },
  "wait-for": {
    alias: "wait",
    flags: "LSU",
    startsServer: true,
    async run(context, flags) {
      if (flags.words.length !== 1) {
        throw new MuxError("command wait-for: too few arguments (need at least 1)");
      }
      const [name] = flags.words,
        { notes } = context.view,
        lock = `lock ${name}`,
        signal = `signal ${name}`;
      if (flags.has("U") && !notes.has(lock)) throw new MuxError(`channel ${name} not locked`);
      if (flags.has("SU")) {
        return await context.note(flags.has("S") ? { [signal]: newId() } : { [lock]: null });
      }
      const daemon = await context.connect();
      if (flags.has("L")) {
        while (
          !(await daemon.request("notebook", { changes: [[lock, ""]], unlessSet: true })).isChanged
        ) await delay(WAIT_POLL_MS);
        return;
      }
      // Each signal is taken once, by all who are waiting for it.
      const taken = notes.get(`taken ${name}`);
      while (notes.get(signal) === taken) await delay(WAIT_POLL_MS).then(() => context.note());
      await context.note({ [`taken ${name}`]: notes.get(signal)! });
    },
  },
  "source-file": {
    alias: "source",
    flags: "Fnqv",
    startsServer: true,
    async run(context, flags) {
      for (const word of flags.words) {
        const path = withoutTilde(word);
        if (path !== "-" && !statOf(path) && !flags.has("q")) {
          throw new MuxError(`${path}: No such file or directory`);
        }
        const text = path === "-" ? toText(await context.world.readInput()) : readText(path);
        if (flags.has("n")) parseStatements(text, () => undefined);
        else await context.runLine(text);
      }
    },
  },
  "confirm-before": {
    alias: "confirm",
    flags: "bp:t:y",
    async run(context, flags) {
      const [line = ""] = flags.words, question = flags.get("p") ?? `Confirm '${line}'? (y/n)`;
      if (
        /^y/i.test(await askerOf(context)(context.expand(question, context.view.current)) ?? "")
      ) await context.runLine(line);
    },
  },
  "command-prompt": {
    flags: "bFI:p:t:T:",
    async run(context, flags) {
      let [line] = flags.words;
      for (
        const [i, prompt] of (flags.get("p") ?? (line ? `(${line.split(" ")[0]})` : "tmux")).split(
          ",",
        ).entries()
      ) {
        const answer = await askerOf(context)(context.expand(prompt, context.view.current));
        if (answer === undefined) return;
        const inQuotes = (_: string, before = ""): string =>
          before +
          (before === "'"
            ? answer.replaceAll("'", "'\\''")
            : before
            ? answer.replace(/["\\$]/g, "\\$&")
            : answer);
        line = line === undefined ? answer : line.replace(/(['"]?)%%%?/, inQuotes).replaceAll(
          new RegExp(`(['"]?)%${i + 1}`, "g"),
          inQuotes,
        );
      }
      await context.runLine(line);
    },
  },
  "choose-tree": {
    flags: "F:GNO:rswZ",
    run: async (context, flags) => void await context.mux(flags.has("s") ? "workspace" : "go_to"),
  },
  "choose-session": opening("workspace", "Z"),
  "choose-window": opening("go_to", "Z"),
  "choose-buffer": opening("copies", "Z"),
  "list-keys": { ...opening("help", "N"), alias: "lsk" },
};
