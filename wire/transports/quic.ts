/** Reaching a paired daemon over QUIC. */

import { findPairing } from "../../state/pairing.ts";
import { type ByteStream, fromWebStreams } from "../../system/byte_stream.ts";
import { messageOf, MuxError } from "../../system/errors.ts";

export const ALPN = "mux/1";
/** The close code for a wrong secret. */
export const WRONG_SECRET = 1;
/** Just past the heartbeat's limit, so that the heartbeat is what reports a silent link. */
export const IDLE_TIMEOUT_MS = 10_000;

/** The stream of a QUIC connection, which closes with it. */
export function quicStream(
  connection: Deno.QuicConn,
  stream: Deno.QuicBidirectionalStream,
): ByteStream {
  return fromWebStreams(
    stream.readable,
    stream.writable,
    () => connection.close({ closeCode: 0, reason: "" }),
  );
}

/** Accepts only the pinned certificate, then proves the pairing with its secret. */
export async function connectQuic(
  name: string,
  port: number,
  signal: AbortSignal,
): Promise<ByteStream> {
  const hint = `run \`mux d pair\` there, and give its code to \`mux pair quic://${name}:${port}\``;
  const refusal = (message: string): MuxError => new MuxError(message, { code: "refused", hint });
  const pairing = findPairing(name, port);
  if (!pairing) throw refusal("not paired");
  const options = {
    hostname: name,
    port,
    serverName: "mux",
    alpnProtocols: [ALPN],
    maxIdleTimeout: IDLE_TIMEOUT_MS,
    // Deno's types list this for WebTransport only, which is built on this call.
    serverCertificateHashes: [{ algorithm: "sha-256", value: pairing.certificateHash }],
  };
  const aborted = new Promise<never>((_, reject) =>
    signal.addEventListener("abort", () => reject(signal.reason))
  );
  const connecting = Promise.try(() => Deno.connectQuic<false>(options)).catch((error) => {
    const cause = messageOf(error);
    if (/certificate|crypto/i.test(cause)) throw refusal("the certificate is not the paired one");
    throw new MuxError(/lookup|resolve/i.test(cause) ? "name not found" : cause, { code: "lost" });
  });
  const connection = await Promise.race([connecting, aborted]);
  const closed = connection.closed.catch(() => undefined);
  const stream = quicStream(connection, await connection.createBidirectionalStream());
  await stream.write(pairing.secret);
  return {
    ...stream,
    failure: async () =>
      (await closed)?.closeCode === WRONG_SECRET ? refusal("wrong pairing secret") : undefined,
  };
}
