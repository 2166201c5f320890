/** The daemon's life: take the socket, serve clients, hand over or stop. */

import { hostIdOf, recordsFolder } from "../state/daemon_places.ts";
import { stateFolder } from "../state/folders.ts";
import type { Identity } from "../state/pairing.ts";
import { isSeparateServer, removeSeparateServer } from "../state/separate_server.ts";
import type { ByteStream } from "../system/byte_stream.ts";
import { delay, Timer, waitAtMost } from "../system/clock.ts";
import { codeOf, messageOf, MuxError } from "../system/errors.ts";
import { contain, log } from "../system/log.ts";
import { removeQuietly } from "../system/paths.ts";
import { C } from "../system/platform.ts";
import { SocketStream } from "../system/socket_stream.ts";
import { inTurns } from "../system/turns.ts";
import { loadCode } from "../system/unpacked.ts";
import { PREAMBLE } from "../wire/frames.ts";
import { BEAT_MS } from "../wire/heartbeat.ts";
import { Peer } from "../wire/peer.ts";
import { Searcher } from "./history/search/searcher.ts";
import { checkHeadroom, shortageFor } from "./os/headroom.ts";
import { libc } from "./os/libc.ts";
import { SocketListener } from "./os/listener.ts";
import { Ownership } from "./os/lock.ts";
import { AgentSocket } from "./server/agent.ts";
import type { DaemonServices } from "./server/caller.ts";
import { Client } from "./server/client.ts";
import { Documents } from "./server/documents.ts";
import { sendError } from "./server/greeting.ts";
import { Notebook } from "./server/notebook.ts";
import { Publisher } from "./server/publisher.ts";
import type { Address, QuicListener } from "./server/quic_listener.ts";
import { Registry } from "./session/registry.ts";
import { followExecutable, hooksFolder } from "./shell/integration.ts";
import { become } from "./upgrade/exec.ts";
import type { Handover } from "./upgrade/handover.ts";
import { Spool } from "./upgrade/spool.ts";
import { tryOut } from "./upgrade/trial.ts";

/** With the sessions' ptys, this stays inside the usual limit of 1,024 descriptors. */
export const MAX_CLIENTS = 256;
/** Past the limit, these may still ask how the daemon is, stop it or upgrade it. */
const SPARE_CLIENTS = 8;
/** How long a stopping daemon waits for its last replies to be written. */
const FAREWELL_MS = 200;
/** Time for QUIC's closing packets to leave, so that its clients dial again at once. */
const QUIC_FAREWELL_MS = 20;

/** glibc keeps freed memory until `malloc_trim` is called, which is once in this many beats. */
const BEATS_PER_TRIM = 5;
/** How often an upgrade waits for work that has begun while it waited for other work. */
const MAX_UPGRADE_WAITS = 50;

/** A disk that hangs must not keep a daemon from stopping. */
const LAST_SAVE_MS = 60_000;

/** A new daemon on `socketPath`, or the one that `saved` describes, carrying on. */
export class Daemon implements DaemonServices {
  readonly registry: Registry;
  readonly publisher: Publisher;
  readonly hostId: string;
  readonly agent: AgentSocket;
  #quic: QuicListener | undefined;
  readonly #clients = new Set<Client>();
  readonly #ownership: Ownership;
  readonly #listener: SocketListener;
  /** Where it can be reached while another daemon has its socket. */
  #fallback: SocketListener | undefined;
  readonly searcher: Searcher = new Searcher();
  readonly notebook: Notebook;
  readonly unrepeatable: Set<Promise<unknown>> = new Set();
  #stopping = false;
  #upgrading = false;
  #lastTrouble = "";
  #beats = 0;
  #emptyBeats = 0;
  #documents: Promise<Documents> | undefined;

