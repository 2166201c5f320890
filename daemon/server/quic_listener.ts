/** Listening for QUIC. Nothing of a caller's is looked at before its pairing secret. */

import { timingSafeEqual } from "node:crypto";
import { type Identity, parseCode, SECRET_BYTES } from "../../state/pairing.ts";
import type { ByteStream } from "../../system/byte_stream.ts";
import { within } from "../../system/clock.ts";
import { messageOf, MuxError } from "../../system/errors.ts";
import { ALPN, IDLE_TIMEOUT_MS, quicStream, WRONG_SECRET } from "../../wire/transports/quic.ts";

/** Callers that have not proved themselves yet, and how long each may take. */
export const MAX_STRANGERS = 64;
const PROOF_PATIENCE_MS = 5000;

export interface Address {
  name: string;
  port: number;
}

async function readSecret(connection: Deno.QuicConn): Promise<[Uint8Array, ByteStream]> {
  const { value } = await connection.incomingBidirectionalStreams.getReader().read();
  const stream = quicStream(connection, value!);
  const secret = new Uint8Array(SECRET_BYTES);
  for (let at = 0; at < SECRET_BYTES;) {
    const count = await stream.read(secret.subarray(at));
    if (count === null) throw new Error("no secret");
    at += count;
  }
  return [secret, stream];
}

/** One UDP port. */
export class QuicListener {
  readonly address: Address;
  identity!: Identity;
  readonly #endpoint: Deno.QuicEndpoint;
  readonly #connections = new Set<Deno.QuicConn>();
  #listener: Deno.QuicListener | undefined;
  #strangers = 0;

  constructor({ name, port }: Address, readonly onConnection: (stream: ByteStream) => void) {
    try {
      this.#endpoint = new Deno.QuicEndpoint({ hostname: name, port });
    } catch (error) {
      throw new MuxError(`cannot listen on ${name}:${port}: ${messageOf(error)}`);
    }
    this.address = { name, port: this.#endpoint.addr.port };
  }

  /** Serves with `identity`. If that is a change, those who came in with the old one are dropped. */
  use(identity: Identity): void {
    if (this.#listener && identity.code === this.identity.code) return;
    this.identity = identity;
    this.#listener?.stop();
    this.dismissClients(WRONG_SECRET);
    this.#listener = this.#endpoint.listen({
      cert: identity.certificate,
      key: identity.key,
      alpnProtocols: [ALPN],
      maxIdleTimeout: IDLE_TIMEOUT_MS,
      maxConcurrentBidirectionalStreams: 1,
      maxConcurrentUnidirectionalStreams: 0,
    });
    this.#accept(this.#listener);
  }

  /** Closes every connection, and goes on listening. */
  dismissClients(closeCode = 0): void {
    for (const connection of this.#connections) connection.close({ closeCode, reason: "" });
  }

  close(): void {
    this.#endpoint.close({ closeCode: 0, reason: "" });
  }

  async #accept(listener: Deno.QuicListener): Promise<void> {
    for (let incoming; (incoming = await listener.incoming().catch(() => undefined));) {
      if (this.#strangers >= MAX_STRANGERS) incoming.refuse();
      else {
        this.#strangers++;
        this.#vet(incoming).catch(() => {}).finally(() => this.#strangers--);
      }
    }
  }

  async #vet(incoming: Deno.QuicIncoming): Promise<void> {
    const connection = await incoming.accept<false>();
    this.#connections.add(connection);
    connection.closed.catch(() => {}).then(() => this.#connections.delete(connection));
    const proof = await within(PROOF_PATIENCE_MS, readSecret(connection), () => new Error("late"))
      .catch(() => undefined);
    if (proof && timingSafeEqual(proof[0], parseCode(this.identity.code).secret)) {
      this.onConnection(proof[1]);
    } else connection.close({ closeCode: proof ? WRONG_SECRET : 0, reason: "" });
  }
}
