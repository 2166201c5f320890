/** A host's backend sessions, as the picker and the commands list them. */

import type { BackendStore, Descriptor, Reference } from "../state/backend_store.ts";
import { type Config, preferencesFor } from "../state/config.ts";
import type { Host } from "../state/host.ts";
import { BACKEND_NAMES } from "../state/preferences.ts";
import type { BackendAnswer } from "./backend_host.ts";
import type { Backend, BackendSession } from "./contract.ts";
import { isPlain, newDescriptor, PLAIN } from "./descriptors.ts";
import { takesBackends } from "./host_shell.ts";
import { match } from "./reference.ts";
import { backendNamed } from "./registry.ts";

/** A session that can be put on the wall. */
export interface Offer {
  /** A backend's name, or `shell`. */
  kind: string;
  name: string;
  /** Absent for a plain shell. */
  session?: BackendSession;
  /** The saved descriptors that lead to it, a managed one first. */
  saved: Descriptor[];
}

/** Whether the config gives `host`'s new panes to a backend or a plain shell. */
export function prefersBackend(config: Config, host: Host): boolean {
  return newDescriptor(host, preferencesFor(config, host)) !== undefined;
}

/** The backends to ask `host` about: its preferred one, those in use, and with no mux there, all. */
export function backendsOf(
  config: Config,
  host: Host,
  saved: readonly Descriptor[],
  lacksMux: boolean,
): Backend[] {
  if (!takesBackends(host)) return [];
  const inUse = saved.filter((d) => d.host === host.line && !isPlain(d)).map((d) => d.backend);
  const preferred = preferencesFor(config, host).backend;
  return BACKEND_NAMES.filter((name) => lacksMux || name === preferred || inUse.includes(name))
    .map(backendNamed);
}

/** The sessions in `answers`, then the plain shells that were started on `host`. */
export function offersOf(
  store: BackendStore,
  host: Host,
  answers: ReadonlyMap<Backend, BackendAnswer>,
): Offer[] {
  const saved = store.descriptors().filter((descriptor) => descriptor.host === host.line);
  const hostId = store.knownHostId(host.line);
  const listed = [...answers].flatMap(([{ name: kind }, answer]) =>
    answer.kind !== "listed" ? [] : answer.sessions.map((session): Offer => {
      const leadsHere = (reference: Reference | undefined): boolean =>
        reference !== undefined &&
        match(reference, kind, { ...answer.endpoint, hostId }, [session]).kind === "found";
      const own = saved.filter(({ reference }) => leadsHere(reference))
        .toSorted((a, b) => +!a.reference!.token - +!b.reference!.token);
      return { kind, name: session.name, session, saved: own };
    })
  );
  const shells = saved.filter((descriptor) => isPlain(descriptor) && descriptor.carried);
  return [...listed, ...shells.map((d): Offer => ({ kind: PLAIN, name: d.id, saved: [d] }))];
}

/** Why no backend of a host could be listed, if none could. */
export function troubleOf(answers: ReadonlyMap<Backend, BackendAnswer>): string | undefined {
  const reasons = [...answers.values()].map((answer) => "reason" in answer && answer.reason);
  return reasons.includes(false) ? undefined : reasons[0] || undefined;
}

/** Why each backend that `host` is known to use could not be listed. Its sessions are unknown. */
export function doubtsOf(
  config: Config,
  host: Host,
  saved: readonly Descriptor[],
  answers: ReadonlyMap<Backend, BackendAnswer>,
): string[] {
  const expected = backendsOf(config, host, saved.filter(({ reference }) => reference), false);
  const reasons = expected.map((backend) => answers.get(backend))
    .flatMap((answer) => answer && answer.kind !== "listed" ? [answer.reason] : []);
  return [...new Set(reasons)];
}

/** The counts that a session's backend gives. */
export function countsOf({ windows, clients }: Partial<BackendSession>): string[] {
  return [
    ...windows === undefined ? [] : [`${windows} window(s)`],
    ...clients === undefined ? [] : [`${clients} client(s)`],
  ];
}
