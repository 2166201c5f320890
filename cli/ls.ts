/** `mux ls`: every host's sessions. */

import { messageOf } from "../state/errors.ts";
import { type Host, isLocalDaemon, socketHost } from "../state/host.ts";
import { HostsFile } from "../state/hosts_file.ts";
import { stateFolder } from "../state/paths.ts";
import { printable } from "../term/unicode.ts";
import { withConnection } from "../wire/dial.ts";
import type { SessionInfo } from "../wire/protocol.ts";
import { printResult, table } from "./report.ts";

interface HostReport {
  host: string;
  reachable: boolean;
  error?: string;
  version?: string;
  sessions: SessionInfo[];
}

async function ask(host: Host): Promise<HostReport> {
  try {
    return await withConnection(host, {}, async (connection) => {
      const { sessions } = await connection.list(true);
      const version = connection.hello.instance ? connection.hello.version : undefined;
      return { host: host.line, reachable: true, version, sessions };
    });
  } catch (error) {
    return { host: host.line, reachable: false, error: printable(messageOf(error)), sessions: [] };
  }
}

/** One line for each of `sessions`. */
export function describeSessions(sessions: readonly SessionInfo[]): string[] {
  return table(sessions.map(({ name, cols, rows, clients, title }) => [
    name,
    `${cols}x${rows}`,
    clients === undefined ? "" : `${clients} client(s)`,
    title,
  ]));
}

function describe({ host, error, sessions }: HostReport): string[] {
  if (error !== undefined) return [`${host}: unreachable (${error})`];
  if (sessions.length === 0) return [`${host}: no sessions`];
  return [`${host}:`, ...describeSessions(sessions).map((line) => `  ${line}`)];
}

/** Asks every host at once. The local daemon is shown too, recorded or not, when it runs. */
export async function listAll({ json }: { json?: boolean }): Promise<void> {
  const hosts = new HostsFile(stateFolder()).load();
  const unrecorded = hosts.some(isLocalDaemon) ? [] : [socketHost()];
  const reports = (await Promise.all([...unrecorded, ...hosts].map(ask)))
    .filter((report, index) => report.reachable || index >= unrecorded.length);
  printResult(json, reports, reports.length > 0 ? reports.flatMap(describe) : ["no sessions"]);
}
