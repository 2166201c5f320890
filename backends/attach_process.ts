/** The command of an attach process: the hidden local session in which a backend pane's attach runs. */

import type { Descriptor } from "../state/backend_store.ts";
import type { Host } from "../state/host.ts";
import { executablePath } from "../system/program.ts";
import { quoteWord } from "../system/shell_words.ts";
import { toBytes } from "../term/bytes.ts";
import { askpassVariables } from "../wire/askpass/server.ts";
import { useAgentLink } from "../wire/ssh/agent_link.ts";
import { usesBuiltinSsh } from "../wire/ssh/choice.ts";
import { throughSh } from "../wire/ssh/client.ts";
import { optionsFor, sshArgv } from "../wire/ssh/openssh.ts";
import { ENVIRONMENT } from "./host_shell.ts";

export interface AttachPlan {
  host: Host;
  transport: Descriptor["transport"];
  /** What to run there; a login shell if absent. */
  script?: string;
  /** Where ssh's questions go. */
  askpass: string;
  forwardAgent: boolean;
  /** The control socket of a login to share. */
  sharedLogin?: string;
}

/** `script` in letters that pass unchanged through any shell, even when they are typed into it. */
function armoured(script: string): string {
  return `eval "$(echo ${toBytes(`${ENVIRONMENT}; ${script}`).toBase64()} | base64 -d)"`;
}

function overSsh({ host, script, forwardAgent, sharedLogin }: AttachPlan): string[] {
  const agent = forwardAgent ? ["-A"] : [];
  const target = ["--", host.line, ...script ? [throughSh(armoured(script))] : []];
  if (usesBuiltinSsh()) return [executablePath(), "d", "ssh-terminal", ...agent, ...target];
  // An attach can be made again, so a silent link may end it; a plain shell cannot.
  const alive = script ? ["-oServerAliveInterval=3", "-oServerAliveCountMax=2"] : [];
  const shared = sharedLogin ? ["-oControlMaster=no", `-oControlPath=${sharedLogin}`] : [];
  // A plain shell has no earlier login to show the banner.
  const quiet = script ? ["-oLogLevel=ERROR"] : [];
  const options = ["-t", "-e", "none", ...quiet, ...shared, ...optionsFor(host.line, forwardAgent)];
  return sshArgv([...options, ...alive, ...agent, ...target]);
}

/** Mosh calls its ssh with flags, the host, `--` and a command. */
const BUILTIN_FOR_MOSH =
  'while [ "$2" != -- ]; do shift; done; exec "$0" d ssh-terminal -- "$1" "$3" </dev/null';

function overMosh({ host, script }: AttachPlan): string[] {
  const ssh = usesBuiltinSsh()
    ? ["/bin/sh", "-c", BUILTIN_FOR_MOSH, executablePath()]
    : sshArgv(optionsFor(host.line));
  return [
    "mosh",
    `--ssh=${ssh.map(quoteWord).join(" ")}`,
    // Its usual way of finding the address overrides a configured ProxyJump.
    "--experimental-remote-ip=remote",
    "--",
    host.line,
    ...script ? ["sh", "-c", armoured(script)] : [],
  ];
}

function overEt({ host, script, forwardAgent }: AttachPlan): string[] {
  // To et, a port after the name is its own server's.
  const [, name = host.line, port] = /^ssh:\/\/(.*?)(?::(\d+))?$/.exec(host.line) ?? [];
  return [
    "et",
    "--telemetry=false",
    ...port ? ["--ssh-option", `Port=${port}`] : [],
    ...forwardAgent ? ["-f"] : [],
    ...script ? ["-c", throughSh(armoured(script))] : [],
    name,
  ];
}

const COMMANDS: Record<AttachPlan["transport"], (plan: AttachPlan) => string[]> = {
  ssh: overSsh,
  mosh: overMosh,
  et: overEt,
};

/** The attach process's words; undefined for a login shell on this machine. */
export function attachCommand(plan: AttachPlan): string[] | undefined {
  const { host, script, askpass } = plan;
  if (host.kind !== "ssh") {
    return script ? ["/bin/sh", "-c", `${ENVIRONMENT}; ${script}`] : undefined;
  }
  // Not in the session's environment, from which the daemon takes them out.
  const variables = Object.entries(askpassVariables(askpass)).map((pair) => pair.join("="));
  const withAgent = script && `${useAgentLink(plan.forwardAgent)}; ${script}`;
  return ["env", ...variables, ...COMMANDS[plan.transport]({ ...plan, script: withAgent })];
}

/** The session that carries `descriptor` while no wall is open. */
export function lastingProcessName({ id }: Descriptor): string {
  return `_carrier.${id}`;
}
