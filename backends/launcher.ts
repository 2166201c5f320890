/** Preparing one pane's attach processes, and passing their ssh's questions to the wall. */

import type { Descriptor } from "../state/backend_store.ts";
import type { Host } from "../state/host.ts";
import { AskpassServer, NEVER_ASK } from "../wire/askpass/server.ts";
import type { Creation } from "../wire/protocol.ts";
import { lastSettings } from "../wire/ssh/settings.ts";
import { attachCommand, isCarriedApart, lastingProcessName } from "./attach_process.ts";
import type { Backends } from "./backends.ts";
import { newDescriptorId } from "./descriptors.ts";
import { resolveHost } from "./host_shell.ts";

/** A session for the local daemon to start. */
export interface AttachLaunch {
  name: string;
  creation: Omit<Creation, "size">;
}

async function directNameOf(host: Host): Promise<string | undefined> {
  const endpoint = await resolveHost(host).catch(() => undefined),
    settings = lastSettings(host.line);
  const isBehind = settings?.has("proxyjump") || settings?.has("proxycommand");
  return isBehind ? undefined : endpoint?.address.replace(/:\d+$/, "");
}

/** It answers for one attach process at a time. */
export class Launcher {
  #askpass: AskpassServer | undefined;

  constructor(readonly backends: Backends, readonly host: Host) {}

  /** The attach process that runs `script` on the host, or with none a login shell. */
  async prepare(descriptor: Descriptor, script: string | undefined): Promise<AttachLaunch> {
    const { host, backends } = this, { id } = descriptor;
    const lasts = !script || isCarriedApart(descriptor, host);
    const name = lasts ? lastingProcessName(descriptor) : `_attach.${id}.${newDescriptorId()}`;
    const directName = descriptor.transport === "mosh" ? await directNameOf(host) : undefined;
    const prompting = backends.logins.promptingFor(host);
    this.stopAsking();
    if (typeof prompting === "function" && host.kind === "ssh") {
      this.#askpass = new AskpassServer(prompting, () => backends.endAttachProcess(name));
    }
    const command = attachCommand({
      host,
      descriptor,
      script,
      directName,
      askpass: this.#askpass?.path ?? NEVER_ASK,
      forwardAgent: backends.logins.forwardsAgent(host),
      // A plain shell's ssh outlives the wall, and so its login. Mosh needs one only to start.
      sharedLogin: script ? backends.hostFor(host).sharedLogin : undefined,
    });
    return {
      name,
      creation: { command, ifTaken: "join", attachProcess: lasts ? "lasting" : "brief" },
    };
  }

  stopAsking(): void {
    this.#askpass?.close();
    this.#askpass = undefined;
  }
}
