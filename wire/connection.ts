/** A client's conversation with one daemon: the hello, requests, channels and the heartbeat. */

import type { ByteStream } from "../system/byte_stream.ts";
import { type Clock, realClock } from "../system/clock.ts";
import { messageOf, MuxError } from "../system/errors.ts";
import { VERSION } from "../system/program.ts";
import { ByteWriter } from "../term/bytes.ts";
import { MAX_ANSWER_BYTES } from "./frames.ts";
import { Heartbeat, SILENT_SECONDS } from "./heartbeat.ts";
import { Peer } from "./peer.ts";
import type { Job } from "./pipes/jobs.ts";
import { type Chunks, isPipeFrame, Pipes } from "./pipes/pipes.ts";
import {
  Binary,
  CLIENT_NOTES,
  DAEMON_NOTES,
  type DaemonHello,
  type DaemonNote,
  decodeBody,
  decodeNote,
  encodeBody,
  type Listing,
  type Params,
  PROTOCOL_VERSION,
  type RequestName,
  REQUESTS,
  type Result,
} from "./protocol.ts";

/** The receiving end of a channel that stays open. */
export interface ChannelListener {
  bytes(type: number, body: Uint8Array): void;
  note(note: DaemonNote): void;
  /** The connection, or the daemon behind it, has gone. */
  lost(): void;
}

interface Pending {
  name: RequestName;
  resolve(result: unknown): void;
  reject(error: Error): void;
  sentAt: number;
}

/** An open connection. */
export class Connection {
  readonly peer: Peer;
  /** Resolves, with the reason, when the connection is over. */
  readonly closed: Promise<Error>;
  hello!: DaemonHello;
  /** How far the host's calendar is ahead of this machine's. */
  skewMs = 0;
  /** Hears the notes on channel 0, and each hello after the first. */
  onNote: (note: DaemonNote) => void = () => {};
  /** Set when the agent is forwarded; without it, the daemon's agent frames are ignored. */
  onAgent: ((channel: number, body: Uint8Array) => void) | undefined;
  #pending = new Map<number, Pending>();
  #listeners = new Map<number, ChannelListener>();
  #pipes: Pipes | undefined;
  /** The last few round trips, in milliseconds. */
  readonly #trips: number[] = [];
  /** The parts so far of a large answer. */
  #parts: ByteWriter | undefined;
  #lastChannel = 0;
  #greeted = Promise.withResolvers<void>();
  #over = Promise.withResolvers<Error>();
  #heartbeat: Heartbeat | undefined;

  /** `isLocal`: the daemon shares this machine's files, so it may be sent paths and variables. */
  private constructor(stream: ByteStream, readonly isLocal: boolean, clock: Clock) {
    this.peer = new Peer(stream, clock);
    this.closed = this.#over.promise;
  }

