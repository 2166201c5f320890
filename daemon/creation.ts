/** Making a session as its creator would have it. */

import { type Config, DEFAULT_CONFIG, readConfig } from "../state/config.ts";
import { configFolder } from "../state/folders.ts";
import { messageOf } from "../system/errors.ts";
import { ownVariables } from "../system/inheritance.ts";
import { log } from "../system/log.ts";
import { toBytes } from "../term/bytes.ts";
import { printable } from "../term/screen/unicode.ts";
import type { Creation } from "../wire/protocol.ts";
import type { Caller } from "./caller.ts";
import { planLaunch, sessionEnvironment } from "./launch.ts";
import type { Session } from "./session.ts";
import { hooksFolder, withHooks } from "./shell/integration.ts";

/** The config of the user who is creating a session. A mistake in it must not deny them a shell. */
function configOf(env: Record<string, string>): { config: Config; mistake?: string } {
  try {
    return { config: readConfig(configFolder((name) => env[name])) };
  } catch (error) {
    log(`config ignored: ${messageOf(error)}`);
    return { config: DEFAULT_CONFIG, mistake: messageOf(error) };
  }
}

export function createSession(name: string, create: Creation, client: Caller): Session {
  const { registry, socketPath, agent } = client.daemon;
  const base = create.env ?? client.loginEnv ?? ownVariables(),
    { config, mistake } = configOf(base);
  // With no agent to lead to, the variable would stop a profile from starting one.
  const agentVariables = client.isRemote || base.SSH_AUTH_SOCK ? agent.variables : {};
  const env = sessionEnvironment(base, {
    MUX_SOCK: socketPath,
    MUX_SESSION: name,
    ...agentVariables,
  });
  registry.budget.megabytes = config.history_memory;
  const neighbour = registry.sessions.get(create.cwdOf ?? "")?.foreground;
  neighbour?.look();
  const { command, typed } = create, { shell, history } = config;
  let launch = planLaunch(env, { folder: neighbour?.folder ?? create.cwd, command, shell });
  const integrates = config.shell_integration ?? config.defaults.shell_integration ?? true;
  if (integrates && !command) launch = withHooks(launch, hooksFolder(socketPath));
  launch.inheritance = create.inheritance ?? client.loginInheritance;
  const session = registry.create(name, launch, { ...create, history });
  session.home = base.HOME ?? session.home;
  if (mistake && !command) {
    session.terminal.write(toBytes(`mux: config ignored: ${printable(mistake)}\r\n`));
  }
  if (typed) session.typeFirst(`${typed}\r`);
  return session;
}
