/** Making a session as its creator would have it. */

import { type Config, DEFAULT_CONFIG, readConfig, readRestoreLevel } from "../state/config.ts";
import { MAX_HISTORY_LINES } from "../state/config_schema.ts";
import { configFolder } from "../state/folders.ts";
import { messageOf } from "../system/errors.ts";
import { ownVariables } from "../system/inheritance.ts";
import { log } from "../system/log.ts";
import { toBytes } from "../term/bytes.ts";
import { printable } from "../term/screen/unicode.ts";
import type { Creation } from "../wire/protocol.ts";
import type { Caller } from "./caller.ts";
import { isFolder, planLaunch, sessionEnvironment } from "./launch.ts";
import { ruleOff, terminalOf } from "./records/output.ts";
import type { Contents } from "./records/record.ts";
import { isTypable, planRevival } from "./records/revival.ts";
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

/** With `saved`, it carries on from that. */
export function createSession(
  name: string,
  create: Creation,
  client: Caller,
  saved?: Contents,
): Session {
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
  if (!mistake) registry.budget.megabytes = config.history_memory;
  const neighbour = registry.sessions.get(create.cwdOf ?? "")?.foreground;
  neighbour?.look();
  // The neighbour's folder may have been deleted under it.
  const beside = neighbour && (isFolder(neighbour.folder ?? "") ? neighbour.folder : base.HOME);
  const revival = saved && planRevival(create, saved, isFolder), { shell, history } = config;
  const command = revival?.command ?? create.command, { typed } = create;
  let launch = planLaunch(env, {
    folder: revival?.folder ?? beside ?? create.cwd,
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
  if (revival) ruleOff(terminal, new Date(), revival.remarks);
  // A damaged record is not written over, so it is set aside as for a clean start.
  const session = registry.create(
    name,
    launch,
    terminal,
    create.carrier,
    saved?.troubles.length === 0,
  );
  session.activity.titleRules = Object.fromEntries(config.titles);
  session.launch = command && [...command];
  session.isFleeting = Boolean(create.isFleeting || create.carrier);
  session.keep = create.keep ??
    (client.isRemote ? "history" : readRestoreLevel(configFolder((name) => base[name])) ?? "off");
  session.home = base.HOME ?? session.home;
  if (mistake && !command) {
    session.terminal.write(toBytes(`mux: config ignored: ${printable(mistake)}\r\n`));
  }
  const draft = revival ? revival.draft : create.draft;
  if (typed && !command) session.prompt.typeFirst(`${typed}\r`);
  else if (draft && isTypable(draft)) session.prompt.typeFirst(draft);
  registry.stirred(session);
  return session;
}
