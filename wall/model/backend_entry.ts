/** `mux HOST` on a host whose panes are a backend's, or plain shells. */

import { lastingProcessName } from "../../backends/attach_process.ts";
import type { Listed } from "../../backends/backend_host.ts";
import { isPlain, leafOf, newDescriptor } from "../../backends/descriptors.ts";
import { match } from "../../backends/reference.ts";
import { backendNamed } from "../../backends/registry.ts";
import type { Descriptor } from "../../state/backend_store.ts";
import { type Config, preferencesFor } from "../../state/config.ts";
import { parseHost } from "../../state/host.ts";
import { sessionKey } from "../../state/layout/tree.ts";
import { BAD_INPUT, MuxError } from "../../system/errors.ts";
import type { Entry } from "../hosts/entry.ts";
import type { Wall } from "./wall.ts";

/** What the entry asks for; undefined if that is a session of mux's own daemon. */
export function entryDescriptor(entry: Entry, config: Config): Descriptor | undefined {
  const { host, overrides = {}, session, named } = entry;
  const descriptor = newDescriptor(host, { ...preferencesFor(config, host), ...overrides });
  if (descriptor) {
    return { ...descriptor, name: named && !isPlain(descriptor) ? session : undefined };
  }
  if (overrides.backend || overrides.on_connect === "plain") {
    throw new MuxError("a backend needs an ssh host, or this machine", { status: BAD_INPUT });
  }
  if ((overrides.transport ?? "ssh") === "ssh") return undefined;
  throw new MuxError(`${overrides.transport} cannot carry a session of mux's own daemon`, {
    status: BAD_INPUT,
    hint: "add --backend, or --on-connect plain",
  });
}

/** The saved descriptors of the same kind as `wanted`: those on the wall first, then the newest. */
function candidatesFor(wall: Wall, wanted: Descriptor): Descriptor[] {
  const isOnWall = (saved: Descriptor): boolean =>
    wall.panes.some((pane) => pane.sessionKey === sessionKey(leafOf(saved)));
  const mayRecover = (saved: Descriptor): boolean => {
    if (isPlain(saved)) return isPlain(wanted) && saved.carried === true;
    const isRemembered = isOnWall(saved) || (saved.mustChoose && wanted.name !== undefined);
    return saved.reference !== undefined || (!!isRemembered && !isPlain(wanted));
  };
  return wall.backends.store.descriptors().filter((saved) =>
    saved.host === wanted.host && saved.transport === wanted.transport &&
    saved.backend === wanted.backend && mayRecover(saved)
  ).toReversed().toSorted((a, b) => +isOnWall(b) - +isOnWall(a));
}

/** The candidate whose session the host calls `name` now, or else one whose lost session had that name. */
function answeringTo(
  name: string,
  candidates: readonly Descriptor[],
  { endpoint, sessions }: Listed,
  hostId: string | undefined,
): Descriptor | undefined {
  const nameNow = ({ reference, backend }: Descriptor): string | undefined => {
    const found = reference && match(reference, backend!, { ...endpoint, hostId }, sessions);
    return found?.kind === "found" ? found.session.name : undefined;
  };
  return candidates.find((saved) => nameNow(saved) === name) ??
    candidates.find((saved) => saved.name === name && nameNow(saved) === undefined);
}

/**
 * A saved descriptor that answers to `wanted`, or else `wanted` itself. It logs in, and asks on the
 * terminal if it has to. The pane takes that login over.
 */
export async function chooseDescriptor(
  wall: Wall,
  wanted: Descriptor,
): Promise<Descriptor> {
  const host = parseHost(wanted.host);
  const { backends } = wall, { name } = wanted, candidates: Descriptor[] = [];
  const runs = (saved: Descriptor): Promise<boolean> =>
    backends.attachProcessRuns(lastingProcessName(saved));
  for (const saved of candidatesFor(wall, wanted)) {
    if (!isPlain(saved) || await runs(saved)) candidates.push(saved);
  }
  const last = candidates.find((saved) => name === undefined || saved.name === name);
  const resumes = last?.carried && await runs(last);
  if (isPlain(last ?? wanted) || (resumes && name === undefined)) return last ?? wanted;
  // A Mosh or ET client that runs needs no login, so nothing is asked for one.
  const answer = await backends.hostFor(host)
    .ask(backendNamed(wanted.backend!), resumes ? "never" : "terminal");
  if (name === undefined) return last ?? wanted;
  const chosen = answer.kind === "listed"
    ? answeringTo(name, candidates, answer, backends.store.knownHostId(host.line))
    : last;
  if (!chosen) return wanted;
  const askedFor = answer.kind === "listed" || resumes ? undefined : name;
  await backends.store.update(chosen.id, { name, askedFor });
  return { ...chosen, name, askedFor };
}
