/**
 * The real daemon's registry, sessions and clients, with no socket and no programs: a pty here
 * keeps what it is typed, and prints what a test says.
 */

import { existsSync } from "node:fs";
import { Searcher } from "../../daemon/history/search/searcher.ts";
import { type Exit, Pty } from "../../daemon/os/pty.ts";
import type { DaemonServices } from "../../daemon/server/caller.ts";
import { Client } from "../../daemon/server/client.ts";
import { Documents } from "../../daemon/server/documents.ts";
import { Notebook } from "../../daemon/server/notebook.ts";
import { Publisher } from "../../daemon/server/publisher.ts";
import { createSession } from "../../daemon/session/creation.ts";
import { Registry } from "../../daemon/session/registry.ts";
import type { Session } from "../../daemon/session/session.ts";
import type { ByteStream } from "../../system/byte_stream.ts";
import { type Clock, Timer } from "../../system/clock.ts";
import { MuxError } from "../../system/errors.ts";
import { newId } from "../../system/ids.ts";
import { toBytes, toText } from "../../term/bytes.ts";
import { Connection } from "../../wire/connection.ts";
import { BEAT_MS } from "../../wire/heartbeat.ts";
import type { Creation } from "../../wire/protocol.ts";

/** Two ends of a connection. With `lagMs`, what is on its way when one closes is lost. */
export function streamPair(clock?: Clock, lagMs = 0): [ByteStream, ByteStream] {
  const inboxes = [0, 1].map(() => ({ chunks: [] as Uint8Array[], wake: () => {} }));
  let isClosed = false;
  const later = (action: () => void) => lagMs > 0 ? clock!.after(lagMs, action) : action();
  const end = (own: typeof inboxes[0], other: typeof inboxes[0]): ByteStream => ({
    async read(buffer) {
      while (own.chunks.length === 0 && !isClosed) {
        await new Promise<void>((wake) => own.wake = wake);
      }
      const chunk = own.chunks.shift();
      if (!chunk) return null;
      if (chunk.length > buffer.length) own.chunks.unshift(chunk.subarray(buffer.length));
      buffer.set(chunk.subarray(0, buffer.length));
      return Math.min(chunk.length, buffer.length);
    },
    write(bytes) {
      const copy = bytes.slice();
      later(() => isClosed || (other.chunks.push(copy), other.wake()));
      return Promise.resolve(bytes.length);
    },
    close(isBroken) {
      const shut = () => (isClosed = true, own.wake(), other.wake());
      if (isBroken) shut();
      else later(shut);
    },
  });
  return [end(inboxes[0], inboxes[1]), end(inboxes[1], inboxes[0])];
}

/** Above any real one. */
let lastPid = 2 ** 30;

export class MemoryPty extends Pty {
  typed = "";
  output: Uint8Array = new Uint8Array(0);
  #exit: Exit | undefined;

  constructor(readonly uid: string, readonly onExit: () => void) {
    super(-1, ++lastPid);
  }

  exit(exit: Exit) {
    this.#exit ??= exit;
    this.onExit();
  }

  override read(buffer: Uint8Array) {
    const part = this.output.subarray(0, buffer.length);
    this.output = this.output.subarray(part.length);
    buffer.set(part);
    return part.length;
  }

  override write(bytes: Uint8Array) {
    this.typed += toText(bytes);
    return bytes.length;
  }

  override resize() {}

  override close() {}

  override signal(signal: number) {
    queueMicrotask(() => this.exit({ code: 0, signal }));
  }

  override reap() {
    return this.#exit;
  }

  override get foreground() {
    return this.pid;
  }

  override get readsLines() {
    return false;
  }

  override get handlesKeys() {
    return false;
  }

  override get readsSecret() {
    return false;
  }
}

export class MemoryDaemon implements AsyncDisposable {
  isDown = false;
  /** Each way, for connections from now on. */
  lagMs = 0;
  /** Those of every session that it has ever run. */
  readonly ptys: MemoryPty[] = [];
  readonly hostId = newId();
  readonly folder = Deno.makeTempDirSync({ dir: FAST_DISK, prefix: "mux-daemon-" });
  readonly #clients = new Set<Client>();
  #services!: DaemonServices;
  #halt = () => {};

  constructor(readonly clock: Clock) {
    this.#start();
  }

