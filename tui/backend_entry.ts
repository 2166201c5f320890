/** `mux HOST` on a host whose panes are a backend's, or plain shells. */

import { lastingProcessName } from "../backends/attach_process.ts";
import { isPlain, leafOf, newDescriptor } from "../backends/descriptors.ts";
import type { Descriptor } from "../state/backend_store.ts";
import { type Config, preferencesFor } from "../state/config.ts";
import { contains, keyOf } from "../state/tree.ts";
import { BAD_INPUT, MuxError } from "../system/errors.ts";
import type { Entry } from "../wall/entry.ts";
import type { Wall } from "./wall.ts";

/** What the entry asks for; undefined if that is a session of mux's own daemon. */
export function entryDescriptor(entry: Entry, config: Config): Descriptor | undefined {
  const { host, overrides = {}, session, named } = entry;
  const descriptor = newDescriptor(host, { ...preferencesFor(config, host.line), ...overrides });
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
function candidatesFor({ model }: Wall, wanted: Descriptor): Descriptor[] {
  const isOnWall = (saved: Descriptor): boolean => contains(model.tree, keyOf(leafOf(saved)));
  const mayRecover = (saved: Descriptor): boolean =>
    isPlain(saved)
      ? isPlain(wanted) && saved.carried === true
      : saved.reference !== undefined || (isOnWall(saved) && !isPlain(wanted));
  return model.backends.store.descriptors().filter((saved) =>
    saved.host === wanted.host && saved.transport === wanted.transport &&
    saved.backend === wanted.backend &&
    (wanted.name === undefined || saved.name === wanted.name) && mayRecover(saved)
  ).toReversed().toSorted((a, b) => +isOnWall(b) - +isOnWall(a));
}

/** Zooms on a saved pane that answers to `wanted`, or else on a new one. */
export async function seatBackendEntry(wall: Wall, wanted: Descriptor): Promise<void> {
  const { model } = wall;
  let chosen = wanted;
  for (const saved of candidatesFor(wall, wanted)) {
    if (isPlain(saved) && !await model.backends.attachProcessRuns(lastingProcessName(saved))) {
      continue;
    }
    chosen = saved;
    break;
  }
  wall.zoomOn(() => model.addBackend(chosen, model.focus, "beside"));
}
