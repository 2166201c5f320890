/** The one `SSH_AUTH_SOCK` of every session, which leads to the agent of the newest wall, or else of the newest script. */

import { type ByteStream, pump, writeAll } from "../../system/byte_stream.ts";
import { messageOf } from "../../system/errors.ts";
import { log } from "../../system/log.ts";
import type { AgentTunnel } from "../../wire/agent_tunnel.ts";
import type { Peer } from "../../wire/peer.ts";
import { shortageFor } from "../os/headroom.ts";
import { SocketListener } from "../os/listener.ts";
import type { SavedAgent } from "./handed_over.ts";

/** Older agents are fallen back on, as newer clients leave. */
const REMEMBERED_AGENTS = 16;
/** Two daemons that are each other's agent would pass one caller round without end. */
export const MAX_AGENT_RELAYS = 256;

/** An agent's socket on this machine, or a tunnel to a client's. */
export type AgentSource = string | AgentTunnel;

function copy(from: ByteStream, to: ByteStream): Promise<void> {
  const buffer = new Uint8Array(16 * 1024);
  return pump(from, buffer, async (count) => void await writeAll(to, buffer.subarray(0, count)));
}

/** Profiles written for tmux point a link at `SSH_AUTH_SOCK`, and then offer that link. */
async function leadsTo(path: string, socket: string): Promise<boolean> {
  return await Deno.realPath(path) === await Deno.realPath(socket);
}

/** Listens beside the daemon's socket and relays each conversation. */
export class AgentSocket {
  /** Oldest first. */
  #sources: AgentSource[] = [];
  /** What each client that holds a session has offered. */
  readonly #held = new Map<Peer, AgentSource>();
  #listener: SocketListener | undefined;
  #relays = 0;

  constructor(readonly wanted: string, fd?: number) {
    try {
      this.#listener = new SocketListener(wanted, (stream) => this.#relay(stream), fd);
    } catch (error) {
      log(`sessions get no agent socket: ${messageOf(error)}`);
    }
  }

  /** The variables that point a session here. */
  get variables(): Record<string, string> {
    return this.#listener ? { SSH_AUTH_SOCK: this.wanted } : {};
  }

  offer(source: AgentSource, holder?: Peer): void {
    if (source === this.wanted) return;
    for (const peer of this.#held.keys()) {
      if (peer.closed || peer === holder) this.#held.delete(peer);
    }
    if (holder) this.#held.set(holder, source);
    const others = this.#sources.filter((old) =>
      old !== source && (typeof old === "string" || !old.peer.closed)
    );
    this.#sources = [...others, source].slice(-REMEMBERED_AGENTS);
  }

  save(): SavedAgent {
    const sources = this.#sources.flatMap((source): (string | number)[] => {
      const saved = typeof source === "string" ? source : source.peer.fd;
      return saved === undefined ? [] : [saved];
    });
    const held = [...this.#held].flatMap(([{ fd: client }, source]) =>
      client === undefined ? [] : { client, path: typeof source === "string" ? source : undefined }
    );
    return { listener: this.#listener?.fd, sources, held };
  }

  repair(): void {
    this.#listener?.repair();
  }

  disown(): void {
    this.#listener?.disown();
  }

  close(): void {
    this.#listener?.close();
  }

  async #relay(stream: ByteStream): Promise<void> {
    if (this.#relays >= MAX_AGENT_RELAYS || shortageFor("client")) return stream.close();
    this.#relays++;
    await this.#joinNewest(stream).finally(() => this.#relays--);
  }

  async #joinNewest(stream: ByteStream): Promise<void> {
    const held = [...this.#held].flatMap(([peer, source]) => peer.closed ? [] : [source]);
    for (const source of [...this.#sources, ...held].reverse()) {
      if (typeof source !== "string") {
        if (source.peer.closed) continue;
        return source.join(source.lastChannel + 1, Promise.resolve(stream));
      }
      if (await leadsTo(source, this.wanted).catch(() => false)) continue;
      const agent = await Deno.connect({ transport: "unix", path: source }).catch(() => undefined);
      if (!agent) continue;
      await Promise.race([copy(stream, agent), copy(agent, stream)]).catch(() => {});
      agent.close();
      break;
    }
    stream.close();
  }
}
