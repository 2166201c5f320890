/**
 * `mux d proxy`: joins a client on stdin and stdout to the daemon's socket. While there is no
 * daemon it answers for one with an empty list, and starts one only to create a session. It
 * outlives a daemon too, so that a restart costs the client no new login.
 */

import type { ByteStream } from "../system/byte_stream.ts";
import { codeOf, MuxError } from "../system/errors.ts";
import { ownInheritance, ownVariables } from "../system/inheritance.ts";
import { PREAMBLE } from "../wire/frames.ts";
import { Peer } from "../wire/peer.ts";
import {
  Binary,
  CLIENT_NOTES,
  decodeBody,
  encodeBody,
  requestNamed,
  REQUESTS,
} from "../wire/protocol.ts";
import { connectOrStart, connectSocket } from "../wire/transports/socket.ts";
import { sendError, sendHello } from "./greeting.ts";

class Proxy {
  readonly #client: Peer;
  #daemon: Peer | undefined;
  #hello: Uint8Array | undefined;
  /** The client has been told that there is no daemon. */
  #standingIn = false;
  /** Frames wait here, in order, while a daemon is being looked for. */
  #backlog: Promise<void> | undefined;

  constructor(stream: ByteStream, readonly socketPath: string) {
    this.#client = new Peer(stream);
  }

  async run(): Promise<void> {
    this.#client.sendRaw(PREAMBLE);
    await this.#client.receive((type, channel, body) => {
      if (this.#daemon && !this.#backlog) return this.#daemon.send(type, channel, body);
      const copy = body.slice();
      this.#enqueue(() => this.#route(type, channel, copy));
    }, {
      expectsPreamble: false,
      pause: () => this.#backlog ?? (this.#daemon?.congested ? this.#daemon.flushed() : undefined),
    });
    await this.#backlog;
    await this.#daemon?.flushed();
    this.#daemon?.close();
  }

  #enqueue(step: () => Promise<void>): void {
    const backlog = this.#backlog = Promise.resolve(this.#backlog).then(step)
      .catch((error) => sendError(this.#client, 0, error))
      .finally(() => {
        if (this.#backlog === backlog) this.#backlog = undefined;
      });
  }

  async #route(type: number, channel: number, body: Uint8Array): Promise<void> {
    if (type === CLIENT_NOTES.hello.type) {
      this.#hello = body;
      return this.#connect(false);
    }
    const request = requestNamed(type);
    const creates = request === "attach" && decodeBody(REQUESTS.attach.params, body).create;
    try {
      if (request) await this.#connect(Boolean(creates));
    } catch (error) {
      return sendError(this.#client, channel, error);
    }
    if (this.#daemon) this.#daemon.send(type, channel, body);
    else if (request === "list") {
      const listing = { revision: 0, sessions: [], ended: [] };
      const unchanged = decodeBody(REQUESTS.list.params, body).since === listing.revision;
      this.#client.send(REQUESTS.list.reply, channel, encodeBody(unchanged ? {} : { listing }));
    } else if (request) {
      const error = new MuxError("no daemon is running there", { code: "no session" });
      sendError(this.#client, channel, error);
    } else if (type === Binary.alive) this.#client.send(type, channel, body);
  }

  async #connect(start: boolean): Promise<void> {
    if (this.#daemon || !this.#hello) return;
    try {
      const connect = start ? connectOrStart : connectSocket;
      const daemon = this.#daemon = new Peer(await connect(this.socketPath));
      daemon.send(CLIENT_NOTES.hello.type, 0, this.#hello);
      daemon.note(CLIENT_NOTES.login, 0, { env: ownVariables(), inheritance: ownInheritance() });
      this.#standingIn = false;
      this.#relay(daemon);
    } catch (error) {
      if (codeOf(error) !== "no daemon") throw error;
      if (!this.#standingIn) sendHello(this.#client);
      this.#standingIn = true;
    }
  }

  async #relay(daemon: Peer): Promise<void> {
    const client = this.#client;
    await daemon.receive(client.send.bind(client), {
      expectsPreamble: true,
      pause: () => client.congested ? client.flushed() : undefined,
    }).catch(() => {});
    daemon.close();
    this.#daemon = undefined;
    // The client's next frame finds whichever daemon there is by then.
    if (!this.#standingIn) sendHello(client);
    this.#standingIn = true;
  }
}

/** Relays until stdin ends. */
export function runProxy(socketPath: string): Promise<void> {
  const stdio: ByteStream = {
    read: (buffer) => Deno.stdin.read(buffer),
    write: (bytes) => Deno.stdout.write(bytes),
    close: () => {},
  };
  return new Proxy(stdio, socketPath).run();
}
