/** What a proxy answers while its machine runs no daemon: no sessions, and those that are saved. */

import { recordsFolder } from "../../state/daemon_places.ts";
import { stateFolder } from "../../state/folders.ts";
import { MuxError } from "../../system/errors.ts";
import { loadCode } from "../../system/unpacked.ts";
import type { Peer } from "../../wire/peer.ts";
import {
  Binary,
  CLIENT_NOTES,
  decodeBody,
  encodeBody,
  type RequestName,
  requestNamed,
  REQUESTS,
} from "../../wire/protocol.ts";
import { Searcher } from "../history/search/searcher.ts";
import { HostLevel } from "../saved/recorder.ts";
import { SavedSessions } from "../saved/saved_sessions.ts";
import { MAX_ATTACHMENTS } from "../server/client.ts";
import { Documents } from "../server/documents.ts";
import { sendError } from "../server/greeting.ts";
import {
  READING_HANDLERS,
  type ReadingCaller,
  type ReadingRequest,
} from "../server/reading_requests.ts";
import { SavedSessionReader } from "../server/saved_attachment.ts";

export class OfflineServer implements ReadingCaller {
  readonly searcher: Searcher = new Searcher();
  readonly #host = new HostLevel();
  readonly #readers = new Map<number, SavedSessionReader>();
  #names = "";
  #lowered = "";
  #revision = 0;
  #documents: Documents | undefined;

  constructor(readonly peer: Peer, readonly socketPath: string) {}

  /** A new one each time, since a daemon may have come and gone. */
  async savedSessions(): Promise<SavedSessions> {
    const savedSessions = new SavedSessions(recordsFolder(this.socketPath));
    const { level } = this.#host;
    if (this.#lowered !== (this.#lowered = `${level} ${JSON.stringify(savedSessions.all)}`)) {
      await savedSessions.lowerTo(level);
    }
    return savedSessions;
  }

  reader(channel: number): SavedSessionReader {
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
    const savedSessions = request === "attach" || request === "list"
      ? await this.savedSessions()
      : undefined;
    if (/^(documents|put|undo)$/.test(request) && !this.#documents) {
      const { Documents } = await loadCode(() => import("../server/documents.ts"));
      this.#documents = new Documents(stateFolder(), this.socketPath, true);
    }
    Promise.try(() => this.#answer(request, channel, body, savedSessions!)).then(
      (result) => peer.sendWhole(REQUESTS[request].reply, channel, encodeBody(result)),
      (error) => sendError(peer, channel, error),
    );
  }

  #answer(
    request: RequestName,
    channel: number,
    body: Uint8Array,
    savedSessions: SavedSessions,
  ): unknown {
    if (request in READING_HANDLERS) {
      return READING_HANDLERS[request as ReadingRequest](
        decodeBody(REQUESTS[request].params, body) as never,
        this,
      );
    }
    if (request === "documents") return this.#documents!.watch(this.peer);
    if (request === "put") return this.#documents!.put(decodeBody(REQUESTS.put.params, body));
    if (request === "undo") return this.#documents!.undo(decodeBody(REQUESTS.undo.params, body));
    if (request === "list") {
      const saved = savedSessions.all;
      if (this.#names !== (this.#names = JSON.stringify(saved))) this.#revision++;
      const listing = { revision: this.#revision, sessions: [], ended: [], saved };
      return decodeBody(REQUESTS.list.params, body).since === listing.revision ? {} : { listing };
    }
    const params = request === "attach" ? decodeBody(REQUESTS.attach.params, body) : undefined;
    if (!params?.saved || this.#readers.size >= MAX_ATTACHMENTS) throw noDaemon();
    this.#readers.set(channel, new SavedSessionReader(savedSessions, this.peer, channel, params));
    return this.reader(channel).open().catch((error) => {
      this.#readers.delete(channel);
      throw error;
    });
  }
}

function noDaemon(): MuxError {
  return new MuxError("no daemon is running there", { code: "no session" });
}
