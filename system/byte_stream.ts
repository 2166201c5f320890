/** Sockets, pipes and child processes, behind one interface. */

/** Takes the `count` bytes that have been read. A promise holds back the next read. */
export type Consumer = (count: number) => Promise<void> | undefined;

/** All that a transport has to provide. A `Deno.Conn` is one. */
export interface ByteStream {
  read(buffer: Uint8Array): Promise<number | null>;
  write(bytes: Uint8Array): Promise<number>;
  /** `isBroken`: the other end has stopped answering, so nothing is gained by patience. */
  close(isBroken?: boolean): void;
  /** Its file descriptor, if it is a bare one, which can outlive an `exec`. */
  readonly fd?: number;
  /** A key has just crossed it, so its echo and another key are worth waiting for. */
  typed?(): void;
  /** Why the stream ended, if the transport knows. */
  failure?(): Promise<Error | undefined>;
  /** A quicker way to read until the end, with no promise for each read. */
  pump?(buffer: Uint8Array, consume: Consumer): Promise<void>;
  /** Writes what it can of the first `length` bytes without waiting, and returns how many. */
  writeNow?(bytes: Uint8Array, length: number): number;
}

/** Reads `stream` into `buffer` until it ends. A reset is an end like any other. */
export async function pump(
  stream: ByteStream,
  buffer: Uint8Array,
  consume: Consumer,
): Promise<void> {
  if (stream.pump) return await stream.pump(buffer, consume);
  for (let count; (count = await stream.read(buffer).catch(() => null)) !== null;) {
    const pause = consume(count);
    if (pause) await pause;
  }
}

/** Writes all of `bytes`, or throws. */
export async function writeFully(
  stream: Pick<ByteStream, "write">,
  bytes: Uint8Array,
): Promise<void> {
  for (let at = 0; at < bytes.length;) at += await stream.write(at ? bytes.subarray(at) : bytes);
}

/** Writes all of `bytes`; false if the stream broke, which its reader will find out too. */
export function writeAll(stream: Pick<ByteStream, "write">, bytes: Uint8Array): Promise<boolean> {
  return writeFully(stream, bytes).then(() => true, () => false);
}

/** Reads from `readable` and writes to `writable`; `close` is called once. */
export function fromWebStreams(
  readable: ReadableStream<Uint8Array>,
  writable: WritableStream<Uint8Array>,
  close: ByteStream["close"],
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
    close(isBroken?: boolean): void {
      if (closed) return;
      closed = true;
      writer.close().catch(() => {});
      reader.cancel().catch(() => {});
      close(isBroken);
    },
  };
}
