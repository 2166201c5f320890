/** `mux ls`: every host's sessions. */

import { countsOf } from "../backends/offers.ts";
import { type Config, readConfig } from "../state/config.ts";
import { stateFolder } from "../state/folders.ts";
import { type Host, withLocalDaemon } from "../state/host.ts";
import { HostNames } from "../state/host_names.ts";
import { HostsFile } from "../state/hosts_file.ts";
import { codeOf, messageOf } from "../system/errors.ts";
import { isOlder } from "../system/program.ts";
import { printable } from "../term/screen/unicode.ts";
import type { SessionInfo } from "../wire/protocol.ts";
import { howToUpgrade } from "../wire/versions.ts";
import { type BackendRow, Inventory } from "./inventory.ts";
import { printResult, table } from "./report.ts";

interface HostReport {
  host: string;
  reachable: boolean;
  error?: string;
  version?: string;
  /** The daemon is older than this mux. */
  older?: boolean;
  /** What is worth knowing about its mux, for people. */
  note?: string;
  sessions: (SessionInfo | BackendRow)[];
  /** Why there may be more sessions than these. */
  incomplete?: string;
}

/** A daemon that is not `recorded` and does not run has no report. */
async function ask(host: Host, config: Config, recorded: boolean): Promise<HostReport | undefined> {
  try {
    using inventory = await Inventory.take(host, config, { prompting: "never" });
    const { connection } = inventory;
    const version = connection?.hello.instance ? connection.hello.version : undefined;
    const older = version === undefined ? undefined : isOlder(version);
    const note = older
      ? `older mux ${version}; ${howToUpgrade(host)}`
      : inventory.lacksMux
      ? "no mux there"
      : undefined;
    return {
      host: host.line,
      reachable: true,
      version,
      older,
      note,
      sessions: await inventory.sessions(),
      incomplete: printable(inventory.doubts.join("; ")) || undefined,
    };
  } catch (error) {
    if (!recorded && codeOf(error) === "no daemon") return undefined;
    return { host: host.line, reachable: false, error: printable(messageOf(error)), sessions: [] };
  }
}

/** One line for each of `sessions`. */
export function describeSessions(sessions: readonly (SessionInfo | BackendRow)[]): string[] {
  return table(sessions.map((session) => [
    printable(session.name),
    "backend" in session ? session.backend : `${session.cols}x${session.rows}`,
    countsOf(session).join(", "),
    "backend" in session ? "" : session.state ?? "",
    "backend" in session
      ? session.managed ? "created by mux" : ""
      : session.message || session.title || (session.command ?? ""),
  ]));
}

function describe(report: HostReport, names: HostNames): string[] {
  const { error, note, sessions, incomplete } = report, host = names.proper(report.host);
  const aside = note ? ` (${note})` : "";
  if (error !== undefined) return [`${host}: unreachable (${error})`];
  if (sessions.length === 0) {
    return [`${host}: ${incomplete ? `cannot tell (${incomplete})` : `no sessions${aside}`}`];
  }
  const more = incomplete ? [`cannot tell if there are more (${incomplete})`] : [];
  return [
    `${host}:${aside}`,
    ...[...describeSessions(sessions), ...more].map((line) => `  ${line}`),
  ];
}

/** Asks every host at once. The local daemon is shown too, recorded or not, when it runs. */
export async function listAll({ json }: { json?: boolean }): Promise<void> {
  const hosts = new HostsFile(stateFolder()).load(), config = readConfig();
  const asked = withLocalDaemon(hosts).map((host) => ask(host, config, hosts.includes(host)));
  const reports = (await Promise.all(asked)).filter((report) => report !== undefined);
  const names = new HostNames(hosts.map(({ line }) => line));
  const lines = reports.flatMap((report) => describe(report, names));
  printResult(json, reports, lines.length > 0 ? lines : ["no sessions"]);
}
