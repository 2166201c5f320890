/** Preparing one pane's attach processes, and passing their ssh's questions to the wall. */

import type { Descriptor } from "../state/backend_store.ts";
import type { Host } from "../state/host.ts";
import { AskpassServer, NEVER_ASK } from "../wire/askpass/server.ts";
import type { Creation } from "../wire/protocol.ts";
import { attachCommand, lastingProcessName } from "./attach_process.ts";
import type { Backends } from "./backends.ts";
import { newId } from "./descriptors.ts";

/** A session for the local daemon to start. */
export interface Launch {
  name: string;
  creation: Omit<Creation, "size">;
}

/** It answers for one attach process at a time. */
export class Launcher {
  #askpass: AskpassServer | undefined;

  constructor(readonly backends: Backends, readonly host: Host) {}

  /** The attach process that runs `script` on the host, or with none a login shell. */
  prepare(descriptor: Descriptor, script: string | undefined): Launch {
    const { host, backends } = this, { transport, id } = descriptor;
    const lasts = !script || (transport !== "ssh" && host.kind === "ssh");
    const name = lasts ? lastingProcessName(descriptor) : `_attach.${id}.${newId()}`;
    const prompting = backends.logins.promptingFor(host);
    this.stopAsking();
    if (typeof prompting === "function" && host.kind === "ssh") {
      this.#askpass = new AskpassServer(prompting, () => backends.endAttachProcess(name));
    }
    const command = attachCommand({
      host,
      transport,
      script,
      askpass: this.#askpass?.path ?? NEVER_ASK,
      forwardAgent: backends.logins.forwardsAgent(host),
      sharedLogin: lasts ? undefined : backends.hostFor(host).sharedLogin,
    });
    return { name, creation: { command, orJoin: true, carrier: lasts ? "lasting" : "brief" } };
  }

  stopAsking(): void {
    this.#askpass?.close();
    this.#askpass = undefined;
  }
}
