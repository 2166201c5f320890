/** What a daemon, and a proxy on a machine with none, both say. */

import { messageOf, MuxError } from "../../system/errors.ts";
import { VERSION } from "../../system/program.ts";
import type { Peer } from "../../wire/peer.ts";
import {
  DAEMON_NOTES,
  LASTING_REQUESTS,
  PROTOCOL_VERSION,
  type RequestName,
  REQUESTS,
} from "../../wire/protocol.ts";
import { outdatedError } from "../../wire/versions.ts";

/** The only protocol whose clients hang up on a hello that names another. */
const FIRST_PROTOCOL = 1;

/** A client, as its hello has described it. */
export interface Greeted {
  protocol: number;
  version: string;
}

/** Answers the hello of `client`. With no `instance`, it is for a machine that runs no daemon. */
export function sendHello(peer: Peer, client: Greeted, hostId: string, instance = ""): void {
  const isFirst = client.protocol === FIRST_PROTOCOL;
  peer.note(DAEMON_NOTES.hello, 0, {
    protocol: isFirst ? FIRST_PROTOCOL : PROTOCOL_VERSION,
    capabilities: isFirst ? [...Object.keys(REQUESTS), "pipes"] : [],
    version: VERSION,
    hostId,
    time: Date.now(),
    instance,
    pid: Deno.pid,
  });
}

/** Why `client` may not make `request`, or with none, do anything else. */
export function refusalFor(client: Greeted, request?: RequestName): MuxError | undefined {
  const isAllowed = client.protocol === PROTOCOL_VERSION || LASTING_REQUESTS.includes(request!);
  return isAllowed ? undefined : outdatedError(VERSION, client.version);
}

/** Sends `error` as the answer on `channel`; on channel 0 it is the reason for closing. */
export function sendError(peer: Peer, channel: number, error: unknown): void {
  const { code, hint } = error instanceof MuxError ? error : { code: "failed", hint: undefined };
  peer.note(DAEMON_NOTES.error, channel, { code, hint, message: messageOf(error) });
}
