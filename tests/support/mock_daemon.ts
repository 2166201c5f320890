/** A stand-in daemon with one session, `main`, that says whatever a test tells it to. */

import { PREAMBLE } from "../../wire/frames.ts";
import { Peer } from "../../wire/peer.ts";
import {
  Binary,
  DAEMON_NOTES,
  encodeBody,
  PROTOCOL_VERSION,
  REQUESTS,
} from "../../wire/protocol.ts";

const MOCK_SESSION = {
  name: "main",
  id: 1,
  uid: "0123456789abcdef",
  pid: 0,
  cols: 80,
  rows: 24,
  state: "idle",
  message: "",
  since: 0,
} as const;

/** It answers the hello, lists and attaches, and ignores every other frame. */
export class MockDaemon implements Disposable {
  /** Every attachment so far, oldest first. */
  readonly attachments: { peer: Peer; channel: number }[] = [];
  /** The error with which each type of request is answered. */
  readonly refusals = new Map<number, string>();
  readonly #listener: Deno.UnixListener;
  readonly #peers: Peer[] = [];

  constructor(readonly path: string, readonly title = "", readonly protocol = PROTOCOL_VERSION) {
    this.#listener = Deno.listen({ transport: "unix", path });
    this.#accept().catch(() => {});
  }

  /** Sends a frame to the newest attachment. */
  send(type: number, body: Uint8Array): void {
    const { peer, channel } = this.attachments.at(-1)!;
    peer.send(type, channel, body);
  }

  async #accept(): Promise<void> {
    for await (const stream of this.#listener) {
      const peer = new Peer(stream);
      this.#peers.push(peer);
      peer.sendRaw(PREAMBLE);
      peer.note(DAEMON_NOTES.hello, 0, {
        protocol: this.protocol,
        version: "mock",
        capabilities: [],
        instance: "mock",
        pid: 0,
      });
      peer.receive((type, channel) => this.#answer(peer, type, channel), { expectsPreamble: false })
        .finally(() => peer.close());
    }
  }

  #answer(peer: Peer, type: number, channel: number): void {
    const session = { ...MOCK_SESSION, title: this.title };
    const listing = { revision: 1, sessions: [session], ended: [], saved: [] };
    const message = this.refusals.get(type);
    if (message) peer.note(DAEMON_NOTES.error, channel, { message, code: "failed" });
    else if (type === REQUESTS.list.type) {
      peer.send(REQUESTS.list.reply, channel, encodeBody({ listing }));
    } else if (type === REQUESTS.watch.type) {
      peer.note(DAEMON_NOTES.listed, 0, { ...listing, whole: true, removed: [] });
      peer.send(
        REQUESTS.watch.reply,
        channel,
        encodeBody({ place: { instance: "mock", run: "", number: 0 }, missed: 0 }),
      );
    } else if (type === Binary.alive) peer.beat();
    else if (type === REQUESTS.attach.type) {
      peer.send(REQUESTS.attach.reply, channel, encodeBody(session));
      this.attachments.push({ peer, channel });
    }
  }

  [Symbol.dispose](): void {
    this.#listener.close();
    for (const peer of this.#peers) peer.close();
  }
}
