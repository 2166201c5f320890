/** What a request's handler may ask of its client, and of the daemon around that. */

import type { Identity } from "../../state/pairing.ts";
import type { AgentTunnel } from "../../wire/agent_tunnel.ts";
import type { Peer } from "../../wire/peer.ts";
import type { CheckedParams, Result } from "../../wire/protocol.ts";
import type { Searcher } from "../history/search/searcher.ts";
import type { Creator } from "../session/creation.ts";
import type { Registry } from "../session/registry.ts";
import type { Session } from "../session/session.ts";
import type { AgentSocket } from "./agent.ts";
import type { Attachment } from "./attachment.ts";
import type { Documents } from "./documents.ts";
import type { Greeted } from "./greeting.ts";
import type { Notebook } from "./notebook.ts";
import type { Publisher } from "./publisher.ts";
import type { Address } from "./quic_listener.ts";
import type { ReadingCaller } from "./reading_requests.ts";

export interface DaemonServices {
  readonly registry: Registry;
  readonly publisher: Publisher;
  readonly socketPath: string;
  readonly hostId: string;
  readonly agent: Pick<AgentSocket, "variables" | "offer">;
  readonly searcher: Searcher;
  readonly notebook: Notebook;
  /** The answers that an upgrade has to wait for. */
  readonly unrepeatable: Set<Promise<unknown>>;
  documents(): Promise<Documents>;
  listenQuic(identity: Identity, address?: Address): Promise<Address | undefined>;
  upgrade(executable: string): Promise<never>;
  /** Resolves with what could not be saved, just before the end. */
  stop(reason: string): Promise<string[]>;
}

/** The client that has made a request. */
export interface Caller extends ReadingCaller, Creator {
  readonly daemon: DaemonServices;
  readonly peer: Peer;
  readonly greeted: Greeted;
  readonly agentTunnel: AgentTunnel;

  /** Throws unless `channel` can take a new attachment. */
  checkFree(channel: number): void;
  attach(session: Session, channel: number, params: CheckedParams<"attach">): void;
  attachSaved(channel: number, params: CheckedParams<"attach">): Promise<Result<"attach">>;
  /** Frames for `channel` wait until `opening` is over. */
  holdFrames<T>(channel: number, opening: Promise<T>): Promise<T>;
  /** Its attachment to a running session on `channel`; throws if there is none. */
  attachment(channel: number): Attachment;
}
