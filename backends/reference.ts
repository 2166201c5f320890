/** Making references to backend sessions, and finding their sessions again. */

import type { Reference } from "../state/backend_store.ts";
import type { Endpoint } from "../wire/ssh/client.ts";
import type { Backend, BackendSession, Runner } from "./contract.ts";

const VERSION = 1;

/** A host as it is now: its UUID, and where ssh resolves it to. */
export interface Whereabouts extends Endpoint {
  hostId: string | undefined;
}

/** What a listing says about a reference. */
export type Match =
  | { kind: "found"; session: BackendSession }
  | { kind: "absent" }
  /** Nothing can be concluded, and the reference is kept. */
  | { kind: "doubtful"; reason: string };

/** A new ownership token. */
export function newOwnershipToken(): string {
  return crypto.getRandomValues(new Uint8Array(16)).toHex();
}

/** A reference to `session`. Only its creator may pass a `token`. */
export function referTo(
  backend: string,
  session: BackendSession,
  { hostId, address, user }: Whereabouts & { hostId: string },
  token?: string,
): Reference {
  const identity = { version: VERSION, key: session.identity };
  return { version: VERSION, backend, identity, hostId, endpoint: address, user, token };
}

/** Why `reference` must not be used with `backend` on the host as it is now, if that is so. */
export function faultOf(
  reference: Reference,
  backend: string,
  now: Whereabouts,
): string | undefined {
  const { version, identity, endpoint, user, token } = reference;
  if (version !== VERSION || identity.version !== VERSION) return "a newer mux saved this session";
  if (reference.backend !== backend || identity.key === "" || !/^\w*$/.test(token ?? "")) {
    return "the saved session is damaged";
  }
  if (reference.hostId !== now.hostId) return "the session was saved for a host since forgotten";
  if (endpoint !== now.address || user !== now.user) {
    return `the session is on ${user}@${endpoint}, but the host now leads to ${now.user}@${now.address}`;
  }
}

/** Looks for `reference` among the `sessions` of `backend`. */
export function match(
  reference: Reference,
  backend: string,
  now: Whereabouts,
  sessions: readonly BackendSession[],
): Match {
  const reason = faultOf(reference, backend, now);
  if (reason) return { kind: "doubtful", reason };
  const session = sessions.find(({ identity }) => identity === reference.identity.key);
  if (!session) {
    const silent = sessions.find(({ identity }) => identity === "");
    return silent
      ? { kind: "doubtful", reason: `${backend} cannot identify its session ${silent.name}` }
      : { kind: "absent" };
  }
  if (reference.token !== undefined && session.owner !== reference.token) {
    return { kind: "doubtful", reason: `${session.name} no longer carries mux's ownership token` };
  }
  return { kind: "found", session };
}

/** As {@link match}, but the host has to confirm an absence: a listing can miss what still runs. */
export async function locate(
  host: Runner,
  backend: Backend,
  reference: Reference,
  now: Whereabouts,
  sessions: readonly BackendSession[],
): Promise<Match> {
  const found = match(reference, backend.name, now, sessions);
  if (found.kind !== "absent" || !await backend.mayRunUnlisted(host, reference)) return found;
  return { kind: "doubtful", reason: `its ${backend.name} server runs, but cannot be reached` };
}

/** Equal for references to the same session. */
export function identityOf({ backend, hostId, endpoint, user, identity }: Reference): string {
  return JSON.stringify([backend, hostId, endpoint, user, identity.key]);
}
