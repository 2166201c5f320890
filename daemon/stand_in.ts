/** What a proxy answers while its machine runs no daemon: no sessions, and those that are saved. */

import { MuxError } from "../system/errors.ts";
import type { Peer } from "../wire/peer.ts";
import {
  Binary,
  CLIENT_NOTES,
  decodeBody,
  encodeBody,
  type RequestName,
  requestNamed,
  REQUESTS,
} from "../wire/protocol.ts";
import { MAX_ATTACHMENTS } from "./client.ts";
import { sendError } from "./greeting.ts";
import { READING_HANDLERS, type ReadingCaller, type ReadingRequest } from "./reading_requests.ts";
import { HostLevel } from "./records/recorder.ts";
import { SavedReader } from "./records/saved_reader.ts";
import { Shelf } from "./records/shelf.ts";
import { Searcher } from "./search/searcher.ts";

export class StandIn implements ReadingCaller {
  readonly searcher: Searcher = new Searcher();
  readonly #host = new HostLevel();
  readonly #readers = new Map<number, SavedReader>();
  #names = "";
  #lowered = "";
  #revision = 0;

  constructor(readonly peer: Peer, readonly socketPath: string) {}

  /** A new one each time, since a daemon may have come and gone. */
  async shelf(): Promise<Shelf> {
    const shelf = new Shelf(this.socketPath);
    const { level } = this.#host;
    if (this.#lowered !== (this.#lowered = `${level} ${shelf.names}`)) await shelf.lowerTo(level);
    return shelf;
  }

  reader(channel: number): SavedReader {
    const reader = this.#readers.get(channel);
    if (reader) return reader;
    throw noDaemon();
  }

  /** Resolves when the next frame can be taken, which may be before this one is answered. */
  async take(type: number, channel: number, body: Uint8Array): Promise<void> {
    const { peer } = this, request = requestNamed(type);
    if (type === Binary.alive) peer.send(type, channel, body);
    if (type === CLIENT_NOTES.detach.type) {
      this.#readers.get(channel)?.detach();
      this.#readers.delete(channel);
    }
    if (!request) return;
    const shelf = request === "attach" || request === "list" ? await this.shelf() : undefined;
    Promise.try(() => this.#answer(request, channel, body, shelf!)).then(
      (result) => peer.send(REQUESTS[request].reply, channel, encodeBody(result)),
      (error) => sendError(peer, channel, error),
    );
  }

  #answer(request: RequestName, channel: number, body: Uint8Array, shelf: Shelf): unknown {
    if (request in READING_HANDLERS) {
      return READING_HANDLERS[request as ReadingRequest](
        decodeBody(REQUESTS[request].params, body) as never,
        this,
      );
    }
    if (request === "list") {
      const saved = shelf.names;
      if (this.#names !== (this.#names = saved.join())) this.#revision++;
      const listing = { revision: this.#revision, sessions: [], ended: [], saved };
      return decodeBody(REQUESTS.list.params, body).since === listing.revision ? {} : { listing };
    }
    const params = request === "attach" ? decodeBody(REQUESTS.attach.params, body) : undefined;
    if (!params?.saved || this.#readers.size >= MAX_ATTACHMENTS) throw noDaemon();
    this.#readers.set(channel, new SavedReader(shelf, this.peer, channel, params));
    return this.reader(channel).open().catch((error) => {
      this.#readers.delete(channel);
      throw error;
    });
  }
}

function noDaemon(): MuxError {
  return new MuxError("no daemon is running there", { code: "no session" });
}
