/** What a request's handler may ask of its client, and of the daemon around that. */

import type { Identity } from "../state/pairing.ts";
import type { Inheritance } from "../system/inheritance.ts";
import type { AgentTunnel } from "../wire/agent_tunnel.ts";
import type { Peer } from "../wire/peer.ts";
import type { CheckedParams, Result } from "../wire/protocol.ts";
import type { AgentSocket } from "./agent.ts";
import type { Publisher } from "./publisher.ts";
import type { Address } from "./quic_listener.ts";
import type { ReadingCaller } from "./reading_requests.ts";
import type { Registry } from "./registry.ts";
import type { Searcher } from "./search/searcher.ts";
import type { Session } from "./session.ts";
import type { View } from "./view.ts";

export interface DaemonServices {
  readonly registry: Registry;
  readonly publisher: Publisher;
  readonly socketPath: string;
  readonly agent: AgentSocket;
  readonly searcher: Searcher;
  listenQuic(identity: Identity, address?: Address): Promise<Address | undefined>;
  upgrade(executable: string): Promise<never>;
  stop(reason: string): void;
}

/** The client that has made a request. */
export interface Caller extends ReadingCaller {
  readonly daemon: DaemonServices;
  readonly peer: Peer;
  readonly agentTunnel: AgentTunnel;
  /** Set when it came through a proxy. */
  readonly loginEnv: Record<string, string> | undefined;
  readonly loginInheritance: Inheritance | undefined;
  /** It is on another machine, or has come as if it were. */
  readonly isRemote: boolean;
  /** Throws unless `channel` can take a new attachment. */
  checkFree(channel: number): void;
  attach(session: Session, channel: number, params: CheckedParams<"attach">): void;
  attachSaved(channel: number, params: CheckedParams<"attach">): Promise<Result<"attach">>;
  /** Frames for `channel` wait until `opening` is over. */
  holdFrames<T>(channel: number, opening: Promise<T>): Promise<T>;
  /** Its attachment to a running session on `channel`; throws if there is none. */
  view(channel: number): View;
}
