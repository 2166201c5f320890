/** The table of `mux a`. */

import { BACKEND_NAMES } from "../../state/preferences.ts";
import { SESSION_STATES } from "../../term/screen/terminal_state.ts";
import type { ArgumentSpecs } from "../../wall/config/description.ts";
import { type CommandSpec, type CommandSpecs, type Handler, JSON_OUTPUT } from "../command_spec.ts";
// What scripts and hooks call all day is not loaded on demand, since each file costs a millisecond.
import { capture } from "./capture.ts";
import { list } from "./list.ts";
import { hooks, mark } from "./mark.ts";
import { newSession } from "./new.ts";
import { send } from "./send.ts";
import { takingTargets } from "./target.ts";

const NAME = {
  kind: "session name",
  help: "a session: NAME, or HOST#NAME",
  required: true,
} as const;
const TIMEOUT = {
  kind: "text",
  help: "give up after this many seconds, with exit status 124",
  named: true,
} as const;
const BACKEND = {
  kind: "text",
  help: "look only in this backend",
  choices: BACKEND_NAMES,
  named: true,
} as const;
const ALL = { kind: "flag", help: "on every host" } as const;
const SAVED = { kind: "flag", help: "of the saved sessions, which are not running" } as const;
const COMMAND = {
  kind: "command",
  help: "one line for the shell, or a program and its arguments",
} as const;

const VERBS: CommandSpecs = {
  new: {
    help: "create a session, running a shell or the command after --",
    effect: "creates",
    args: {
      name: { ...NAME, kind: "text" },
      command: COMMAND,
      size: { kind: "text", help: "its size, as COLSxROWS", named: true, fallback: "80x24" },
      cwd: { kind: "folder", help: "where it starts", named: true },
    },
    load: () => newSession,
  },
  list: {
    help: "list the sessions, with their states",
    effect: "reads",
    args: { all: ALL, backend: BACKEND, saved: SAVED },
    load: () => list,
  },
  send: {
    help: "type text (- reads stdin), then keys",
    args: {
      name: NAME,
      text: { kind: "text", help: "what to type" },
      key: { kind: "text", help: "a key such as Enter, C-c or Up", named: true, many: true },
    },
    load: () => send,
  },
  capture: {
    help: "print the screen",
    effect: "reads",
    args: {
      name: NAME,
      scrollback: { kind: "flag", help: "with the history before it" },
      ansi: { kind: "flag", help: "with colours and styles" },
      saved: SAVED,
    },
    load: () => capture,
  },
  wait: {
    help: "block until something holds",
    effect: "reads",
    args: {
      name: { ...NAME, many: true },
      state: {
        kind: "text",
        help: "any of the sessions has one of these, with commas between",
        choices: SESSION_STATES,
        named: true,
      },
      new: { kind: "flag", help: "ignore the text, or the state, that is there already" },
      text: {
        kind: "text",
        help: "this regular expression matches the screen, or what is printed",
        named: true,
      },
      idle: {
        kind: "text",
        help: "nothing has been printed for this many milliseconds",
        named: true,
      },
      exit: { kind: "flag", help: "the session has exited" },
      timeout: TIMEOUT,
    },
    load: async () => (await import("./wait.ts")).wait,
  },
  run: {
    help: "run the command after -- in the session's shell; print its output, exit with its status",
    args: {
      name: NAME,
      command: { ...COMMAND, required: true },
      plain: { kind: "flag", help: "without escape sequences" },
      timeout: TIMEOUT,
    },
    load: async () => (await import("./run.ts")).run,
  },
  each: {
    help:
      "run the command after -- at once in each HOST#NAME, and in a throw-away session on each HOST",
    args: {
      target: { kind: "target", help: "HOST#NAME, or HOST", many: true },
      command: COMMAND,
      tab: { kind: "tab", help: "in every pane of this tab too", named: true },
      timeout: TIMEOUT,
    },
    load: async () => (await import("./each.ts")).each,
  },
  tail: {
    help: "follow the output as plain lines",
    effect: "reads",
    args: { name: NAME, timeout: TIMEOUT },
    load: async () => (await import("./events.ts")).tail,
  },
  events: {
    help: "print a line of JSON as each thing happens",
    effect: "reads",
    args: { all: ALL, timeout: TIMEOUT },
    load: async () => (await import("./events.ts")).events,
  },
  mark: {
    help: "report a session's state; by default, that of the one that this runs in",
    args: {
      name: { ...NAME, required: undefined },
      state: {
        kind: "text",
        help: "the state, or clear to take it back",
        choices: SESSION_STATES,
        named: true,
      },
      message: { kind: "text", help: "what it is about", named: true },
      resume: {
        kind: "text",
        help: "the command to type when the session is restored",
        named: true,
      },
      hook: {
        kind: "text",
        help: "read the message and the session from this agent's JSON on stdin",
        named: true,
      },
    },
    load: () => mark,
  },
  hooks: {
    help: "print the settings that make claude, codex or gemini call `mark`",
    effect: "reads",
    args: {
      agent: {
        kind: "text",
        help: "the agent",
        choices: ["claude", "codex", "gemini"],
        required: true,
      },
    },
    load: () => hooks,
  },
  search: {
    help: "print the matching lines of every session",
    effect: "reads",
    args: {
      regex: { kind: "text", help: "a JavaScript regular expression", required: true },
      all: ALL,
      saved: SAVED,
    },
    load: async () => (await import("./search.ts")).search,
  },
  rename: {
    help: "rename a session",
    args: { name: NAME, new_name: { kind: "text", help: "its new name", required: true } },
    load: async () => (await import("./rename.ts")).rename,
  },
  end: {
    help: "end a session",
    args: {
      name: NAME,
      force: { kind: "flag", help: "even while clients hold it" },
      backend: BACKEND,
      saved: SAVED,
    },
    load: async () => (await import("./end.ts")).end,
  },
  restore: {
    help: "bring back a saved session, and run its launch command again",
    effect: "creates",
    args: {
      name: { ...NAME, required: undefined },
      all: {
        kind: "flag",
        help: "every gone pane of the wall, with its command typed and not run",
      },
    },
    load: async () => (await import("./restore.ts")).restore,
  },
};

/** `spec` with the options that every verb takes. One that needs a session takes that as `HOST#NAME` too. */
function withHostOption(spec: CommandSpec): CommandSpec {
  const host = {
    kind: "host",
    help: "a hosts-file line (default: the local daemon)",
    named: true,
  } as const;
  const args: ArgumentSpecs = { ...spec.args, host, json: JSON_OUTPUT };
  if (!args.name?.required || args.name.many) return { ...spec, args };
  const load = async (): Promise<Handler> => takingTargets(await spec.load!());
  return { ...spec, args, load };
}

export const AUTOMATION: CommandSpecs = Object.fromEntries(
  Object.entries(VERBS).map(([name, spec]) => [name, withHostOption(spec)]),
);
