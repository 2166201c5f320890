/** Making a session as its creator would have it. */

import { type Config, DEFAULT_CONFIG, readConfig, wantedRestoreLevel } from "../../state/config.ts";
import { MAX_HISTORY_LINES } from "../../state/config_schema.ts";
import { configFolder } from "../../state/folders.ts";
import { makeShim, TMUX_VERSION } from "../../state/shim.ts";
import { messageOf } from "../../system/errors.ts";
import { newId, numberFor } from "../../system/ids.ts";
import { type Inheritance, ownVariables } from "../../system/inheritance.ts";
import { contain, log } from "../../system/log.ts";
import { toBytes } from "../../term/bytes.ts";
import { printable } from "../../term/screen/unicode.ts";
import type { Creation, SessionRef } from "../../wire/protocol.ts";
import { ruleOff, terminalOf } from "../saved/output.ts";
import type { Contents } from "../saved/record.ts";
import { isTypable, planRestore } from "../saved/restore_plan.ts";
import { askingBrowser, hooksFolder, withHooks } from "../shell/integration.ts";
import { isFolder, planLaunch, sessionEnvironment } from "../shell/launch.ts";
import type { Registry } from "./registry.ts";
import type { Session } from "./session.ts";

/** Whoever asks for a session. */
export interface Creator {
  readonly daemon: {
    readonly registry: Registry;
    readonly socketPath: string;
    readonly agent: { readonly variables: Record<string, string> };
  };
  /** Set when it came through a proxy. */
  readonly loginEnv: Record<string, string> | undefined;
  readonly loginInheritance: Inheritance | undefined;
  /** It is on another machine, or has come as if it were. */
  readonly isRemote: boolean;
}

/** The config of the user who is creating a session. A mistake in it must not deny them a shell. */
function configOf(env: Record<string, string>): { config: Config; mistake?: string } {
  try {
    return { config: readConfig(configFolder((name) => env[name])) };
  } catch (error) {
    log(`config ignored: ${messageOf(error)}`);
    return { config: DEFAULT_CONFIG, mistake: messageOf(error) };
  }
}

/** What makes tmux's tools take a session for a pane of theirs. */
function tmuxVariables(
  base: Record<string, string>,
  socketPath: string,
  uid: string,
): Record<string, string> {
  const shim = makeShim(), socket = base.MUX_TMUX_SOCKET ?? socketPath;
  return {
    MUX_SHIM: shim,
    PATH: `${shim}:${base.PATH ?? "/usr/bin:/bin"}`,
    TMUX: `${socket},${Deno.pid},0`,
    TMUX_PANE: `%${numberFor(uid)}`,
    // Some plugins look for nothing else.
    TERM_PROGRAM: "tmux",
    TERM_PROGRAM_VERSION: TMUX_VERSION,
  };
}

/** With `saved`, it carries on from that. */
export function createSession(
  wanted: SessionRef,
  create: Creation,
  client: Creator,
  saved?: Contents,
): Session {
  const { registry, socketPath, agent } = client.daemon;
  const { uid = newId() } = wanted, { attachProcess, isAutomatic, ifTaken } = create;
  const name = ifTaken === "rename" ? registry.freeName(wanted.name, uid) : wanted.name;
  const base = create.env ?? client.loginEnv ?? ownVariables(),
    { config, mistake } = configOf(base);
  // With no agent to lead to, the variable would stop a profile from starting one.
  const agentVariables = client.isRemote || base.SSH_AUTH_SOCK ? agent.variables : {};
  const env = sessionEnvironment(base, {
    ...create.variables,
    MUX_SOCK: socketPath,
    MUX_SESSION: name,
    MUX_SESSION_ID: uid,
    ...agentVariables,

    ...(create.hasTmuxTools || config.tmux_tools || base.MUX_TMUX_SOCKET) && !attachProcess &&
      tmuxVariables(base, socketPath, uid),
  });
  const hasDisplay = env.DISPLAY || env.WAYLAND_DISPLAY ||
    (Deno.build.os === "darwin" && !client.isRemote);
  if (!hasDisplay && !env.BROWSER && !attachProcess) {
    contain(
      "no browser is offered",
      () => Object.assign(env, { BROWSER: askingBrowser(hooksFolder(socketPath)) }),
    );
  }
  if (!mistake) registry.budget.megabytes = config.history_memory;
  const neighbour = registry.lookUp({ name, uid: create.cwdOf ?? "" })?.foreground;
  neighbour?.look();
  // The neighbour's folder may have been deleted under it.
  const beside = neighbour && (isFolder(neighbour.folder ?? "") ? neighbour.folder : base.HOME);
  const plan = saved && planRestore(create, saved, isFolder), { shell, history } = config;
  const command = plan?.command ?? create.command, { typed } = create;
  let launch = planLaunch(env, {
    folder: plan?.folder ?? beside ?? create.cwd,
    command,
    shell,
  });
  const integrates = config.shell_integration ?? config.defaults.shell_integration ?? true;
  launch = withHooks(launch, hooksFolder(socketPath), integrates);
  launch.inheritance = create.inheritance ?? client.loginInheritance;
  const terminal = terminalOf(
    saved?.output,
    create.size,
    saved && mistake ? MAX_HISTORY_LINES : history,
  );
  if (plan) ruleOff(terminal, new Date(), plan.remarks);
  // A damaged record is not written over, so it is set aside as for a clean start.
  const session = registry.create(
    { name, uid, attachProcess, isAutomatic },
    launch,
    terminal,
    saved?.troubles.length === 0,
  );
  session.activity.titleRules = Object.fromEntries(config.titles);
  session.launch = command && [...command];
  session.remains = create.remains ?? false;
  session.isFleeting = Boolean(create.isFleeting || create.attachProcess);
  session.keep = create.keep ??
    (client.isRemote ? undefined : wantedRestoreLevel(configFolder((name) => base[name])));
  session.home = base.HOME ?? session.home;
  if (mistake && !command) {
    session.terminal.write(toBytes(`mux: config ignored: ${printable(mistake)}\r\n`));
  }
  session.prompt.hooksOf = launch.marksPrompts ? launch.argv[0] : undefined;
  const draft = plan ? plan.draft : create.draft;
  if (typed && !command) session.prompt.typeFirst(`${typed}\r`);
  else if (draft && isTypable(draft)) session.prompt.typeFirst(draft);
  registry.markDirty(session);
  return session;
}
