/** Preparing one pane's carriers, and passing their ssh's questions to the wall. */

import type { Host } from "../../state/host.ts";
import type { Descriptor } from "../../state/workspaces.ts";
import { AskpassServer, NEVER_ASK } from "../askpass/server.ts";
import type { Creation } from "../protocol.ts";
import type { Backends } from "./backends.ts";
import { carrierCommand, lastingCarrier } from "./carrier.ts";
import { newId } from "./descriptors.ts";

/** A session for the local daemon to start. */
export interface Launch {
  name: string;
  creation: Omit<Creation, "size">;
}

/** It answers for one carrier at a time. */
export class Launcher {
  #askpass: AskpassServer | undefined;

  constructor(readonly backends: Backends, readonly host: Host) {}

  /** The carrier that runs `script` on the host, or with none a login shell. */
  prepare(descriptor: Descriptor, script: string | undefined): Launch {
    const { host, backends } = this, { transport, id } = descriptor;
    const lasts = !script || (transport !== "ssh" && host.kind === "ssh");
    const name = lasts ? lastingCarrier(descriptor) : `_attach.${id}.${newId()}`;
    const prompting = backends.logins.promptingFor(host);
    this.stopAsking();
    if (typeof prompting === "function" && host.kind === "ssh") {
      this.#askpass = new AskpassServer(prompting, () => backends.endCarrier(name));
    }
    const command = carrierCommand({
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