  /** Exchanges hellos over `stream`, with a daemon of any protocol. `upgrades` is for a proxy. */
  static async open(
    stream: ByteStream,
    isLocal: boolean,
    signal: AbortSignal,
    { clock = realClock, upgrades = false }: { clock?: Clock; upgrades?: boolean } = {},
  ): Promise<Connection> {
    const connection = new Connection(stream, isLocal, clock);
    const abort = (): void => connection.close(signal.reason);
    signal.addEventListener("abort", abort);
    if (signal.aborted) abort();
    connection.peer.note(CLIENT_NOTES.hello, 0, {
      protocol: PROTOCOL_VERSION,
      version: VERSION,
      capabilities: [],
      upgrades,
    });
    connection.#receive();
    const failure = await Promise.race([connection.#greeted.promise, connection.closed]);
    signal.removeEventListener("abort", abort);
    if (failure) throw failure;
    return connection;
  }

  /** The shortest of the last few, since any one may have been queued; 0 until there are two. */
  get roundTripMs(): number {
    return this.#trips.length < 2 ? 0 : Math.min(...this.#trips);
  }

  /** Something that was sent at `sentAt` has been answered. */
  answered(sentAt: number): void {
    if (this.#trips.push(this.peer.clock.now() - sentAt) > 4) this.#trips.shift();
  }

  /** Has the host do `job`. */
  pipe(job: Job, input: Chunks, signal?: AbortSignal): AsyncIterable<Uint8Array> {
    if (this.peer.closed) throw new MuxError("the connection was lost", { code: "lost" });

    return (this.#pipes ??= new Pipes(this.peer)).run(this.newChannel(), job, input, signal);
  }

  /** A channel number that has never been used here. */
  newChannel(): number {
    return ++this.#lastChannel;
  }

  listen(channel: number, listener: ChannelListener): void {
    this.#listeners.set(channel, listener);
  }

  unlisten(channel: number): void {
    this.#listeners.delete(channel);
  }

  request<N extends RequestName>(
    name: N,
    params: Params<N>,
    channel: number = this.newChannel(),
  ): Promise<Result<N>> {
    if (this.peer.closed) return this.closed.then((reason) => Promise.reject(reason));

    return new Promise((resolve, reject) => {
      this.#pending.set(channel, {
        name,
        resolve: resolve as Pending["resolve"],
        reject,
        sentAt: this.peer.clock.now(),
      });
      this.peer.send(REQUESTS[name].type, channel, encodeBody(params));
    });
  }

  /** The sessions as they are now. */
  async list(detailed = false): Promise<Listing> {
    const { listing } = await this.request("list", { detailed });
    if (!listing) throw new MuxError("the daemon sent no list");
    return listing;
  }

  /** How many sessions run, whatever the daemon's protocol. */
  async count(): Promise<number> {
    return (await this.request("count", {})).listing.sessions.length;
  }

  /** With a `failure`, it is given up rather than done with. */
  close(failure?: Error): void {
    if (this.peer.closed) return;
    const reason = failure ?? new MuxError("the connection was closed", { code: "lost" });
    this.peer.close(failure !== undefined);
    this.#heartbeat?.stop();
    this.#over.resolve(reason);
    this.#pipes?.drop(new MuxError(reason.message, { code: "lost" }));
    this.#dropChannels(reason);
  }

  async #receive(): Promise<void> {
    try {
      const onFrame = this.#dispatch.bind(this);
      await this.peer.receive(onFrame, { expectsPreamble: true, isWide: !this.isLocal });
      const failure = this.peer.closed ? undefined : await this.peer.stream.failure?.();
      this.close(failure ?? new MuxError("the connection was lost", { code: "lost" }));
    } catch (error) {
      this.close(new MuxError(`bad data from the daemon: ${messageOf(error)}`, { code: "lost" }));
    }
  }

  #dispatch(type: number, channel: number, body: Uint8Array): void {
    if (type === Binary.screen || type === Binary.output) {
      return this.#listeners.get(channel)?.bytes(type, body);
    }
    if (type === Binary.alive) return this.#heartbeat?.heard();
    if (type === Binary.agent) return this.onAgent?.(channel, body);
    if (isPipeFrame(type)) return this.#pipes?.receive(type, channel, body);
    if (type === Binary.part || this.#parts) {
      (this.#parts ??= new ByteWriter()).raw(body);
      if (this.#parts.length > MAX_ANSWER_BYTES) {
        throw new RangeError("an answer is past the limit");
      }
      if (type === Binary.part) return;
      [body, this.#parts] = [this.#parts.view(), undefined];
    }
    const pending = this.#pending.get(channel);
    if (pending && type === REQUESTS[pending.name].reply) {
      if (/^(list|watch|attach)$/.test(pending.name)) this.answered(pending.sentAt);
      pending.resolve(decodeBody(REQUESTS[pending.name].result, body));
      this.#pending.delete(channel);
      return;
    }
    const note = decodeNote(DAEMON_NOTES, type, body);
    if (!note) return;
    if (note.kind === "hello") this.#greet(note);
    else if (note.kind === "error") {
      const error = new MuxError(note.message, note);
      this.#pending.delete(channel);
      if (channel === 0) this.close(error);
      else pending?.reject(error);
    } else if (channel === 0) this.onNote(note);
    else this.#listeners.get(channel)?.note(note);
  }

  #greet(hello: DaemonHello): void {
    const previous = this.hello as DaemonHello | undefined;
    this.hello = hello;
    this.skewMs = hello.time === undefined ? 0 : hello.time - Date.now();

    if (!previous) {
      const silence = new MuxError(`no answer for ${SILENT_SECONDS} s`, { code: "lost" });
      this.#heartbeat = new Heartbeat(this.peer, !this.isLocal, () => this.close(silence));
      return this.#greeted.resolve();
    }
    const hasAsked = this.#pending.values().some(({ name }) => name === "upgrade");
    // The next dial finds out what is to be done about it.
    if (hello.protocol !== previous.protocol && !hasAsked) {
      return this.close(
        new MuxError(`the daemon has become mux ${hello.version}`, { code: "lost" }),
      );
    }
    // A proxy that had no daemon passes the waiting request on to the one it found.
    if (previous.instance !== "" && previous.instance !== hello.instance) {
      this.#dropChannels(new MuxError("the daemon went", { code: "lost" }));
    }
    this.onNote(hello);
  }

  #dropChannels(reason: Error): void {
    const listeners = [...this.#listeners.values()];
    for (const pending of this.#pending.values()) pending.reject(reason);
    this.#pending.clear();
    this.#listeners.clear();

    for (const listener of listeners) listener.lost();
  }
}
