/** The daemon's life: take the socket, serve clients, stop. */

import { messageOf, MuxError } from "../state/errors.ts";
import type { Identity } from "../state/pairing.ts";
import { onUncaught, VERSION } from "../state/program.ts";
import { type ByteStream, Peer } from "../wire/peer.ts";
import { PREAMBLE } from "../wire/frames.ts";
import { LISTENING } from "../wire/transports/socket.ts";
import { delay } from "../wire/waiting.ts";
import { AgentSocket } from "./agent.ts";
import { Client, type ClientContext, sendError } from "./client.ts";
import { dropInheritedDescriptors } from "./descriptors.ts";
import { SocketListener } from "./listener.ts";
import { log } from "../wire/log.ts";
import { Ownership } from "./ownership.ts";
import { C } from "./platform.ts";
import type { Address, QuicListener } from "./quic_listener.ts";
import { Registry } from "./registry.ts";
import { Searcher } from "./search/searcher.ts";

/** With the sessions' ptys, this stays inside the usual limit of 1,024 descriptors. */
export const MAX_CLIENTS = 256;
/** How long a stopping daemon waits for its last replies to be written. */
const FAREWELL_MS = 200;

class Daemon implements ClientContext {
  readonly registry = new Registry();
  readonly searcher = new Searcher();
  readonly agent: AgentSocket;
  #quic: QuicListener | undefined;
  readonly #clients = new Set<Client>();
  readonly #ownership: Ownership;
  readonly #listener: SocketListener;
  #stopping = false;
  #lastTrouble = "";

  constructor(readonly socketPath: string) {
    this.#ownership = new Ownership(socketPath);
    this.#listener = new SocketListener(socketPath, (stream) => this.#admit(stream, false));
    this.agent = new AgentSocket(`${socketPath}.agent`);
    Deno.addSignalListener("SIGCHLD", () => this.#stopping || this.registry.reap());
    setInterval(() => this.#tick(), 1000);
  }

  async listenQuic(identity: Identity, wanted?: Address): Promise<Address | undefined> {
    const { QuicListener } = await import("./quic_listener.ts");
    const current = this.#quic?.address;
    if (wanted && (wanted.name !== current?.name || wanted.port !== current.port)) {
      const listener = new QuicListener(wanted, (stream) => this.#admit(stream, true));
      this.#quic?.close();
      this.#quic = listener;
      log(`listening for QUIC on ${wanted.name}:${listener.address.port}`);
    }
    this.#quic?.use(identity);
    return this.#quic?.address;
  }

  /** Exits without reporting any session as ended, so that walls keep their panes. */
  async stop(reason: string): Promise<void> {
    if (this.#stopping) return;
    this.#stopping = true;
    log(`stopping: ${reason}`);
    this.#listener.close();
    this.agent.close();
    const farewells = [...this.#clients].map((client) => client.peer.flushed());
    await Promise.race([Promise.all(farewells), delay(FAREWELL_MS)]);
    for (const session of this.registry.sessions.values()) session.pty.signal(C.SIGHUP);
    this.#quic?.close();
    Deno.exit(0);
  }

  async #admit(stream: ByteStream, overNetwork: boolean): Promise<void> {
    if (this.#clients.size >= MAX_CLIENTS) {
      const peer = new Peer(stream);
      peer.sendRaw(PREAMBLE);
      sendError(peer, 0, new MuxError(`the daemon is full: the limit is ${MAX_CLIENTS} clients`));
      await peer.flushed();
      return peer.close();
    }
    const client = new Client(stream, this, overNetwork);
    this.#clients.add(client);
    await client.serve().finally(() => this.#clients.delete(client));
  }

  #tick(): void {
    if (this.#stopping) return;
    for (const client of this.#clients) client.tick();
    for (const part of [this.#listener, this.agent, this.#ownership]) {
      try {
        part.repair();
      } catch (error) {
        const trouble = messageOf(error);
        if (trouble !== this.#lastTrouble) log(`cannot repair: ${this.#lastTrouble = trouble}`);
      }
    }
  }
}

/** Runs the daemon on `socketPath` until it is stopped. */
export function runDaemon(socketPath: string): Promise<never> {
  dropInheritedDescriptors();
  const daemon = new Daemon(socketPath);
  // No fault in one timer or connection may cost every session.
  onUncaught((cause) => log("unexpected error", cause));
  for (const signal of ["SIGTERM", "SIGINT"] as const) {
    Deno.addSignalListener(signal, () => daemon.stop(signal));
  }
  Deno.addSignalListener("SIGHUP", () => log("ignoring SIGHUP"));
  Deno.chdir("/");
  const greeting = `mux ${VERSION} ${LISTENING} ${socketPath}`;
  log(greeting);
  console.error("%s", greeting);
  return daemon.registry.reactor.run();
}
