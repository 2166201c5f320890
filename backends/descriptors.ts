/** Deciding whether a pane is a backend's, and tying its leaf to its descriptor. */

import type { BackendStore, Descriptor } from "../state/backend_store.ts";
import type { Host } from "../state/host.ts";
import { parseBackendLeaf } from "../state/layout/text.ts";
import { type Leaf, leafName } from "../state/layout/tree.ts";
import type { Preferences } from "../state/preferences.ts";
import { MuxError } from "../system/errors.ts";
import { takesBackends } from "./host_shell.ts";
import { backendNamed } from "./registry.ts";

/** The kind in a plain shell's leaf. */
export const PLAIN = "shell";

/** What changes in a descriptor once its session is known to be over. */
export const ONCE_ENDED: Partial<Descriptor> = {
  reference: undefined,
  detached: undefined,
  mustChoose: true,
};

/** An id for a descriptor. */
export function newDescriptorId(): string {
  return crypto.getRandomValues(new Uint8Array(4)).toHex();
}

/** A new pane's descriptor; undefined if `preferences` leave `host` to mux's own daemon. */
export function newDescriptor(host: Host, preferences: Preferences): Descriptor | undefined {
  const { backend, persistence, on_connect, transport, shell_integration, et_port: etPort } =
    preferences;
  const onConnect = persistence ? on_connect : "plain";
  if (!takesBackends(host) || (!backend && onConnect !== "plain")) return undefined;
  const shellIntegration = shell_integration;
  return {
    id: newDescriptorId(),
    host: host.line,
    backend,
    onConnect,
    transport,
    shellIntegration,
    etPort,
  };
}

/** A descriptor with the settings of `model`, for a pane that starts a session of the same kind. */
export function another(model: Descriptor): Descriptor {
  const { host, backend, transport, shellIntegration, etPort } = model;
  const onConnect = isPlain(model) ? "plain" : "create";
  return { id: newDescriptorId(), host, backend, onConnect, transport, shellIntegration, etPort };
}

/** Whether it describes a plain shell. */
export function isPlain({ backend, onConnect, reference, mustChoose }: Descriptor): boolean {
  return !backend || (onConnect === "plain" && !reference && !mustChoose);
}

/** The leaf that names it. */
export function leafOf(descriptor: Descriptor): Leaf {
  const { host, backend, id } = descriptor;
  return { host, session: `${isPlain(descriptor) ? PLAIN : backend}:${id}` };
}

/** The descriptor that `leaf` names. A hand-written leaf cannot borrow another host's. */
export function descriptorFor(store: BackendStore, leaf: Leaf, host: Host): Descriptor {
  const { kind, id } = parseBackendLeaf(leaf.session)!;
  if (kind !== PLAIN) backendNamed(kind);
  if (!takesBackends(host)) throw new MuxError("a backend needs an ssh host, or this machine");
  const descriptor = store.find(id);
  if (!descriptor) throw new MuxError(`${store.path} has no descriptor ${id}`);
  const own = leafName(leafOf(descriptor));
  if (own !== leafName(leaf)) throw new MuxError(`descriptor ${id} is for ${own}`);
  return descriptor;
}
