/** The host and session names that can be had at once: no daemon is started, no remote dialled. */

import { readText } from "../../state/files.ts";
import { stateFolder } from "../../state/folders.ts";
import { type Host, parseHost, socketHost } from "../../state/host.ts";
import { HostNames, LOCAL } from "../../state/host_names.ts";
import { hostFromArgument } from "../../state/hosts_file.ts";
import type { LayoutDocument } from "../../state/layout/document.ts";
import { layoutFiles } from "../../state/layout/file.ts";
import { homeCopies } from "../../state/layout/home_copy.ts";
import { allLeaves, type Layout } from "../../state/layout/layout.ts";
import { homeFolder } from "../../system/paths.ts";
import { orNone, recordedHosts } from "../recorded_hosts.ts";
import type { Position } from "./position.ts";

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

function savedLayout(): Layout {
  const tabs = documents().flatMap((file) => orNone(() => [...file.read().layout?.tabs ?? []]));
  return { tabs, comments: [] };
}

function documents(): LayoutDocument[] {
  const folder = stateFolder();
  return [...layoutFiles(folder), ...homeCopies(folder, recordedHosts().map(({ line }) => line))];
}

/** A daemon on this machine is asked. For any other, the layout's panes have to do. */
async function sessionsOn(spelling: string | undefined): Promise<string[]> {
  const [host] = orNone(() => [spelling === undefined ? socketHost() : hostFromArgument(spelling)]);
  if (host?.kind === "sock") {
    const { withConnection } = await import("../../wire/dial.ts");
    const signal = AbortSignal.timeout(DAEMON_PATIENCE_MS);
    return withConnection(host, { signal, mismatch: "refuse" }, async (connection) => {
      signal.addEventListener("abort", () => connection.close());
      return (await connection.list()).sessions.map(({ name }) => name);
    }).catch(() => []);
  }
  return allLeaves(savedLayout()).filter((leaf) => leaf.host === host?.line).map(({ session }) =>
    session
  );
}

/** The values for the argument at `position`, of which `typed` is the start. */
export async function namesFor({ argument, given }: Position, typed: string): Promise<string[]> {
  const everyHost = (): Host[] => [...recordedHosts(), ...sshAliases()];
  switch (argument?.kind) {
    case "session name": {
      const sock = given.has("sock") ? `--sock ${given.get("sock")}` : undefined;
      return await sessionsOn(given.get("host") ?? sock ?? given.get("target"));
    }
    case "target": {
      const host = /^(.+)#/.exec(typed)?.[1];
      if (host !== undefined) {
        return (await sessionsOn(host)).map((session) => `${host}#${session}`);
      }
      return [...everyHost().filter(({ kind }) => kind !== "sock").map(({ line }) => line), LOCAL];
    }
    case "workspace":
      return documents().filter((file) =>
        orNone(() => [...file.read().layout?.tabs ?? []]).length > 0
      ).map(({ name }) => name);
    case "tab":
    case "destination":
      return savedLayout().tabs.map(({ name }) => name);
    case "pane":
    case "session": {
      const names = new HostNames(recordedHosts().map(({ line }) => line));
      const local = (argument.kind === "session" ? await sessionsOn(undefined) : [])
        .map((session) => ({ host: names.local, session }));
      return [...allLeaves(savedLayout()), ...local].map(({ host, session }) =>
        `${names.label(host)}#${session}`
      );
    }
    case "ssh host":
      return linesOf(everyHost(), "ssh");
    case "quic host":
      return linesOf(recordedHosts(), "quic");
    case "new host":
      return linesOf(sshAliases(), "ssh");
    case "recorded host":
      return recordedHosts().map(({ line }) => line);
    case "host":
      return everyHost().map(({ line }) => line);
    default:
      return [...argument?.choices ?? []];
  }
}
