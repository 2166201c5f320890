/** `mux [TARGET]`: the wall, or one piped session when there is no terminal. */

import { checkSessionName, type Host, socketHost, splitTarget } from "../state/host.ts";
import { hostFromArgument } from "../state/hosts_file.ts";
import {
  BACKEND_NAMES,
  ON_CONNECT,
  type Preferences,
  TRANSPORT_NAMES,
} from "../state/preferences.ts";
import { BAD_INPUT, codeOf, MuxError } from "../system/errors.ts";
import { openWall } from "../tui/open_wall.ts";
import type { Entry } from "../wall/hosts/entry.ts";
import { install } from "./install.ts";
import { runPiped } from "./piped.ts";
import { hasTerminal } from "./terminal.ts";

export interface OpenOptions {
  session?: string;
  tab?: string;
  workspace?: string;
  sock?: string;
  via?: string;
  forwardAgent?: boolean;
  backend?: string;
  onConnect?: string;
  transport?: string;
}

function chosen<T extends string>(flag: string, word: string, valid: readonly T[]): T {
  if (valid.includes(word as T)) return word as T;
  throw new MuxError(`unsupported ${flag} ${word}`, {
    status: BAD_INPUT,
    hint: `choose from ${valid.join(", ")}`,
  });
}

function overridesOf({ backend, onConnect, transport }: OpenOptions): Partial<Preferences> {
  const overrides: Partial<Preferences> = {};
  if (backend !== undefined) overrides.backend = chosen("backend", backend, BACKEND_NAMES);
  if (onConnect !== undefined) overrides.on_connect = chosen("policy", onConnect, ON_CONNECT);
  if (overrides.backend || overrides.on_connect) overrides.persistence = true;
  if (transport !== undefined) {
    overrides.transport = chosen("transport", transport, TRANSPORT_NAMES);
  }
  return overrides;
}

function parseEntry(target: string | undefined, options: OpenOptions): Entry | undefined {
  const { session, sock, via, forwardAgent } = options;
  const count = [target, sock, via].filter((given) => given !== undefined).length;
  if (count > 1) throw new MuxError("give one of TARGET, --sock and --via", { status: BAD_INPUT });
  const overrides = overridesOf(options), overridden = Object.keys(overrides).length > 0;
  if (count === 0 && session === undefined && !overridden) {
    if (!forwardAgent) return undefined;
    throw new MuxError("-A needs a TARGET, whose sessions get the agent", { status: BAD_INPUT });
  }
  const spelled = sock === undefined ? target : `--sock ${sock}`;
  const [line, named] = spelled === undefined ? [] : splitTarget(spelled);
  if (named !== undefined && session !== undefined && named !== session) {
    throw new MuxError(`both #${named} and -s ${session} name the session`, { status: BAD_INPUT });
  }
  const host: Host = via !== undefined
    ? { kind: "via", line: "--via", command: via }
    : line === undefined
    ? socketHost()
    : hostFromArgument(line);
  // A backend pane's rail says `BACKEND:NAME`.
  const [, backend, name = named ?? session] =
    RegExp(`^(${BACKEND_NAMES.join("|")}):(.+)$`).exec(named ?? "") ?? [];
  if (backend) Object.assign(overrides, overridesOf({ backend }));
  return { host, session: name ?? "0", named: name !== undefined, forwardAgent, overrides };
}

/** Returns the exit status. */
export async function open(target?: string, options: OpenOptions = {}): Promise<number> {
  const entry = parseEntry(target, options);
  if (!hasTerminal()) {
    if (Object.keys(entry?.overrides ?? {}).length > 0) {
      throw new MuxError("a backend pane needs a terminal", { status: BAD_INPUT });
    }
    if (options.workspace !== undefined) {
      throw new MuxError("a workspace needs a terminal", { status: BAD_INPUT });
    }
    if (entry) checkSessionName(entry.session);
    return runPiped(entry ?? { host: socketHost(), session: "0" });
  }
  try {
    if ((entry || options.workspace !== undefined) && Deno.env.has("MUX_SESSION")) {
      const { showOnOuterWall, switchOuterWall } = await import("./outer_wall.ts"),
        { workspace } = options;
      if (
        await (workspace === undefined
          ? showOnOuterWall(entry!)
          : !entry && switchOuterWall(workspace))
      ) return 0;
    }
    return await openWall({ entry, tab: options.tab, workspace: options.workspace });
  } catch (error) {
    const line = entry?.host.line;
    const question = codeOf(error) === "no mux"
      ? `There is no mux on ${line}. Install it there?`
      : codeOf(error) === "older" && entry?.host.kind === "ssh" &&
        `${line} has an older mux. Upgrade it, with its sessions running on?`;
    if (!question || !confirm(question)) throw error;
    await install(line!);
    return openWall({ entry, tab: options.tab, workspace: options.workspace });
  }
}
