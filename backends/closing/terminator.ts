/** Ending one managed session, with at most one termination command. */

import type { Reference } from "../../state/backend_store.ts";
import { parseHost } from "../../state/host.ts";
import { delay } from "../../system/clock.ts";
import { codeOf, MuxError } from "../../system/errors.ts";
import { type Backend, type BackendSession, BackendTimeout } from "../contract.ts";
import { HostShell, resolveHost } from "../host_shell.ts";
import { Lease } from "../lease.ts";
import { faultOf, locate } from "../reference.ts";
import { backendNamed } from "../registry.ts";

const END_CHECKS = 20, END_CHECK_MS = 150;

/** A session to end, with a snapshot of how to reach its host. It is plain data. */
export interface Close {
  reference: Reference;
  /** The hosts-file line and its UUID, when the close was asked for. */
  host: string;
  hostId: string | undefined;
  /** The most clients that it may have, if the host did not say in time who holds it. */
  mostClients?: number;
}

/** What the terminator reaches the world through. */
export interface Means {
  backend(name: string): Backend;
  /** A connection that never prompts, made only if the host is still the reference's. */
  reconnect(close: Close, signal: AbortSignal): Promise<Lease>;
}

export const REAL_MEANS: Means = {
  backend: backendNamed,
  async reconnect({ reference, host: line, hostId }, signal) {
    const host = parseHost(line);
    const fault = faultOf(reference, reference.backend, { ...await resolveHost(host), hostId });
    if (fault) throw new MuxError(fault);
    const shell = await HostShell.open(host, { prompting: "never", bare: true, signal });
    return new Lease(shell, () => shell.close());
  },
};

function unlessAborted<T>(signal: AbortSignal, start: () => Promise<T>): Promise<T> {
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason));
    start().then(resolve, reject);
  });
}

/** Ends the session. `connection` stays the caller's; `onSend` marks the point of no retry. */
export async function terminate(
  close: Close,
  connection: Lease | undefined,
  { means, signal, onSend }: { means: Means; signal: AbortSignal; onSend(): void },
): Promise<void> {
  const { reference, hostId, mostClients } = close, backend = means.backend(reference.backend);
  const now = { hostId, address: reference.endpoint, user: reference.user };
  const fault = faultOf(reference, backend.name, now);
  if (fault) throw new MuxError(fault);

  const find = async (host: Lease, counts = true): Promise<BackendSession | undefined> => {
    const found = await locate(host, backend, reference, now, await backend.list(host));
    if (found.kind === "doubtful") throw new MuxError(found.reason);
    if (found.kind === "absent") return undefined;
    if (mostClients === undefined || !counts) return found.session;
    const others = (await backend.countClients(host, found.session) ?? 0) - mostClients;
    if (others > 0) throw new MuxError(`${others} other client(s) hold it`);
    return found.session;
  };
  let isSent = false;
  const attempt = async (given: Lease | undefined): Promise<void> => {
    signal.throwIfAborted();
    const host = given ?? await means.reconnect(close, signal);
    try {
      const session = await unlessAborted(signal, () => find(host));
      if (!session) return;
      await unlessAborted(signal, () => {
        isSent = true;
        onSend();
        return backend.terminate(host, session, reference.token!);
      });
      // A backend that has only just started can take the command, and not act on it.
      for (let left = END_CHECKS; await unlessAborted(signal, () => find(host, false)); left--) {
        if (left === 0) throw new MuxError("it is still running");
        await delay(END_CHECK_MS, signal);
      }
    } finally {
      if (!given) await host.release();
    }
  };

  await attempt(connection).catch((error) => {
    const mayPass = codeOf(error) === "lost" || error instanceof BackendTimeout;
    if (isSent || !mayPass) throw error;
    return attempt(undefined);
  });
}
