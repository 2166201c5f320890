/** Preparing one pane's attach processes, and passing their ssh's questions to the wall. */

import type { Descriptor } from "../state/backend_store.ts";
import type { Host } from "../state/host.ts";
import { AskpassServer, NEVER_ASK } from "../wire/askpass/server.ts";
import type { Creation } from "../wire/protocol.ts";
import { attachCommand, isCarriedApart, lastingProcessName } from "./attach_process.ts";
import type { Backends } from "./backends.ts";
import { newDescriptorId } from "./descriptors.ts";

/** A session for the local daemon to start. */
export interface AttachLaunch {
  name: string;
  creation: Omit<Creation, "size">;
}

/** It answers for one attach process at a time. */
export class Launcher {
  #askpass: AskpassServer | undefined;

  constructor(readonly backends: Backends, readonly host: Host) {}

  /** The attach process that runs `script` on the host, or with none a login shell. */
  prepare(descriptor: Descriptor, script: string | undefined): AttachLaunch {
    const { host, backends } = this, { id } = descriptor;
    const lasts = !script || isCarriedApart(descriptor, host);
    const name = lasts ? lastingProcessName(descriptor) : `_attach.${id}.${newDescriptorId()}`;
    const prompting = backends.logins.promptingFor(host);
    this.stopAsking();
    if (typeof prompting === "function" && host.kind === "ssh") {
      this.#askpass = new AskpassServer(prompting, () => backends.endAttachProcess(name));
    }
    const command = attachCommand({
      host,
      descriptor,
      script,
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
