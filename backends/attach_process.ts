/** The command of an attach process: the hidden local session in which a backend pane's attach runs. */

import type { Descriptor } from "../state/backend_store.ts";
import type { Host } from "../state/host.ts";
import { executablePath } from "../system/program.ts";
import { commandLine, quoteWord } from "../system/shell_words.ts";
import { toBytes } from "../term/bytes.ts";
import { askpassVariables } from "../wire/askpass/server.ts";
import { useAgentLink } from "../wire/ssh/agent_link.ts";
import { usesBuiltinSsh } from "../wire/ssh/choice.ts";
import { throughSh } from "../wire/ssh/client.ts";
import { optionsFor, sshArgv } from "../wire/ssh/openssh.ts";
import { startTerminal } from "./eternal_terminal.ts";
import { reportingExit } from "./exit_report.ts";
import { ENVIRONMENT } from "./host_shell.ts";

export interface AttachPlan {
  host: Host;
  descriptor: Pick<Descriptor, "id" | "transport" | "etPort">;
  /** What to run there; a login shell if absent. */
  script?: string;
  /** Where ssh's questions go. */
  askpass: string;
  forwardAgent: boolean;
  /** For Mosh: the name that the host's address is found by, unless it is behind a jump host or a proxy. */
  directName?: string;
  /** The control socket of a login to share. */
  sharedLogin?: string;
}

/** `script` in letters that pass unchanged through any shell. */
function armoured(script: string): string {
  return `eval "$(echo ${toBytes(script).toBase64()} | base64 -d)"`;
}

/** What Mosh or ET runs on the host. */
function carried({ descriptor, script }: AttachPlan): string {
  const work = script ? `${ENVIRONMENT}; ${script}` : 'exec "${SHELL:-/bin/sh}" -l';
  return reportingExit(descriptor.id, work);
}

function sharing(login: string | undefined): string[] {
  return login ? ["-oControlMaster=no", `-oControlPath=${login}`] : [];
}

function overSsh({ host, script, forwardAgent, sharedLogin }: AttachPlan): string[] {
  const agent = forwardAgent ? ["-A"] : [];
  const command = script ? [throughSh(armoured(`${ENVIRONMENT}; ${script}`))] : [];
  const target = ["--", host.line, ...command];
  if (usesBuiltinSsh()) return [executablePath(), "d", "ssh-terminal", ...agent, ...target];
  // An attach can be made again, so a silent link may end it; a plain shell cannot.
  const alive = script ? ["-oServerAliveInterval=3", "-oServerAliveCountMax=2"] : [];
  const shared = sharing(sharedLogin);
  // A plain shell has no earlier login to show the banner.
  const quiet = script ? ["-oLogLevel=ERROR"] : [];
  const options = ["-t", "-e", "none", ...quiet, ...shared, ...optionsFor(host.line, forwardAgent)];
  return sshArgv([...options, ...alive, ...agent, ...target]);
}

/** Mosh calls its ssh with flags, the host or its address, `--` and a command. */
const SKIP_TO_COMMAND = 'while [ "$1" != -- ]; do shift; done';

function overMosh(plan: AttachPlan): string[] {
  const { host: { line }, directName, sharedLogin } = plan, isBuiltin = usesBuiltinSsh();
  const login = isBuiltin
    ? [executablePath(), "d", "ssh-terminal", "--", line]
    : sshArgv([...sharing(sharedLogin), ...optionsFor(line), "-n", "-tt", "--", line]);
  const ssh = [
    "/bin/sh",
    "-c",
    `${SKIP_TO_COMMAND}; exec ${commandLine(login)} "$2" </dev/null`,
    "ssh",
  ];
  // Mosh's usual way costs a second login, and overrides a ProxyJump. `remote` asks the host, which
  // behind NAT knows only its private address.
  const way = directName ? "local" : "remote";
  return [
    "mosh",
    `--ssh=${ssh.map(quoteWord).join(" ")}`,
    `--experimental-remote-ip=${way}`,
    "--",
    way === "local" ? directName! : line,
    "sh",
    "-c",
    armoured(carried(plan)),
  ];
}

function overEt(plan: AttachPlan): string[] {
  const { host, forwardAgent, descriptor: { id, etPort } } = plan;
  // To et, a port after the name is its own server's.
  const [, name = host.line, port] = /^ssh:\/\/(.*?)(?::(\d+))?$/.exec(host.line) ?? [];
  // No login is shared, because et gives a jump host's ssh the same options.
  const options = [...optionsFor(host.line), ...port ? [`-oPort=${port}`] : []];
  return [
    "et",
    "--telemetry=false",
    ...etPort ? ["--port", `${etPort}`] : [],
    ...options.flatMap((option) => ["--ssh-option", option.slice("-o".length)]),
    ...forwardAgent ? ["-f"] : [],
    "--terminal-path",
    `sh -c '${armoured(startTerminal(id, carried(plan)))}' sh`,
    name,
  ];
}

const COMMANDS: Record<Descriptor["transport"], (plan: AttachPlan) => string[]> = {
  ssh: overSsh,
  mosh: overMosh,
  et: overEt,
};

/**
 * A multiplexer and Mosh stay on the alternate screen, where the wheel would type arrows at the
 * shell inside. This turns that off (mode 1007).
 */
const STILL_WHEEL = ["/bin/sh", "-c", `printf '\\033[?1007l'; exec "$@"`, "sh"];

/** The attach process's words; undefined for a login shell on this machine. */
export function attachCommand(plan: AttachPlan): string[] | undefined {
  const { host, script, askpass, descriptor: { transport } } = plan;
  if (host.kind !== "ssh") {
    return script ? [...STILL_WHEEL, "/bin/sh", "-c", `${ENVIRONMENT}; ${script}`] : undefined;
  }
  // Not in the session's environment, from which the daemon takes them out.
  const variables = Object.entries(askpassVariables(askpass)).map((pair) => pair.join("="));
  const start = script || transport === "mosh" ? STILL_WHEEL : [];
  const withAgent = script && `${useAgentLink(plan.forwardAgent)}; ${script}`;
  return [...start, "env", ...variables, ...COMMANDS[transport]({ ...plan, script: withAgent })];
}

/** Whether Mosh or ET carries `descriptor`'s terminal. */
export function isCarriedApart({ transport }: Descriptor, host: Host): boolean {
  return transport !== "ssh" && host.kind === "ssh";
}

/** The session that carries `descriptor` while no wall is open. */
export function lastingProcessName({ id }: Descriptor): string {
  return `_carrier.${id}`;
}
