/** Carrying ssh-agent conversations over a connection, whatever its transport. */

import { type ByteStream, writeAll } from "../system/byte_stream.ts";
import type { Connection } from "./connection.ts";
import type { Peer } from "./peer.ts";
import { Binary } from "./protocol.ts";

/** Each `ssh` or `git` holds one conversation for as long as it logs in. */
export const MAX_CONVERSATIONS = 64;
/** An agent message is at most 256 KB, and each waits for its answer. */
const MAX_UNWRITTEN_BYTES = 512 * 1024;
const NO_BYTES = new Uint8Array(0);

interface Conversation {
  /** The local socket, once all that came before has been written to it. */
  ready: Promise<ByteStream | undefined>;
  unwritten: number;
}

/** One side of a tunnel. Each conversation has a channel of its own; an empty frame ends it. */
export class AgentTunnel {
  readonly #conversations = new Map<number, Conversation>();
  /** Channels only count up, so a frame for an ended conversation never opens another. */
  lastChannel = 0;

  constructor(readonly peer: Peer) {}

  /** Joins the local socket `opening` to `channel`. */
  join(channel: number, opening: Promise<ByteStream>): void {
    const ready = opening.catch(() => undefined);
    this.lastChannel = channel;
    this.#conversations.set(channel, { ready, unwritten: 0 });
    if (this.#conversations.size > MAX_CONVERSATIONS) return this.#end(channel);
    ready.then(async (stream) => {
      const buffer = new Uint8Array(16 * 1024);
      for (let count; stream && (count = await stream.read(buffer).catch(() => null));) {
        this.peer.send(Binary.agent, channel, buffer.subarray(0, count));
        await this.peer.flushed();
      }
      this.#end(channel);
    });
  }

  /** A frame from the other side. */
  receive(channel: number, body: Uint8Array): void {
    const conversation = this.#conversations.get(channel);
    if (!conversation) return;
    const bytes = body.slice();
    conversation.unwritten += bytes.length;
    if (bytes.length === 0 || conversation.unwritten > MAX_UNWRITTEN_BYTES) {
      return this.#end(channel);
    }
    conversation.ready = conversation.ready.then(async (stream) => {
      if (stream) await writeAll(stream, bytes);
      conversation.unwritten -= bytes.length;
      return stream;
    });
  }

  close(): void {
    for (const channel of this.#conversations.keys()) this.#end(channel);
  }

  #end(channel: number): void {
    const conversation = this.#conversations.get(channel);
    if (!this.#conversations.delete(channel)) return;
    this.peer.send(Binary.agent, channel, NO_BYTES);
    conversation!.ready.then((stream) => stream?.close());
  }
}

/** Lets the daemon behind `connection` reach this machine's agent. */
export function serveAgent(connection: Connection): void {
  const path = Deno.env.get("SSH_AUTH_SOCK");
  if (!path) return;
  const tunnel = new AgentTunnel(connection.peer);
  let instance = connection.hello.instance;
  connection.closed.then(() => tunnel.close());
  connection.onAgent = (channel, body) => {
    if (instance !== connection.hello.instance) {
      // A new daemon behind the same proxy counts its channels afresh.
      instance = connection.hello.instance;
      tunnel.close();
      tunnel.lastChannel = 0;
    }
    if (channel > tunnel.lastChannel) {
      tunnel.join(channel, Deno.connect({ transport: "unix", path }));
    }
    tunnel.receive(channel, body);
  };
}
