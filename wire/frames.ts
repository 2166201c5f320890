/**
 * Framing. A frame is a type byte, a 32-bit length and a payload, which starts with a 32-bit
 * channel number.
 */

import { ByteWriter, toBytes } from "../term/bytes.ts";

/** The largest frames are a screen update (1 MB) and a clipboard (2 MB). */
export const MAX_FRAME_BYTES = 4 * 1024 * 1024;
/** An answer that is larger than a frame goes in parts. The largest is the list of saved sessions. */
export const MAX_ANSWER_BYTES = 256 * 1024 * 1024;
const HEADER_BYTES = 9;

/** A daemon sends this before its first frame, so that a client can skip a login banner. */
export const PREAMBLE: Uint8Array = toBytes("\0\x7fmux-wire\0");
/** More than any banner; a peer that prints this much is not mux. */
export const MAX_BANNER_BYTES = 256 * 1024;

/** Receives one frame. `body` is valid only during the call. */
export type FrameHandler = (type: number, channel: number, body: Uint8Array) => void;

/** Appends one frame to `out`. */
export function writeFrame(out: ByteWriter, type: number, channel: number, body: Uint8Array): void {
  out.u8(type);
  out.i32(body.length + 4);
  out.i32(channel);
  out.raw(body);
}

function wordAt(bytes: Uint8Array, at: number): number {
  return (bytes[at] << 24 | bytes[at + 1] << 16 | bytes[at + 2] << 8 | bytes[at + 3]) >>> 0;
}

/** Cuts a stream, split anywhere, into frames. Throws at a length that no frame can have. */
export class FrameReader {
  #partial = new ByteWriter(0);
  /** How much of the preamble has been seen. */
  #matched: number;
  #skipped = 0;

  constructor(readonly onFrame: FrameHandler, expectsPreamble: boolean) {
    this.#matched = expectsPreamble ? 0 : PREAMBLE.length;
  }

  /** The start of a frame whose rest has not come. */
  get partial(): Uint8Array {
    return this.#partial.view();
  }

  push(bytes: Uint8Array): void {
    if (this.#matched < PREAMBLE.length) bytes = this.#skipBanner(bytes);
    const resumed = this.#partial.length > 0;
    if (resumed) {
      this.#partial.raw(bytes);
      bytes = this.#partial.view();
    }
    let at = 0;
    while (at + 5 <= bytes.length) {
      const length = wordAt(bytes, at + 1);
      if (length < 4 || length > MAX_FRAME_BYTES) {
        throw new RangeError(`a frame of ${length} bytes; the limit is ${MAX_FRAME_BYTES}`);
      }
      const end = at + 5 + length;
      if (end > bytes.length) break;
      this.onFrame(bytes[at], wordAt(bytes, at + 5), bytes.subarray(at + HEADER_BYTES, end));
      at = end;
    }
    if (resumed && at === 0) return;
    // The room is kept only while one frame follows another.
    if (resumed && at === bytes.length) this.#partial = new ByteWriter(0);
    this.#partial.length = 0;
    if (at < bytes.length) this.#partial.raw(bytes.subarray(at));
  }

  #skipBanner(bytes: Uint8Array): Uint8Array {
    let at = 0;
    while (at < bytes.length && this.#matched < PREAMBLE.length) {
      const byte = bytes[at++];
      this.#matched = byte === PREAMBLE[this.#matched] ? this.#matched + 1 : byte === 0 ? 1 : 0;
    }
    if ((this.#skipped += at) > MAX_BANNER_BYTES) throw new RangeError("the other end is not mux");
    return bytes.subarray(at);
  }
}
