/** What is done about a daemon that speaks another protocol. */

import { type Host, isLocalDaemon } from "../state/host.ts";
import { delay } from "../system/clock.ts";
import { codeOf, messageOf, MuxError } from "../system/errors.ts";
import { executablePath, VERSION } from "../system/program.ts";
import type { Connection } from "./connection.ts";
import { type DaemonHello, PROTOCOL_VERSION } from "./protocol.ts";

/** Another command's upgrade, or a session's end, is over well within this. */
const BUSY_MS = 100;

/** The command that brings the daemon of `host` up to this version, keeping its sessions. */
export function howToUpgrade(host: Host): string {
  if (host.kind === "ssh") return `run \`mux install ${host.line}\``;
  if (host.kind !== "sock") return "update mux there, and run `mux d upgrade`";
  return `run \`mux d upgrade${isLocalDaemon(host) ? "" : ` ${host.line}`}\``;
}

/** What a client of an older protocol is told. */
export function outdatedError(daemon: string, client: string): MuxError {
  return new MuxError(`the daemon is mux ${daemon}, and this is ${client}: start the new \`mux\``, {
    code: "outdated",
  });
}

/** Why this mux cannot work with the daemon of `host`, which has said `hello`. */
export function mismatchError(host: Host, { protocol, version }: DaemonHello): MuxError {
  if (protocol > PROTOCOL_VERSION) return outdatedError(version, VERSION);
  return new MuxError(`it has an older mux, ${version}; ${howToUpgrade(host)}`, { code: "older" });
}

/**
 * Has the daemon on this machine become this executable, and closes `connection`. It returns with
 * nothing done if the daemon is busy, and is worth another look.
 */
export async function upgradeDaemon(connection: Connection): Promise<void> {
  const { version } = connection.hello;
  try {
    await connection.request("upgrade", { executable: executablePath() });
  } catch (error) {
    if (codeOf(error) === "busy" || codeOf(error) === "lost") return await delay(BUSY_MS);
    throw new MuxError(`the daemon stays at mux ${version}: ${messageOf(error)}`, {
      code: "not upgraded",
      hint: "its sessions run on; `mux d upgrade` tries again",
    });
  } finally {
    connection.close();
  }
}
