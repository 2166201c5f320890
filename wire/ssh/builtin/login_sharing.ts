/** The built-in client's likeness of a control socket: another process runs a command over this login. */

import * as v from "valibot";
import { type ByteStream, fromWebStreams, pump, writeAll } from "../../../system/byte_stream.ts";
import { codeOf, MuxError } from "../../../system/errors.ts";
import { readLine, serveEach, writeLine } from "../../line_socket.ts";
import { Peer } from "../../peer.ts";
import { decodeBody, encodeBody } from "../../protocol.ts";
import { findLogin, offerLogin } from "../shared_logins.ts";

/** After the request, which is a line, the answer comes in frames: output, and last why it ended. */
const OUTPUT = 1, FAILURE = 2;
const Request = v.object({ command: v.string() });
const Failure = v.object({ message: v.string(), code: v.optional(v.string()) });

const underWay = new Set<Promise<void>>();

/** Resolves when no other process is using a login of this one's. */
export async function sharedLoginsIdle(): Promise<void> {
  await Promise.allSettled(underWay);
}

async function serve(
  script: Deno.UnixConn,
  start: (command: string) => Promise<ByteStream>,
): Promise<void> {
  const command = await start((await readLine(script, Request)).command),
    peer = new Peer(script);
  const up = new Uint8Array(32 * 1024), down = new Uint8Array(32 * 1024);
  await writeLine(script, {});
  pump(script, up, async (count) => void await writeAll(command, up.subarray(0, count))).finally(
    () => command.close(),
  );
  await pump(
    command,
    down,
    (count) => (peer.send(OUTPUT, 0, down.subarray(0, count)), peer.flushed()),
  );
  const failure = await command.failure?.();
  if (failure) {
    peer.send(FAILURE, 0, encodeBody({ message: failure.message, code: codeOf(failure) }));
  }
  await peer.flushed();
}

/** Offers a login that can `start` commands, until the function that is returned is called. */
export function shareLogin(
  destination: string,
  start: (command: string) => Promise<ByteStream>,
): () => void {
  const offer = offerLogin("builtin", destination);
  const listener = Deno.listen({ transport: "unix", path: offer.path });
  serveEach(listener, (script) => {
    const serving = serve(script, start).finally(() => underWay.delete(serving));
    underWay.add(serving);
    return serving;
  });
  return () => {
    listener.close();
    offer.close();
  };
}

/** Runs `command` over a wall's login; undefined if none will have it. */
export async function useSharedLogin(
  destination: string,
  command: string,
): Promise<ByteStream | undefined> {
  const path = findLogin("builtin", destination);
  const wall = path && await Deno.connect({ transport: "unix", path }).catch(() => undefined);
  if (!wall) return undefined;
  await writeLine(wall, { command });
  const peer = new Peer(wall),
    { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
  // Byte by byte, because frames may follow the line at once.
  for (const byte = new Uint8Array(1); byte[0] !== 0x0a;) {
    if (await wall.read(byte).catch(() => null) === null) return void peer.close();
  }
  const output = writable.getWriter();
  let failure: Error | undefined, written: Promise<void> | undefined;
  peer.receive((type, _, body) => {
    if (type === OUTPUT) written = output.write(body.slice()).catch(() => {});
    else {
      const { message, code } = decodeBody(Failure, body);
      failure = new MuxError(message, { code });
    }
  }, { expectsPreamble: false, pause: () => written }).finally(() => output.close()).catch(
    () => {},
  );
  const input = new WritableStream<Uint8Array>({
    write: async (bytes) => void await writeAll(wall, bytes),
  });
  return {
    ...fromWebStreams(readable, input, () => peer.close()),
    failure: () => Promise.resolve(failure),
  };
}
