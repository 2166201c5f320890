/**
 * `mux d proxy`: joins a client on stdin and stdout to the daemon's socket. While there is no
 * daemon it has an offline server answer, and starts one only to create a session. It
 * outlives a daemon too, so that a restart costs the client no new login.
 */

import { hostIdOf } from "../../state/daemon_places.ts";
import { socketHost } from "../../state/host.ts";
import type { ByteStream } from "../../system/byte_stream.ts";
import { codeOf } from "../../system/errors.ts";
import { ownInheritance, ownVariables } from "../../system/inheritance.ts";
import { SocketStream } from "../../system/socket_stream.ts";
import { loadCode } from "../../system/unpacked.ts";
import { PREAMBLE } from "../../wire/frames.ts";
import { Peer } from "../../wire/peer.ts";
import { isPipeFrame, Pipes } from "../../wire/pipes/pipes.ts";
import { work } from "../../wire/pipes/work.ts";
import {
  CLIENT_NOTES,
  type ClientHello,
  DAEMON_NOTES,
  decodeBody,
  PROTOCOL_VERSION,
  requestNamed,
  REQUESTS,
} from "../../wire/protocol.ts";
import { connectOrStart, connectSocket } from "../../wire/transports/socket.ts";
import { refusalFor, sendError, sendHello } from "../server/greeting.ts";
import { OfflineServer } from "./offline_server.ts";

class Proxy {
  readonly #client: Peer;
  readonly #offline: OfflineServer;
  /** Copies and forwards need no daemon, and so cannot hold one up. */
  readonly #pipes: Pipes;
  #daemon: Peer | undefined;
  #hello: ClientHello | undefined;
  /** The client has been told that there is no daemon. */
  #isOffline = false;
  /** Frames wait here, in order, while a daemon is being looked for. */
  #backlog: Promise<void> | undefined;

  constructor(stream: ByteStream, readonly socketPath: string) {
    this.#client = new Peer(stream);
    this.#pipes = new Pipes(this.#client, work);
    this.#offline = new OfflineServer(this.#client, socketPath);
  }

  async run(): Promise<void> {
    this.#client.sendRaw(PREAMBLE);
    await this.#client.receive((type, channel, body) => {
      if (isPipeFrame(type)) return this.#pipes.receive(type, channel, body);
      if (this.#daemon && !this.#backlog) return this.#daemon.send(type, channel, body);
      const copy = body.slice();
      this.#enqueue(() => this.#route(type, channel, copy));
    }, {
      expectsPreamble: false,
      isWide: true,
      pause: () => this.#backlog ?? (this.#daemon?.congested ? this.#daemon.flushed() : undefined),
    });
    await this.#backlog;
    await this.#daemon?.flushed();
    this.#daemon?.close();
    await this.#offline.searcher.stop();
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
      this.#hello = decodeBody(CLIENT_NOTES.hello.body, body);
      return this.#connect(false);
    }
    const request = requestNamed(type);
    const refusal = request && this.#hello && refusalFor(this.#hello, request);
    if (refusal) return sendError(this.#client, channel, refusal);
    const creates = /^(worktree|review|dismiss)$/.test(request ?? "") ||
      (request === "attach" && decodeBody(REQUESTS.attach.params, body).create);
    try {
      if (request) await this.#connect(Boolean(creates));
    } catch (error) {
      return sendError(this.#client, channel, error);
    }
    if (this.#daemon) this.#daemon.send(type, channel, body);
    else await this.#offline.take(type, channel, body);
  }

  async #connect(start: boolean): Promise<void> {
    if (this.#daemon || !this.#hello) return;
    try {
      const connect = start ? connectOrStart : connectSocket;
      const daemon = this.#daemon = new Peer(await connect(this.socketPath));
      daemon.note(CLIENT_NOTES.hello, 0, this.#hello);
      daemon.note(CLIENT_NOTES.login, 0, { env: ownVariables(), inheritance: ownInheritance() });
      this.#isOffline = false;
      this.#relay(daemon);
    } catch (error) {
      if (codeOf(error) !== "no daemon") throw error;
      this.#goOffline();
    }
  }

  #goOffline(): void {
    if (!this.#isOffline) sendHello(this.#client, this.#hello!, hostIdOf(this.socketPath));
    this.#isOffline = true;
  }

  /** Whether `hello` is that of an older daemon, which the client wants brought up to this executable. */
  #isToUpgrade(hello: Uint8Array): boolean {
    const { upgrades, protocol } = this.#hello!;
    return upgrades && protocol === PROTOCOL_VERSION &&
      decodeBody(DAEMON_NOTES.hello.body, hello).protocol < PROTOCOL_VERSION;
  }

  async #upgrade(): Promise<void> {
    const { dial } = await loadCode(() => import("../../wire/dial.ts"));
    (await dial(socketHost(this.socketPath))).close();
    await this.#connect(false);
  }

  async #relay(daemon: Peer): Promise<void> {
    const client = this.#client;
    let isOlder = false;
    await daemon.receive((type, channel, body) => {
      isOlder = type === DAEMON_NOTES.hello.type && this.#isToUpgrade(body);
      if (isOlder) daemon.close();
      else client.send(type, channel, body);
    }, {
      expectsPreamble: true,
      pause: () => client.congested ? client.flushed() : undefined,
    }).catch(() => {});
    daemon.close();
    this.#daemon = undefined;
    if (isOlder) return this.#enqueue(() => this.#upgrade());
    // The client's next frame finds whichever daemon there is by then.
    this.#goOffline();
  }
}

/** Relays until stdin ends. */
export function runProxy(socketPath: string): Promise<void> {
  // The runtime would take each read of stdin to another thread and back.
  const input = new SocketStream(0);
  const stdio: ByteStream = {
    read: (buffer) => input.read(buffer),
    pump: (buffer, consume) => input.pump(buffer, consume),
    write: (bytes) => Deno.stdout.write(bytes),
    close: () => {},
  };
  return new Proxy(stdio, socketPath).run();
}