  get registry(): Registry {
    return this.#services.registry;
  }

  get sessions(): Map<string, Session> {
    return this.registry.sessions;
  }

  /** What each session has been typed, in the order in which they were named. */
  get typed(): string[] {
    return [...this.sessions.keys()].map((name) => this.typedIn(name));
  }

  typedIn(name: string): string {
    return this.#ptyOf(name).typed;
  }

  connect(): Promise<Connection> {
    if (this.isDown) return Promise.reject(new MuxError("it is down", { code: "lost" }));
    const [near, far] = streamPair(this.clock, this.lagMs),
      client = new Client(far, this.#services);
    client.loginEnv = this.#env;
    this.#clients.add(client);
    client.serve().finally(() => this.#clients.delete(client));
    return Connection.open(near, false, new AbortController().signal, { clock: this.clock });
  }

  /** Breaks its connections, and takes no others until {@link isDown} is cleared. */
  cut(): void {
    this.isDown = true;
    for (const { peer } of this.#clients) peer.close(true);
  }

  /** As a reboot does: its sessions are saved, and stop. */
  async restart(): Promise<void> {
    const wasDown = this.isDown;
    await this.#stop();
    this.#start();
    this.isDown = wasDown;
  }

  create(name: string, creation: Partial<Creation> = {}): Session {
    const creator = {
      daemon: this.#services,
      loginEnv: this.#env,
      loginInheritance: undefined,
      isRemote: true,
    };
    return createSession({ name }, { size: { cols: 80, rows: 24 }, ...creation }, creator);
  }

  rename(name: string, to: string): void {
    this.registry.rename(this.registry.find({ name }), to);
  }

  /** The session's program exits. */
  exit(name: string, code = 0): void {
    this.#ptyOf(name).exit({ code, signal: 0 });
  }

  print(name: string, output: string): void {
    const session = this.registry.find({ name });
    this.#ptyOf(name).output = toBytes(output);
    while (session.serve() > 0);
    session.settle();
  }

  /** As `COLSxROWS`. */
  sizeOf(name: string): string {
    const { cols, rows } = this.registry.find({ name }).terminal.screen;
    return `${cols}x${rows}`;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#stop();
    Deno.removeSync(this.folder, { recursive: true });
  }

  get #env() {
    return { HOME: this.folder, SHELL: "/bin/sh" };
  }

  #ptyOf(name: string): MemoryPty {
    return this.registry.find({ name }).pty as MemoryPty;
  }

  #start(): void {
    let isRunning = true;
    const clock: Clock = {
      now: () => this.clock.now(),
      after: (ms, action) => this.clock.after(ms, () => isRunning && action()),
    };
    const registry: Registry = new Registry(`${this.folder}/sessions/set`, {
      clock,
      reactor: { add() {}, remove() {}, refresh() {} },
      spawn: ({ env }) => {
        this.ptys.push(new MemoryPty(env.MUX_SESSION_ID, () => isRunning && registry.reap()));
        return this.ptys.at(-1)!;
      },
    });
    const beating: Timer = new Timer(() => {
      beating.set(BEAT_MS);
      for (const client of this.#clients) client.beat();
    }, clock);
    beating.set(BEAT_MS);
    this.#halt = () => isRunning = false;
    const documents = new Documents(`${this.folder}/state`, `${this.folder}/socket`, true);
    const absent = (): never => {
      throw new MuxError("a daemon in memory has no process");
    };
    this.#services = {
      unrepeatable: new Set(),
      registry,
      publisher: new Publisher(registry),
      socketPath: `${this.folder}/socket`,
      hostId: this.hostId,
      agent: { variables: {}, offer() {} },
      searcher: new Searcher(),
      notebook: new Notebook(),
      documents: () => Promise.resolve(documents),
      listenQuic: absent,
      upgrade: absent,
      stop: absent,
    };
  }

  async #stop(): Promise<void> {
    this.cut();
    this.#halt();
    await this.registry.saveAll();
    for (const { foreground, activity, prompt } of this.sessions.values()) {
      for (const part of [foreground, activity, prompt]) part.stop();
    }
  }
}

/** Saves are synced, which on a real disk would take most of a test's time. */
export const FAST_DISK = existsSync("/dev/shm") ? "/dev/shm" : undefined;