  constructor(readonly socketPath: string, saved?: Handover) {
    const admit = this.#admit.bind(this);
    this.publisher = new Publisher(this.registry = new Registry(recordsFolder(socketPath)));
    this.notebook = new Notebook(saved?.notebook);
    this.hostId = hostIdOf(socketPath);
    this.#ownership = new Ownership(socketPath, saved?.locks);
    this.#listener = new SocketListener(socketPath, admit, saved?.listener);
    this.agent = new AgentSocket(`${socketPath}.agent`, saved?.agent.listener);
    Deno.addSignalListener("SIGCHLD", () => this.#stopping || this.registry.reap());
    const beating = new Timer(() => (beating.set(BEAT_MS), this.#beat()));
    beating.set(BEAT_MS);
    if (saved) this.#resume(saved);
  }

  documents(): Promise<Documents> {
    return this.#documents ??= loadCode(() => import("./server/documents.ts"))
      .then(({ Documents }) => new Documents(stateFolder(), this.socketPath));
  }

  async listenQuic(identity: Identity, wanted?: Address): Promise<Address | undefined> {
    const { QuicListener } = await loadCode(() => import("./server/quic_listener.ts"));
    const current = this.#quic?.address;
    if (wanted && (wanted.name !== current?.name || wanted.port !== current.port)) {
      const listener = new QuicListener(wanted, (stream) => this.#admit(stream));
      this.#quic?.close();
      this.#quic = listener;
      log(`listening for QUIC on ${wanted.name}:${listener.address.port}`);
    }
    this.#quic?.use(identity);
    return this.#quic?.address;
  }

  /** Becomes `executable`, which answers the request. It returns only by throwing. */
  async upgrade(executable: string): Promise<never> {
    if (this.#upgrading) throw new MuxError("an upgrade is already under way", { code: "busy" });
    this.#checkSettled();
    checkHeadroom("upgrade");
    this.#upgrading = true;
    try {
      using spool = new Spool(this.socketPath);
      const proof = await tryOut(executable, this.#save());
      // The second time for what was printed during the first.
      for (let left = 2; left > 0; left--) await inTurns(spool.fill(this.#save()));
      for (let left = MAX_UPGRADE_WAITS; left > 0; left--) {
        await this.#whenIdle(() => {
          log(`handing over to ${executable}`);
          become(proof, this.#save(), spool);
        });
      }
      throw new MuxError("the daemon is too busy", { code: "busy", hint: "try again in a moment" });
    } catch (error) {
      log(`upgrade refused: ${messageOf(error)}`);
      throw error;
    } finally {
      this.#upgrading = false;
    }
  }

  /** Exits without reporting any session as ended, so that walls keep their panes. */
  async stop(reason: string): Promise<string[]> {
    if (this.#stopping) return [];
    this.#stopping = true;
    log(`stopping: ${reason}`);
    await waitAtMost(LAST_SAVE_MS, this.registry.saveAll());
    // After the caller has had its answer.
    setTimeout(() => this.#exit());
    return this.registry.unsaved;
  }

  async #exit(): Promise<void> {
    this.#listener.close();
    this.#fallback?.close();
    this.agent.close();
    removeQuietly(hooksFolder(this.socketPath));
    const farewells = [...this.#clients].map((client) => client.peer.flushed());
    await Promise.race([Promise.all(farewells), delay(FAREWELL_MS)]);
    for (const session of this.registry.sessions.values()) session.pty.signal(C.SIGHUP);
    this.#quic?.close();
    Deno.exit(0);
  }

  /** Waits for the work that an `exec` would cut short. Calls `action` unless more has begun by then. */
  async #whenIdle(action: () => void): Promise<void> {
    const underWay = (): Set<Promise<unknown>> =>
      this.unrepeatable.union(new Set(this.registry.savedSessions.work));
    const awaited = underWay();
    await Promise.allSettled(awaited);
    await this.searcher.rest();
    this.#checkSettled();
    this.#quic?.dismissClients();
    const act = (): void => {
      this.#checkSettled();
      if (underWay().isSubsetOf(awaited)) action();
    };
    // Inside a timer's own call, nothing has been read that has not been acted on.
    await new Promise((resolve) => {
      setTimeout(() => resolve(Promise.try(act)), this.#quic ? QUIC_FAREWELL_MS : 0);
    });
  }

  #checkSettled(): void {
    const ending = this.registry.sessions.values().find((session) =>
      session.ending || session.hasExited
    );
    if (!ending && !this.#stopping) return;
    throw new MuxError(ending ? `session ${ending.name} is ending` : "the daemon is stopping", {
      code: "busy",
      hint: "try again in a moment",
    });
  }

  #save(): Handover {
    // The sessions first, whose attachments may have more to send.
    const saved = this.registry.save();
    const clients = [...this.#clients].flatMap((client) => client.save() ?? []);
    return {
      socket: this.socketPath,
      listener: this.#listener.fd,
      locks: this.#ownership.locks,
      agent: this.agent.save(),
      quic: this.#quic && { address: this.#quic.address, identity: this.#quic.identity },
      notebook: this.notebook.save(),
      inMemory: this.registry.savedSessions.saveMemory(),
      clients,
      ...saved,
    };
  }

  #resume({ registry, sessions, inMemory, clients, agent, quic }: Handover): void {
    const resumed = new Map(clients.map(({ fd }) => {
      return [fd, new Client(new SocketStream(fd), this)];
    }));
    for (const saved of clients) resumed.get(saved.fd)!.resume(saved);
    this.registry.resume(registry, sessions);
    contain(
      "saved sessions were not resumed",
      () => this.registry.savedSessions.resumeMemory(inMemory),
    );
    for (const { name, views: attachments } of sessions) {
      for (const attachment of attachments) {
        const client = resumed.get(attachment.client);
        try {
          client?.resumeAttachment(this.registry.find({ name }), attachment);
        } catch (error) {
          log(`dropped a client of session ${name}`, error);
          client?.peer.close();
        }
      }
    }
    for (const source of agent.sources) {
      const offered = typeof source === "string" ? source : resumed.get(source)?.agentTunnel;
      if (offered) this.agent.offer(offered);
    }
    for (const { client: fd, path } of agent.held) {
      const client = resumed.get(fd);
      if (client) this.agent.offer(path ?? client.agentTunnel, client.peer);
    }
    followExecutable(hooksFolder(this.socketPath));
    for (const saved of clients) this.#serve(resumed.get(saved.fd)!, saved);
    // Any that exited in the gap raised their signal with nobody listening.
    this.registry.reap();
    if (!quic) return;
    this.listenQuic(quic.identity, quic.address).catch((error) => log("QUIC is off", error));
  }

  async #admit(stream: ByteStream): Promise<void> {
    const { size } = this.#clients;
    const full = size < MAX_CLIENTS
      ? undefined
      : new MuxError(`the daemon is full: the limit is ${MAX_CLIENTS} clients`);
    const refusal = size < MAX_CLIENTS + SPARE_CLIENTS ? shortageFor("client") : full;
    if (!refusal) return this.#serve(new Client(stream, this, full));
    const peer = new Peer(stream);
    peer.sendRaw(PREAMBLE);
    sendError(peer, 0, refusal);
    await peer.flushed();
    peer.close();
  }

  async #serve(client: Client, saved?: Handover["clients"][number]): Promise<void> {
    this.#clients.add(client);
    await client.serve(saved).finally(() => this.#clients.delete(client));
  }

  /** All that an idle daemon does. */
  #beat(): void {
    if (this.#stopping) return;
    for (const client of this.#clients) contain("a client failed", () => client.beat());
    this.publisher.publish();
    this.#leaveIfEmpty();
    this.registry.recorder.followConfig();
    contain("history was not shed", () => this.registry.keepBudget());
    if (++this.#beats % BEATS_PER_TRIM === 0) libc.malloc_trim?.(0n);
    const troubles: unknown[] = [];
    const attempt = (repair: () => void): void => {
      try {
        repair();
      } catch (error) {
        troubles.push(error);
      }
    };
    attempt(() => this.#ownership.repair());
    if (codeOf(troubles[0]) === "exists") attempt(() => this.#listenOnFallback());
    else {
      this.#fallback?.close();
      this.#fallback = undefined;
      for (const part of [this.#listener, this.agent]) attempt(() => part.repair());
    }
    const trouble = [...new Set(troubles.map(messageOf))].join("; ");
    if (trouble && trouble !== this.#lastTrouble) log(`cannot repair: ${trouble}`);
    this.#lastTrouble = trouble;
  }

  /** One that stands for a separate tmux server goes with its last session, as that would. */
  #leaveIfEmpty(): void {
    const { registry: { sessions, savedSessions }, notebook } = this;
    const isEmpty = sessions.size + this.#clients.size === 0 && isSeparateServer(this.socketPath) &&
      !notebook.hasOption(/^exit-empty off$/) &&
      !(notebook.hasOption(/^remain-on-exit (on|failed)$/) && savedSessions.all.length > 0);
    this.#emptyBeats = isEmpty ? this.#emptyBeats + 1 : 0;
    if (this.#emptyBeats < 2) return;
    addEventListener("unload", () => removeSeparateServer());
    this.stop("it has no session");
  }

  /** A second daemon started between the deletion of the locks and their repair. */
  #listenOnFallback(): void {
    for (const part of [this.#listener, this.agent]) part.disown();
    if (this.#fallback) return this.#fallback.repair();
    const path = `${this.socketPath}.${Deno.pid}`;
    this.#fallback = new SocketListener(path, this.#admit.bind(this));
    log(`another daemon has taken ${this.socketPath}; this one's sessions are on ${path}`);
  }
}
