/** `mux HOST` on a host whose panes are a backend's, or plain shells. */

import { lastingProcessName } from "../backends/attach_process.ts";
import { isPlain, leafOf, newDescriptor } from "../backends/descriptors.ts";
import type { Descriptor } from "../state/backend_store.ts";
import { type Config, preferencesFor } from "../state/config.ts";
import { keyOf } from "../state/layout/tree.ts";
import { BAD_INPUT, MuxError } from "../system/errors.ts";
import type { Entry } from "./entry.ts";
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

/** The saved descriptors that may answer to `wanted`: those on the wall first, then the newest. */
function candidatesFor(wall: Wall, wanted: Descriptor): Descriptor[] {
  const isOnWall = (saved: Descriptor): boolean =>
    wall.panes.some(({ key }) => key === keyOf(leafOf(saved)));
  const mayRecover = (saved: Descriptor): boolean =>
    isPlain(saved)
      ? isPlain(wanted) && saved.carried === true
      : saved.reference !== undefined || (isOnWall(saved) && !isPlain(wanted));
  return wall.backends.store.descriptors().filter((saved) =>
    saved.host === wanted.host && saved.transport === wanted.transport &&
    saved.backend === wanted.backend &&
    (wanted.name === undefined || saved.name === wanted.name) && mayRecover(saved)
  ).toReversed().toSorted((a, b) => +isOnWall(b) - +isOnWall(a));
}

/** A saved descriptor that answers to `wanted`, or else `wanted` itself. */
export async function chooseDescriptor(wall: Wall, wanted: Descriptor): Promise<Descriptor> {
  for (const saved of candidatesFor(wall, wanted)) {
    if (!isPlain(saved) || await wall.backends.attachProcessRuns(lastingProcessName(saved))) {
      return saved;
    }
  }
  return wanted;
}
