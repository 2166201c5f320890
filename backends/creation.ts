/** Creating a descriptor's session once, however many walls show its pane or try again. */

import type { BackendStore, Descriptor } from "../state/backend_store.ts";
import { delay } from "../system/clock.ts";
import { MuxError } from "../system/errors.ts";
import type { BackendSession } from "./contract.ts";
import { newOwnershipToken } from "./reference.ts";

/** The longest that a creation takes: its command, then the wait for the session to be listed. */
const CREATION_MS = 15_000;
const CHECK_MS = 200;

/** The host's side of a creation. */
export interface Maker {
  /** Equal for creations that would give the same kind of session in the same place. */
  request: string;
  list(): Promise<BackendSession[]>;
  create(token: string): Promise<BackendSession>;
}

/** The token for `request`, perhaps of an earlier try; undefined while another wall is trying. */
async function claim(
  store: BackendStore,
  { id, reference }: Descriptor,
  request: string,
): Promise<string | undefined> {
  let token: string | undefined;
  await store.decide(id, (saved) => {
    if (!saved) throw new MuxError("its pane has been closed");
    const made = saved.reference?.token, now = Date.now();
    const last = saved.creation?.request === request ? saved.creation : undefined;
    // The upper bound is for a clock that has been set back.
    if (last && now < last.busyUntil && last.busyUntil <= now + CREATION_MS) return {};
    // A reference that this wall has not seen is another wall's finished creation.
    const known = made && made !== reference?.token ? made : last?.token;
    token = known && /^\w+$/.test(known) ? known : newOwnershipToken();
    return { creation: { request, token, busyUntil: now + CREATION_MS } };
  });
  return token;
}

/** The session that carries the request's token, which is created only if there is none yet. */
export async function createOnce(
  store: BackendStore,
  descriptor: Descriptor,
  { request, list, create }: Maker,
): Promise<BackendSession> {
  for (;; await delay(CHECK_MS)) {
    const token = await claim(store, descriptor, request);
    if (!token) continue;
    try {
      return (await list()).find(({ owner }) => owner === token) ?? await create(token);
    } finally {
      await store.update(descriptor.id, { creation: { request, token, busyUntil: 0 } });
    }
  }
}
