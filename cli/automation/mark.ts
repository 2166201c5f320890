/** `mux a mark`, and `mux a hooks`, which has agents call it. */

import * as v from "valibot";
import { didYouMean } from "../../state/config_errors.ts";
import { checkSessionName } from "../../state/host.ts";
import { BAD_INPUT, MuxError } from "../../system/errors.ts";
import { MAX_TITLE_LENGTH } from "../../term/parsing/status_reports.ts";
import { SESSION_STATES, type SessionState } from "../../term/screen/terminal_state.ts";
import { findOwnSession } from "../../wall/hosts/own_session.ts";
import { MAX_COMMAND_LENGTH, type Params, WANTS_TOOL } from "../../wire/protocol.ts";
import { print, printResult } from "../report.ts";
import { currentCall } from "../tool_call.ts";
import { takeHost, type VerbOptions, withHost } from "./target.ts";

interface Agent {
  file: string;
  /** What else it needs. */
  advice?: string;
  /** The state at each of its events, and which of those count. */
  events: Record<string, [state: SessionState, matcher?: string]>;
}

const COMMON: Agent["events"] = {
  SessionStart: ["idle"],
  UserPromptSubmit: ["working"],
  PermissionRequest: ["blocked"],
  Stop: ["done"],
};

const AGENTS = new Map<string, Agent>([
  ["claude", {
    file: "~/.claude/settings.json",
    events: {
      ...COMMON,
      StopFailure: ["error"],
      Notification: ["blocked", "permission_prompt|elicitation_dialog"],
    },
  }],
  ["codex", {
    file: "~/.codex/hooks.json",
    advice:
      "Codex asks you to review new hooks. Start it with --no-daemon: a hook from a server that panes share is ignored. " +
      'Give `mux mcp` env_vars = ["MUX_SOCK", "MUX_SESSION_ID", "XDG_STATE_HOME", "XDG_CONFIG_HOME", "SSH_AUTH_SOCK"].',
    events: COMMON,
  }],
  ["gemini", {
    file: "~/.gemini/settings.json",

    events: {
      SessionStart: ["idle"],
      BeforeAgent: ["working"],
      AfterAgent: ["done"],
      Notification: ["blocked"],
    },
  }],
]);

const HookInput = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    session_id: v.fallback(v.optional(v.pipe(v.string(), v.regex(/^\w[\w-]{0,127}$/))), undefined),
    message: v.optional(v.string()),
    tool_name: v.optional(v.string()),
    cwd: v.optional(v.string()),
    prompt_response: v.fallback(v.optional(v.string()), undefined),
    error: v.fallback(v.optional(v.string()), undefined),
  }),
);

function agentNamed(name: string): Agent {
  const agent = AGENTS.get(name);
  if (agent) return agent;
  throw new MuxError(`unknown agent ${name}`, {
    status: BAD_INPUT,
    hint: `choose from ${[...AGENTS.keys()].join(", ")}`,
  });
}

export function hooks(name: string): void {
  const { file, events, advice } = agentNamed(name);
  if (advice) console.error("%s", advice);
  const entries = Object.entries(events).map((
    [event, [state, matcher]],
  ) => [event, [{
    matcher,
    hooks: [{ type: "command", command: `mux a mark --state ${state} --hook ${name}` }],
  }]]);
  console.error("%s", `merge this into ${file}:`);
  print([JSON.stringify({ hooks: Object.fromEntries(entries) }, undefined, 2)]);
}

/** What an agent gives its hook on stdin. */
async function readHook(
  name: string,
): Promise<Pick<Params<"mark">, "state" | "message" | "agent">> {
  agentNamed(name);
  const input = v.safeParse(
    HookInput,
    Deno.stdin.isTerminal() || currentCall() ? "" : await new Response(Deno.stdin.readable).text(),
  );
  const { session_id: id, message, tool_name: tool, cwd: folder, error } = input.success
    ? input.output
    : {};
  const agent = { name, id, folder };
  // Gemini CLI has no event for a failed request, and ends the turn with these words.
  if (input.success && input.output.prompt_response === "[no response text]") {
    return { state: "error", message: "the model gave no answer", agent };
  }
  return { message: tool ? WANTS_TOOL + tool : message ?? error, agent };
}

export async function mark(
  target: string | undefined,
  options: VerbOptions & { state?: string; message?: string; resume?: string; hook?: string },
): Promise<void> {
  const states = [...SESSION_STATES, "clear"] as const,
    state = states.find((state) => state === options.state);
  if (options.state !== undefined && !state) {
    throw new MuxError(didYouMean("unknown state", options.state, states), { status: BAD_INPUT });
  }
  const told = options.hook === undefined ? {} : await readHook(options.hook);
  const { message = told.message, resume } = options;
  if ((state ?? message ?? resume ?? options.hook) === undefined) {
    throw new MuxError("give --state, --message or --resume", { status: BAD_INPUT });
  }
  if ((resume?.length ?? 0) > MAX_COMMAND_LENGTH) {
    throw new MuxError(`--resume takes at most ${MAX_COMMAND_LENGTH} characters`, {
      status: BAD_INPUT,
    });
  }
  const own = target === undefined ? await findOwnSession() : undefined;
  const name = target === undefined ? own?.name : takeHost(target, options);
  // An agent's settings hold outside mux too.
  if (name === undefined && options.hook) return;
  if (name === undefined) {
    throw new MuxError("this is not a mux session", {
      status: BAD_INPUT,
      hint: "name the session",
    });
  }
  const params = {
    name: checkSessionName(name),
    uid: own?.uid,
    state: told.state ?? state,
    message: message?.slice(0, MAX_TITLE_LENGTH),
    resume,
    agent: told.agent,
    isSoft: !!options.hook,
    pid: Deno.pid,
  };
  await withHost(options, false, (connection) => connection.request("mark", params));
  printResult(options.json, { name });
}
