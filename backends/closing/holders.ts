/** Finding out, before a close, who else would lose the session. */

import type { Descriptor, Reference } from "../../state/backend_store.ts";
import { waitAtMost } from "../../system/clock.ts";
import { MuxError } from "../../system/errors.ts";
import type { BackendHost } from "../backend_host.ts";
import type { BackendSession } from "../contract.ts";
import { backendNamed } from "../registry.ts";

/** A close does not wait for a host that has been silent for this long. */
const PATIENCE_MS = 1000;

/** The attachment of the pane that asks for a close. */
export interface OwnHold {
  descriptor: Descriptor;
  /** In the connection to the local daemon. */
  channel: number;
}

/** A session as it is now. */
export interface Census {
  session: BackendSession;
  clients: number | undefined;
}

/**
 * Asks the host about the session of `reference`. Undefined if it has ended, or if the host does
 * not say. Throws if it may be running where it cannot be ended.
 */
export async function takeCensus(
  host: BackendHost,
  reference: Reference,
): Promise<Census | undefined> {
  const backend = backendNamed(reference.backend), wasAsked = host.answers.has(backend);
  let census: Census | undefined, doubt: string | undefined;
  const asking = (async (): Promise<void> => {
    const answer = await host.ask(backend, "never");
    if (answer.kind !== "listed") return;
    const found = await host.locate(backend, answer, reference, reference.hostId);
    if (found.kind === "doubtful") doubt = found.reason;
    if (found.kind !== "found") return;
    const { session } = found;
    census = { session, clients: await host.use((shell) => backend.countClients(shell, session)) };
  })();
  await (wasAsked
    ? waitAtMost(Math.max(0, PATIENCE_MS - host.silenceMs), asking)
    : asking.catch(() => {}));
  if (doubt) throw new MuxError(`nothing ended - ${doubt}`);
  return census;
}
