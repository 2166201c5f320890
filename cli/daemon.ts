/** `mux d`: starting, stopping and inspecting a daemon. */

import { localSocket } from "../state/folders.ts";
import { parseAddress, socketHost } from "../state/host.ts";
import { within } from "../system/clock.ts";
import { MuxError } from "../system/errors.ts";
import { absolute } from "../system/paths.ts";
import { executablePath } from "../system/program.ts";
import { type DialOptions, withConnection } from "../wire/dial.ts";
import { PROTOCOL_VERSION } from "../wire/protocol.ts";
import { print, printResult } from "./report.ts";

const STOP_PATIENCE_MS = 70_000;

const ANY_RELEASE: DialOptions = { mismatch: "allow" };

export interface DaemonOptions {
  sock?: string;
  json?: boolean;
  force?: boolean;
  quic?: string;
  reset?: boolean;
}

function socketOf({ sock }: DaemonOptions): string {
  return sock === undefined ? localSocket() : absolute(sock);
}

/** Starts the daemon, unless it runs already. */
export function start(options: DaemonOptions): Promise<void> {
  const wanted = options.quic === undefined ? undefined : parseAddress(options.quic);
  return withConnection(socketHost(socketOf(options)), { start: true }, async (connection) => {
    if (!wanted) return;
    const identity = await (await import("./pair.ts")).ownIdentity();
    const { address } = await connection.request("quic", { address: wanted, identity });
    print([
      `listening for QUIC on ${address?.name}:${address?.port}; \`mux d pair\` prints the code`,
    ]);
  });
}

/** Is the daemon. */
export async function run(options: DaemonOptions): Promise<never> {
  const { runDaemon } = await import("../daemon/main.ts");
  return runDaemon(socketOf(options));
}

/** Has the daemon become `executable`, by default this one. */
export function upgrade(executable: string | undefined, options: DaemonOptions): Promise<void> {
  return withConnection(socketHost(socketOf(options)), ANY_RELEASE, async (connection) => {
    const from = connection.hello.version;
    await connection.request("upgrade", { executable: absolute(executable ?? executablePath()) });
    const { pid, version } = connection.hello, sessions = await connection.count();
    printResult(options.json, { pid, from, version, sessions }, [
      `upgraded the daemon from ${from} to ${version}: pid ${pid}, ${sessions} session(s) kept`,
    ]);
  });
}

/** Is the daemon that the hand-over on stdin describes, or only proves that it could be. */
export async function resume({ check }: { check?: boolean }): Promise<void> {
  const { proveResumption, resumeDaemon } = await import("../daemon/main.ts");
  return check ? printResult(true, proveResumption()) : resumeDaemon();
}

/** Joins stdin and stdout to the daemon. */
export async function proxy(options: DaemonOptions): Promise<void> {
  const { runProxy } = await import("../daemon/proxy/proxy.ts");
  return runProxy(socketOf(options));
}

/** Stops the daemon, and returns once it has exited. */
export function stop(options: DaemonOptions): Promise<void> {
  return withConnection(socketHost(socketOf(options)), ANY_RELEASE, async (connection) => {
    const { unsaved } = await connection.request("stop", { force: options.force });
    await within(
      STOP_PATIENCE_MS,
      connection.closed,
      () => new MuxError("the daemon has not stopped"),
    );
    if (unsaved.length === 0) return;
    throw new MuxError(
      `the daemon has stopped, but these sessions were not saved: ${unsaved.join("; ")}`,
    );
  });
}

/** Prints what is running; fails if nothing is. */
export function status(options: DaemonOptions): Promise<void> {
  const socket = socketOf(options);
  return withConnection(socketHost(socket), ANY_RELEASE, async (connection) => {
    const { pid, version, instance } = connection.hello;
    const sessions = await connection.count();
    const gauges = connection.hello.protocol >= PROTOCOL_VERSION
      ? await connection.request("status", { reset: options.reset })
      : undefined;
    printResult(options.json, {
      ...{ pid, version, sessions, socket, instance },
      host_id: connection.hello.hostId,
      longest_step_ms: gauges?.longestStepMs,
      attachments: gauges?.attachments,
      history_bytes: gauges?.historyBytes,
      history_budget: gauges?.historyBudget,
    }, [
      `mux ${version} is running on ${socket}: pid ${pid}, ${sessions} session(s)`,
    ]);
  });
}
