/** `mux a list`. */

import { readConfig } from "../../state/config.ts";
import type { Host } from "../../state/host.ts";
import { HostNames } from "../../state/host_names.ts";
import { BAD_INPUT, FAILED, messageOf, MuxError } from "../../system/errors.ts";
import type { SessionInfo } from "../../wire/protocol.ts";
import { type BackendRow, Inventory } from "../inventory.ts";
import { describeSessions } from "../ls.ts";
import { printResult, reportFailure } from "../report.ts";
import { terminalPrompting } from "../terminal.ts";
import { isAllowed } from "../tool_call.ts";
import { listSaved } from "./saved.ts";
import { everyHost, hostOf, isWithoutDaemon, type VerbOptions } from "./target.ts";

type Listed = SessionInfo | BackendRow;
type ListOptions = VerbOptions & { backend?: string; all?: boolean };

/** With `mayBeIdle`, a host that runs no daemon has no sessions, and is no failure. */
async function sessionsOf(host: Host, options: ListOptions, mayBeIdle: boolean): Promise<Listed[]> {
  const prompting = options.all ? "never" : terminalPrompting();
  using inventory = await Inventory.take(host, readConfig(), { ...options, prompting }).catch(
    (error) => {
      if (!mayBeIdle || !isWithoutDaemon(error)) throw error;
      return undefined;
    },
  );
  const sessions = await inventory?.sessions() ?? [];
  const [doubt] = inventory?.doubts ?? [];
  if (doubt && sessions.length === 0) throw new MuxError(`cannot tell: ${doubt}`);
  if (doubt) reportFailure(new MuxError(`cannot tell if there are more: ${doubt}`));
  return sessions.filter(({ name }) => isAllowed(host, name));
}

function rowOf(one: Listed): object {
  return "backend" in one ? one : {
    ...one,
    cwd: one.cwd ?? null,
    command: one.command ?? null,
    state: one.state ?? null,
    message: one.message ?? "",
  };
}

/** Lists one host's sessions, or every host's. One that cannot be asked is reported, and the others still are. */
export async function list(options: ListOptions): Promise<number | void> {
  if (options.saved && options.all) {
    throw new MuxError("give one of --all and --saved", { status: BAD_INPUT });
  }
  if (options.saved) return listSaved(options);
  if (!options.all) {
    const sessions = await sessionsOf(hostOf(options), options, options.host === undefined);
    return printResult(options.json, sessions.map(rowOf), describeSessions(sessions));
  }
  const hosts = everyHost(options), names = new HostNames(hosts.map(({ line }) => line));
  let status = 0;
  const found = (await Promise.all(hosts.map(async (host) => {
    const sessions = await sessionsOf(host, options, true).catch((error) => {
      reportFailure(`${host.line}: ${messageOf(error)}`);
      status = FAILED;
      return [];
    });
    return sessions.map((session) => ({ host: names.proper(host.line), session }));
  }))).flat();
  const lines = describeSessions(
    found.map(({ host, session }) => ({ ...session, name: `${host}#${session.name}` })),
  );
  printResult(options.json, found.map(({ host, session }) => ({ host, ...rowOf(session) })), lines);
  return status;
}
