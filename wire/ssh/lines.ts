/** Reading a remote script's output up to a marker, whatever a login script prints around it. */

import type { ByteStream } from "../../system/byte_stream.ts";
import { MuxError } from "../../system/errors.ts";

/** Far more than any listing; output that runs past it without the marker is babble. */
export const MAX_SCRIPT_OUTPUT = 1024 * 1024;

/** Reads text from a stream in pieces. */
export class MarkedReader {
  readonly #decoder = new TextDecoder();
  readonly #buffer = new Uint8Array(64 * 1024);
  #text = "";

  constructor(readonly stream: ByteStream) {}

  /** The text before `marker`, and the rest of the marker's line. */
  async until(marker: string): Promise<{ before: string; rest: string }> {
    for (let from = 0;;) {
      const start = this.#text.indexOf(marker, from);
      const end = start < 0 ? -1 : this.#text.indexOf("\n", start + marker.length);
      if (end >= 0) {
        const text = this.#text;
        this.#text = text.slice(end + 1);
        return {
          before: text.slice(0, start),
          rest: text.slice(start + marker.length, end).trim(),
        };
      }
      if (this.#text.length > MAX_SCRIPT_OUTPUT) {
        throw new MuxError("the host printed more than the limit of 1 MB", { code: "babble" });
      }
      from = start < 0 ? Math.max(0, this.#text.length - marker.length) : start;
      const count = await this.stream.read(this.#buffer).catch(() => null);
      if (count === null) {
        throw await this.stream.failure?.() ??
          new MuxError("the connection was lost", { code: "lost" });
      }
      this.#text += this.#decoder.decode(this.#buffer.subarray(0, count), { stream: true });
    }
  }
}
