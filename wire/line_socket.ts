/** One question and one answer over a unix socket, each a line of JSON. */

import * as v from "valibot";
import { type ByteStream, writeAll } from "../system/byte_stream.ts";
import { within } from "../system/clock.ts";
import { MuxError } from "../system/errors.ts";
import type { Rendezvous } from "../system/rendezvous.ts";
import { ByteWriter, toBytes } from "../term/bytes.ts";
import { decodeBody } from "./protocol.ts";

/** A question is a prompt or a command. */
const MAX_LINE_BYTES = 256 * 1024;

/** Reads one line that nothing follows, and checks it against `schema`. */
export async function readLine<S extends v.GenericSchema>(
  stream: ByteStream,
  schema: S,
): Promise<v.InferOutput<S>> {
  const line = new ByteWriter(), buffer = new Uint8Array(16 * 1024);
  while (line.view().at(-1) !== 0x0a) {
    const count = await stream.read(buffer);
    if (count === null || line.length > MAX_LINE_BYTES) throw new MuxError("no whole line came");
    line.raw(buffer.subarray(0, count));
  }
  return decodeBody(schema, line.view());
}

export async function writeLine(stream: ByteStream, value: unknown): Promise<void> {
  await writeAll(stream, toBytes(`${JSON.stringify(value)}\n`));
}

/** Puts `question` to whoever answers at `path`. With `patienceMs`, a later answer is an error. */
export async function askAt<S extends v.GenericSchema>(
  path: string,
  question: unknown,
  schema: S,
  patienceMs?: number,
): Promise<v.InferOutput<S>> {
  using stream = await Deno.connect({ transport: "unix", path });
  await writeLine(stream, question);
  const answer = readLine(stream, schema);
  return await (patienceMs
    ? within(patienceMs, answer, () => new MuxError("another mux does not answer"))
    : answer);
}

/** Serves each connection to `listener`, and closes it afterwards whatever happens. */
export async function serveEach(
  listener: Deno.UnixListener,
  serve: (stream: Deno.UnixConn) => Promise<void>,
): Promise<void> {
  try {
    for await (const stream of listener) {
      serve(stream).catch(() => {}).finally(() => stream.close());
    }
  } catch { /* It has been closed. */ }
}

/** Answers each question at `rendezvous`, until the function that is returned is called. */
export function answerAt<S extends v.GenericSchema>(
  rendezvous: Rendezvous,
  schema: S,
  answer: (question: v.InferOutput<S>) => Promise<unknown>,
): () => void {
  const listener = Deno.listen({ transport: "unix", path: rendezvous.path });
  serveEach(listener, async (stream) => {
    await writeLine(stream, await answer(await readLine(stream, schema)));
  });
  return () => {
    listener.close();
    rendezvous.close();
  };
}
