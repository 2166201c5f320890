/** Checking the local daemon and each host's. Nothing is started, and nothing is asked. */

import { preferencesFor, readConfig } from "../../state/config.ts";
import { type Host, isLocalDaemon, socketHost } from "../../state/host.ts";
import { codeOf, messageOf } from "../../system/errors.ts";
import { VERSION } from "../../system/program.ts";
import type { Connection } from "../../wire/connection.ts";
import { withConnection } from "../../wire/dial.ts";
import { type DaemonHello, PROTOCOL_VERSION } from "../../wire/protocol.ts";
import { LOGIN_FAILURES } from "../../wire/ssh/client.ts";
import { howToUpgrade } from "../../wire/versions.ts";
import { Inventory } from "../inventory.ts";
import { orNone, recordedHosts } from "../recorded_hosts.ts";
import { failed, type Finding, fine, problem, warning } from "./finding.ts";

const UNREACHABLE: Record<Host["kind"], string> = {
  sock: "see daemon.log in the state folder; if the daemon is stuck, end its process",
  ssh: "check that plain `ssh` reaches it, or forget it with `mux hosts rm`",
  quic: "check that `mux d start --quic` has been run there, and that UDP gets through",
  via: "run the command by hand",
  away: "an id is no way to reach a host; remove that line",
};

/** How a daemon that has answered compares with this client. */
export function judgeDaemon(subject: string, host: Host, hello: DaemonHello): Finding {
  const { version, pid, instance, protocol } = hello;
  const running = `mux ${version}, ${instance === "" ? "no daemon running" : `pid ${pid}`}`;
  const order = version.localeCompare(VERSION, "en", { numeric: true });
  const older = `${running}; older than this mux (${VERSION})`, advice = howToUpgrade(host);
  if (protocol < PROTOCOL_VERSION) {
    const judge = host.kind === "sock" ? warning : problem;
    return judge(subject, `${running}; its protocol is older than this mux's (${VERSION})`, advice);
  }
  if (protocol > PROTOCOL_VERSION) {
    return problem(
      subject,
      `${running}; its protocol is newer than this mux's (${VERSION})`,
      "update this mux",
    );
  }
  if (order > 0) {
    return warning(subject, `${running}; newer than this mux (${VERSION})`, "update this mux");
  }
  return order < 0 ? warning(subject, older, advice) : fine(subject, running);
}

/** A host that is set to another multiplexer, or to plain shells, does without. */
function needsMux(host: Host): boolean {
  const [chosen] = orNone(() => [preferencesFor(readConfig(), host)]);
  return !chosen || (chosen.persistence && chosen.backend === undefined);
}

async function hasBackend(host: Host): Promise<boolean> {
  try {
    using inventory = await Inventory.take(host, readConfig(), { prompting: "never" });
    return (await inventory.sessions()).length > 0;
  } catch {
    return false;
  }
}

async function checkSaves(subject: string, connection: Connection): Promise<Finding | undefined> {
  if (connection.hello.protocol !== PROTOCOL_VERSION) return undefined;
  const failing = (await connection.list()).sessions.filter(({ unsaved }) => unsaved);
  if (failing.length === 0) return undefined;
  const message = `not saved: ${failing.map(({ name }) => name).join(", ")}: ${failing[0].unsaved}`;
  return problem(subject, message, "make room in its state folder; the save is tried again");
}

async function checkHost(subject: string, host: Host): Promise<Finding> {
  try {
    return await withConnection(
      host,
      { mismatch: "allow" },
      async (connection) =>
        await checkSaves(subject, connection) ?? judgeDaemon(subject, host, connection.hello),
    );
  } catch (error) {
    const message = messageOf(error);
    if (codeOf(error) === "no daemon") {
      return fine(subject, `${message}; mux starts it when needed`);
    }
    if (codeOf(error) === "no mux" && !needsMux(host)) return fine(subject, "logs in");
    if (codeOf(error) === "no mux" && await hasBackend(host)) {
      return fine(subject, "no mux, but another multiplexer");
    }
    if (message === LOGIN_FAILURES.needsAnswer().message) {
      return warning(subject, `not checked: ${message}`, `open it with \`mux ${host.line}\``);
    }
    return failed(subject, error, UNREACHABLE[host.kind]);
  }
}

/** The local daemon. */
export async function checkDaemon(): Promise<Finding> {
  try {
    return await checkHost("daemon", socketHost());
  } catch (error) {
    return problem("daemon", messageOf(error), "set MUX_SOCK to a plain path, or unset it");
  }
}

/** Starts on every other host at once. A bad line is the hosts file's problem, and hides no other. */
export function checkHosts(): Promise<Finding>[] {
  return recordedHosts().filter((host) => !isLocalDaemon(host))
    .map((host) => checkHost(host.line, host));
}
