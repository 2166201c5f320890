/**
 * Streams of bulk data over a connection, each on a channel of its own. Only a client opens one,
 * and only the other end closes it in good order.
 */

import { messageOf, MuxError } from "../../system/errors.ts";
import { ByteReader, ByteWriter, toBytes, toText } from "../../term/bytes.ts";
import { printable } from "../../term/screen/unicode.ts";
import type { Peer } from "../peer.ts";
import { decodeBody, encodeBody } from "../protocol.ts";
import { Job } from "./jobs.ts";
import { Pacer } from "./pacer.ts";

/** Of one connection. */
export const MAX_PIPES = 256;
/** What one pipe may hold unread, so that a stalled one stops no other. */
const CREDIT_BYTES = 2 * 1024 * 1024;
const NOTHING = new Uint8Array(0);

/** The frames, which are the same both ways. */
export const PipeFrame = {
  /** Its job, as JSON. */
  open: 0x30,
  /** With no bytes, that side has no more to send. */
  data: 0x31,
  /** One for each frame of data, as soon as it has come. */
  arrived: 0x32,
  /** This many more bytes have been read. */
  credit: 0x33,
  /** With text, the reason why it failed. */
  close: 0x34,
} as const;

export function isPipeFrame(type: number): boolean {
  return type >= PipeFrame.open && type <= PipeFrame.close;
}

/** Chunks in order, each valid until the next is asked for. An empty one is the end of one direction. */
export type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** Does a job: takes its input, and gives its output. */
export type Worker = (job: Job, input: Chunks, signal: AbortSignal) => AsyncIterable<Uint8Array>;

class Pipe {
  readonly unread: Uint8Array[] = [];
  unreadBytes = 0;
  credit = CREDIT_BYTES;
  readonly over = new AbortController();
  failure: Error | undefined;
  wakeReader: () => void = () => {};
}

export class Pipes {
  readonly #pipes = new Map<number, Pipe>();
  readonly #pacer = new Pacer();
  #waiting: (() => void)[] = [];

  /** With a `worker`, it takes jobs from the other end. */
  constructor(readonly peer: Peer, readonly worker?: Worker) {}

  /** Has the other end do `job`. */
  async *run(
    channel: number,
    job: Job,
    input: Chunks,
    signal?: AbortSignal,
  ): AsyncGenerator<Uint8Array> {
    const pipe = new Pipe(), abort = (): void => this.#close(channel, signal!.reason);
    this.#pipes.set(channel, pipe);
    signal?.addEventListener("abort", abort);
    this.peer.send(PipeFrame.open, channel, encodeBody(job));
    this.#send(channel, pipe, input).then(
      () => pipe.over.signal.aborted || this.peer.send(PipeFrame.data, channel, NOTHING),
      (error) => this.#close(channel, error),
    );
    try {
      yield* this.#read(channel, pipe);
    } finally {
      signal?.removeEventListener("abort", abort);
      this.#close(channel, new MuxError("it was abandoned"));
    }
  }

  /** Throws at a frame that breaks the rules. */
  receive(type: number, channel: number, body: Uint8Array): void {
    const pipe = this.#pipes.get(channel);
    if (type === PipeFrame.data) {
      if (body.length > 0) this.peer.send(PipeFrame.arrived, channel, NOTHING);
      if (!pipe) {
        return this.worker &&
          this.peer.send(PipeFrame.close, channel, toBytes("the pipe has gone"));
      }
      if ((pipe.unreadBytes += costOf(body)) > 2 * CREDIT_BYTES) {
        throw new RangeError("a pipe was overfilled");
      }
      pipe.unread.push(body.slice());
      return pipe.wakeReader();
    }
    if (type === PipeFrame.arrived) this.#pacer.arrived(this.peer.clock.now());
    else if (type === PipeFrame.credit && pipe) pipe.credit += new ByteReader(body).i32();
    else if (type === PipeFrame.open && this.worker && !pipe) {
      this.#serve(channel, decodeBody(Job, body));
    } else if (type === PipeFrame.close) {
      this.#end(
        channel,
        body.length > 0 ? new MuxError(printable(toText(body.subarray(0, 4096)))) : undefined,
      );
    }
    this.#wakeWriters();
  }

  /** Fails every pipe. */
  drop(reason: Error): void {
    for (const channel of this.#pipes.keys()) this.#close(channel, reason);
  }

  async #serve(channel: number, job: Job): Promise<void> {
    const pipe = new Pipe();
    this.#pipes.set(channel, pipe);
    try {
      if (this.#pipes.size > MAX_PIPES) {
        throw new MuxError(`a connection carries at most ${MAX_PIPES} copies and forwards`);
      }
      await this.#send(
        channel,
        pipe,
        this.worker!(job, this.#read(channel, pipe), pipe.over.signal),
      );
      this.#close(channel, undefined);
    } catch (error) {
      this.#close(channel, error as Error);
    }
  }

  async *#read(channel: number, pipe: Pipe): AsyncGenerator<Uint8Array> {
    for (let owed = 0;;) {
      const chunk = pipe.unread.shift();
      if (pipe.failure) throw pipe.failure;
      if (!chunk && pipe.over.signal.aborted) return;
      if (!chunk) await new Promise<void>((resolve) => pipe.wakeReader = resolve);
      else {
        yield chunk;
        pipe.unreadBytes -= costOf(chunk);
        if ((owed += costOf(chunk)) < CREDIT_BYTES / 8) continue;
        const out = new ByteWriter();
        out.i32(owed);
        this.peer.send(PipeFrame.credit, channel, out.view());
        owed = 0;
      }
    }
  }

  async #send(channel: number, pipe: Pipe, chunks: Chunks): Promise<void> {
    const { peer } = this, pacer = this.#pacer, { signal } = pipe.over;
    for await (let chunk of chunks) {
      do {
        while (!signal.aborted && (pacer.room === 0 || pipe.credit <= 0)) {
          await new Promise<void>((resolve) => this.#waiting.push(resolve));
        }
        if (peer.congested) await peer.flushed();
        if (signal.aborted) return;
        peer.keptBytes = 2 * CREDIT_BYTES;
        const part = chunk.subarray(0, Math.max(1024, pacer.room));
        if (part.length > 0) pacer.sent(part.length, peer.clock.now());
        pipe.credit -= costOf(part);
        peer.send(PipeFrame.data, channel, part);
        chunk = chunk.subarray(part.length);
      } while (chunk.length > 0);
    }
  }

  #close(channel: number, failure: Error | undefined): void {
    if (this.#pipes.has(channel)) {
      this.peer.send(
        PipeFrame.close,
        channel,
        failure ? toBytes(messageOf(failure) || "it failed") : NOTHING,
      );
    }
    this.#end(channel, failure);
  }

  #end(channel: number, failure: Error | undefined): void {
    const pipe = this.#pipes.get(channel);
    if (!pipe) return;
    this.#pipes.delete(channel);
    pipe.failure = failure;
    pipe.over.abort(failure);
    pipe.wakeReader();
    this.#wakeWriters();
  }

  #wakeWriters(): void {
    for (const wake of this.#waiting.splice(0)) wake();
  }
}

/** A chunk costs more than its bytes, so that tiny ones cannot pile up. */
function costOf(chunk: Uint8Array): number {
  return chunk.length + 256;
}
