/** The one `SSH_AUTH_SOCK` of every session, which leads to the newest client's agent. */

import { messageOf } from "../state/errors.ts";
import type { AgentTunnel } from "../wire/agent_tunnel.ts";
import { SocketListener } from "./listener.ts";
import { log } from "../wire/log.ts";

/** Older agents are fallen back on, as newer clients leave. */
const REMEMBERED_AGENTS = 16;

/** An agent's socket on this machine, or a tunnel to a client's. */
export type AgentSource = string | AgentTunnel;

/** Listens beside the daemon's socket and relays each conversation. */
export class AgentSocket {
  /** Oldest first. */
  sources: AgentSource[] = [];
  #listener: SocketListener | undefined;

  constructor(readonly wanted: string) {
    try {
      this.#listener = new SocketListener(wanted, (stream) => this.#relay(stream));
    } catch (error) {
      log(`sessions get no agent socket: ${messageOf(error)}`);
    }
  }

  /** The variables that point a session here. */
  get variables(): Record<string, string> {
    return this.#listener ? { SSH_AUTH_SOCK: this.wanted } : {};
  }

  offer(source: AgentSource): void {
    if (source === this.wanted) return;
    this.sources = [...this.sources.filter((old) => old !== source), source].slice(
      -REMEMBERED_AGENTS,
    );
  }

  repair(): void {
    this.#listener?.repair();
  }

  close(): void {
    this.#listener?.close();
  }

  async #relay(stream: Deno.UnixConn): Promise<void> {
    for (const source of this.sources.toReversed()) {
      if (typeof source !== "string") {
        if (source.peer.closed) continue;
        return source.join(source.lastChannel + 1, Promise.resolve(stream));
      }
      const agent = await Deno.connect({ transport: "unix", path: source }).catch(() => undefined);
      if (!agent) continue;
      await Promise.allSettled([
        stream.readable.pipeTo(agent.writable),
        agent.readable.pipeTo(stream.writable),
      ]);
      return;
    }
    stream.close();
  }
}
