/** What a daemon, and a proxy that stands in for one, both say. */

import { messageOf, MuxError } from "../../system/errors.ts";
import { VERSION } from "../../system/program.ts";
import type { Peer } from "../../wire/peer.ts";
import {
  CAPABILITIES,
  DAEMON_NOTES,
  type NoteBody,
  PROTOCOL_VERSION,
} from "../../wire/protocol.ts";

/** The hello of the daemon `instance`; with none, that of a machine without a daemon. */
export function daemonHello(instance = ""): NoteBody<typeof DAEMON_NOTES.hello> {
  const capabilities = CAPABILITIES.daemon;
  return { protocol: PROTOCOL_VERSION, version: VERSION, capabilities, instance, pid: Deno.pid };
}

/** Sends {@link daemonHello}. */
export function sendHello(peer: Peer, instance?: string): void {
  peer.note(DAEMON_NOTES.hello, 0, daemonHello(instance));
}

/** Sends `error` as the answer on `channel`; on channel 0 it is the reason for closing. */
export function sendError(peer: Peer, channel: number, error: unknown): void {
  const { code, hint } = error instanceof MuxError ? error : { code: "failed", hint: undefined };
  peer.note(DAEMON_NOTES.error, channel, { code, hint, message: messageOf(error) });
}
