/** A pair of web streams as a byte stream. */

import type { ByteStream } from "./peer.ts";

/** Reads from `readable` and writes to `writable`; `close` is called once. */
export function fromWebStreams(
  readable: ReadableStream<Uint8Array>,
  writable: WritableStream<Uint8Array>,
  close: () => void,
): ByteStream {
  const reader = readable.getReader(), writer = writable.getWriter();
  let rest: Uint8Array = new Uint8Array(0);
  let closed = false;
  return {
    async read(buffer: Uint8Array): Promise<number | null> {
      while (rest.length === 0) {
        const { done, value } = await reader.read();
        if (done) return null;
        rest = value;
      }
      const count = Math.min(rest.length, buffer.length);
      buffer.set(rest.subarray(0, count));
      rest = rest.subarray(count);
      return count;
    },
    async write(bytes: Uint8Array): Promise<number> {
      await writer.write(bytes);
      return bytes.length;
    },
    close(): void {
      if (closed) return;
      closed = true;
      writer.close().catch(() => {});
      reader.cancel().catch(() => {});
      close();
    },
  };
}
