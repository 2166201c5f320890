/** The host and session names that can be had at once: no daemon is started, no remote dialled. */

import { readText } from "../../state/files.ts";
import { stateFolder } from "../../state/folders.ts";
import { type Host, hostFromArgument, parseHost, socketHost } from "../../state/host.ts";
import { parseLayout } from "../../state/layout_text.ts";
import { BACKEND_NAMES, ON_CONNECT, TRANSPORT_NAMES } from "../../state/preferences.ts";
import { leavesOf } from "../../state/tree.ts";
import { homeFolder } from "../../system/paths.ts";
import { orNone, recordedHosts } from "../recorded_hosts.ts";
import type { Position } from "./position.ts";
import { SHELLS } from "./scripts.ts";

/** Someone is waiting with a finger on Tab, and a healthy daemon answers in milliseconds. */
const DAEMON_PATIENCE_MS = 1000;

/** The `Host` names in the user's ssh config that are not patterns. */
function sshAliases(): Host[] {
  return orNone(
    () => [...readText(`${homeFolder()}/.ssh/config`).matchAll(/^\s*host[ \t=]+(.*)/gim)],
  )
    .flatMap(([, names]) => names.replace(/#.*/, "").trim().split(/\s+/))
    .flatMap((name) => orNone(() => [parseHost(name)]));
}

function linesOf(hosts: Host[], kind: Host["kind"]): string[] {
  return hosts.filter((host) => host.kind === kind).map(({ line }) => line);
}

/** A daemon on this machine is asked. For any other, the layout's panes have to do. */
async function sessionsOn(spelling: string | undefined): Promise<string[]> {
  const [host] = orNone(() => [spelling === undefined ? socketHost() : hostFromArgument(spelling)]);
  if (host?.kind === "sock") {
    const { withConnection } = await import("../../wire/dial.ts");
    const signal = AbortSignal.timeout(DAEMON_PATIENCE_MS);
    return withConnection(host, { signal }, async (connection) => {
      signal.addEventListener("abort", () => connection.close());
      return (await connection.list()).sessions.map(({ name }) => name);
    }).catch(() => []);
  }
  const hosts = new Set(recordedHosts().map(({ line }) => line));
  return orNone(() => leavesOf(parseLayout(readText(`${stateFolder()}/layout`), hosts)?.tree))
    .filter((leaf) => leaf.host === host?.line).map(({ session }) => session);
}

/** The values for the placeholder at `position`, of which `typed` is the start. */
export async function namesFor(position: Position, typed: string): Promise<string[]> {
  const { placeholder, command, given, operands } = position;
  const everyHost = (): Host[] => [...recordedHosts(), ...sshAliases()];
  switch (placeholder) {
    case "name": {
      if (command === "new") return [];
      const sock = given.has("--sock") ? `--sock ${given.get("--sock")}` : undefined;
      const target = command === "mux" ? operands[0] : undefined;
      return await sessionsOn(given.get("--host") ?? sock ?? target);
    }
    case "target": {
      if (command === "pair") return linesOf(recordedHosts(), "quic");
      const host = /^(.+)#/.exec(typed)?.[1];
      if (host === undefined) {
        return everyHost().filter(({ kind }) => kind !== "sock").map(({ line }) => line);
      }
      return (await sessionsOn(host)).map((session) => `${host}#${session}`);
    }
    case "host":
      return linesOf(everyHost(), "ssh");
    case "line":
      if (command === "add") return linesOf(sshAliases(), "ssh");
      return (command === "rm" ? recordedHosts() : everyHost()).map(({ line }) => line);
    case "backend":
      return [...BACKEND_NAMES];
    case "transport":
      return [...TRANSPORT_NAMES];
    case "policy":
      return [...ON_CONNECT];
    case "shell":
      return [...SHELLS];
    default:
      return [];
  }
}
