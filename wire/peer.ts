/** One end of a framed conversation over any byte stream. */

import { type ByteStream, pump, writeAll } from "../system/byte_stream.ts";
import { type Clock, realClock } from "../system/clock.ts";
import { ByteWriter } from "../term/bytes.ts";
import { type FrameHandler, FrameReader, MAX_FRAME_BYTES, writeFrame } from "./frames.ts";
import { Binary, encodeBody, type NoteBody, type NoteSpec } from "./protocol.ts";

const READ_BYTES = 32 * 1024;
/** With this much unsent, the other end is not reading: stop making more for it. */
const CONGESTED_BYTES = 4 * 1024 * 1024;

/** Sends frames in order without waiting, and delivers those that arrive. */
export class Peer {
  closed = false;

  /** When something was last read, and last written. */
  heardAt: number;
  spokeAt: number;
  /** A buffer that has grown past this is given up once it has been written. */
  keptBytes: number = 8 * READ_BYTES;
  #queued = new ByteWriter();
  #spare = new ByteWriter();
  #writing: Promise<void> | undefined;
  #reader: FrameReader | undefined;

  constructor(readonly stream: ByteStream, readonly clock: Clock = realClock) {
    this.heardAt = this.spokeAt = clock.now();
  }

  get congested(): boolean {
    return this.#queued.length > CONGESTED_BYTES;
  }

  /** The file descriptor that carries it, if it is open and on one. */
  get fd(): number | undefined {
    return this.closed ? undefined : this.stream.fd;
  }

  /** What has been read of a frame that is not whole yet. */
  get unread(): Uint8Array {
    return this.#reader?.partial ?? new Uint8Array(0);
  }

  /** What has not been given to the stream yet. */
  get unsent(): Uint8Array {
    return this.#queued.view();
  }

  send(type: number, channel: number, body: Uint8Array): void {
    if (this.closed) return;
    writeFrame(this.#queued, type, channel, body);
    this.#write();
  }

  /** As {@link send}, for a body of any size. */
  sendWhole(type: number, channel: number, body: Uint8Array): void {
    const most = MAX_FRAME_BYTES - 4;
    for (; body.length > most; body = body.subarray(most)) {
      this.send(Binary.part, channel, body.subarray(0, most));
    }
    this.send(type, channel, body);
  }

  note<S extends NoteSpec>(spec: S, channel: number, body: NoteBody<S>): void {
    this.sendWhole(spec.type, channel, encodeBody(body));
  }

  /** Says that this end is still there. */
  beat(): void {
    this.send(Binary.alive, 0, new Uint8Array(0));
  }

  /** Sends bytes that are not a frame. */
  sendRaw(bytes: Uint8Array): void {
    if (bytes.length === 0) return;
    this.#queued.raw(bytes);
    this.#write();
  }

  /** Resolves when all that was sent has been written, or never can be. */
  async flushed(): Promise<void> {
    await this.#writing;
  }

  /**
   * Delivers frames until the stream ends; rejects at a malformed one. A promise from `pause` holds
   * back the next read. `unread` is taken as the first bytes.
   */
  async receive(
    onFrame: FrameHandler,
    options: {
      expectsPreamble: boolean;
      pause?: () => Promise<void> | undefined;
      unread?: Uint8Array;
      /** It may carry copies, and has no sessions of its own to keep waiting. */
      isWide?: boolean;
    },
  ): Promise<void> {
    const reader = this.#reader = new FrameReader((type, channel, body) => {
      if (!this.closed) onFrame(type, channel, body);
    }, options.expectsPreamble);
    if (options.unread) reader.push(options.unread);
    const buffer = new Uint8Array(options.isWide ? 8 * READ_BYTES : READ_BYTES);
    await pump(this.stream, buffer, (count) => {
      this.heardAt = this.clock.now();
      reader.push(buffer.subarray(0, count));
      return options.pause?.();
    });
  }

  close(isBroken?: boolean): void {
    if (this.closed) return;
    this.closed = true;
    this.stream.close(isBroken);
  }

  #write(): void {
    if (this.#writing) return;
    this.spokeAt = this.clock.now();
    const { bytes, length } = this.#queued;
    const written = length > READ_BYTES ? 0 : this.stream.writeNow?.(bytes, length) ?? 0;
    if (written === length) this.#queued.length = 0;
    else this.#writing = this.#drain(written);
  }

  async #drain(written: number): Promise<void> {
    for (; this.#queued.length > 0; written = 0) {
      const batch = this.#queued;
      this.#queued = this.#spare;
      await writeAll(this.stream, batch.view().subarray(written));
      batch.length = 0;
      this.#spare = batch.bytes.length > this.keptBytes ? new ByteWriter() : batch;
    }
    this.#writing = undefined;
  }
}
