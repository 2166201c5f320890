/** The user's own control masters: used while they answer, gone around when not, and never ended. */

import { realClock } from "../../system/clock.ts";
import { statOf } from "../../system/paths.ts";
import { quoteWord } from "../../system/shell_words.ts";
import { overridesFor, peekSettings, sshArgv, type SshSettings } from "./settings.ts";

/** Two round trips on a bad link. After a link has broken, its master gets less benefit of the doubt. */
const PROBE_MS = { usual: 3000, suspect: 1000 };
/** More hops than anyone has; it also ends a host that is its own jump host. */
const MAX_HOPS = 4;

/** Destinations whose link has broken since their master last answered. */
const suspects = new Set<string>();
/** Destinations whose master did not answer when it was last asked. */
const silent = new Set<string>();

type MasterState = "absent" | "answers" | "silent";

/** The link to `destination` has broken, perhaps under a master that has not noticed. */
export function suspectMaster(destination: string): void {
  suspects.add(destination);
}

/** Whether an ssh that went through the master of `destination` may be waiting on a dead link. */
export function isMasterSuspect(destination: string): boolean {
  return suspects.has(destination);
}

/** Whether the master of `destination` was silent at the last dial. */
export function wasMasterSilent(destination: string): boolean {
  return silent.has(destination);
}

/** `-O check` never leaves this machine, so ask the server for something that it will refuse. */
async function stateOf(
  destination: string,
  settings: SshSettings,
  patienceMs: number,
): Promise<MasterState> {
  const path = settings.get("controlpath");
  if (!path || !statOf(path)?.isSocket) return "absent";
  // Such a master would ask its user about the probe.
  if (settings.get("controlmaster")?.endsWith("ask")) return "answers";
  const [program, ...args] = sshArgv([
    ...["-T", "-a", "-x", "-s", "-S", path.replaceAll("%", "%%"), "-oControlMaster=no"],
    // With no master behind the socket, ssh would log in by itself.
    ...["-oBatchMode=yes", "-oProxyCommand=false"],
    ...overridesFor(settings).filter((option) => !option.startsWith("-oSessionType")),
    ...["--", destination, "mux-probe"],
  ]);
  const probe = new Deno.Command(program, {
    args,
    stdin: "null",
    stdout: "null",
    stderr: "null",
    detached: true,
  }).spawn();
  const cancel = realClock.after(patienceMs, () => {
    try {
      Deno.kill(-probe.pid, "SIGKILL");
    } catch { /* It has just exited. */ }
  });
  const { signal } = await probe.status.finally(cancel);
  return signal ? "silent" : "answers";
}

/** A `ProxyCommand` that does what `ProxyJump` would without a silent master, if a hop has one. */
async function detourFor(
  jumps: string | undefined,
  patienceMs: number,
  hopsLeft = MAX_HOPS,
): Promise<string | undefined> {
  if (!jumps || hopsLeft === 0) return undefined;
  const hops = jumps.split(","), last = hops.pop()!;
  const hop = !last.startsWith("ssh://") && /:\d+$/.test(last) ? `ssh://${last}` : last;
  const settings = await peekSettings(hop);
  if (!settings) return undefined;
  const earlier = hops.join(",");
  const [state, inner] = await Promise.all([
    stateOf(hop, settings, patienceMs),
    detourFor(earlier || settings.get("proxyjump"), patienceMs, hopsLeft - 1),
  ]);
  if (state !== "silent" && !inner) return undefined;
  const route = inner ? [inner] : earlier ? ["-J", earlier] : [];
  const spell = (words: string[]): string => words.map(quoteWord).join(" ").replaceAll("%", "%%");
  const ssh = spell(sshArgv(["-oControlPath=none", ...route]));
  return `-oProxyCommand=${ssh} -W '[%h]:%p' -- ${spell([hop])}`;
}

/** How a dial stands to the user's masters. */
export interface Route {
  /** The user's `ControlPath` shares this login. If not, the dial must name another, or none. */
  isUsersToShare: boolean;
  options: string[];
}

/** A master that was started without the agent cannot forward it, so `forwardAgent` may rule it out, and a `bare` login never becomes one. */
export async function routeTo(
  destination: string,
  settings: SshSettings | undefined,
  { forwardAgent, bare }: { forwardAgent?: boolean; bare?: boolean },
): Promise<Route> {
  if (!settings) return { isUsersToShare: false, options: [] };
  const patienceMs = suspects.has(destination) ? PROBE_MS.suspect : PROBE_MS.usual;
  const [state, detour] = await Promise.all([
    stateOf(destination, settings, patienceMs),
    detourFor(settings.get("proxyjump"), patienceMs),
  ]);
  if (state === "silent") silent.add(destination);
  else silent.delete(destination);
  if (state === "answers") suspects.delete(destination);
  const options = detour ? [detour] : [];
  if (forwardAgent) return { isUsersToShare: false, options };
  if (state === "answers") {
    return { isUsersToShare: true, options: [...options, "-oControlMaster=no"] };
  }
  // A master that did not persist would be mux's child, and take the user's sessions with it.
  const willPersist = settings.has("controlpath") && settings.get("controlmaster") !== "false" &&
    settings.get("controlpersist") !== "no";
  return { isUsersToShare: state === "absent" && willPersist && !bare, options };
}
