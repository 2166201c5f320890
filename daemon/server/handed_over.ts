/** What the server hands over in an upgrade. */

import * as v from "valibot";
import { Integer } from "../../term/numbers.ts";
import { Inheritance, REQUESTS } from "../../wire/protocol.ts";

export const ClientFields = v.object({
  fd: Integer,
  greeted: v.boolean(),
  /** Before version 3 of the hand-over there was only one. */
  protocol: v.optional(Integer, 1),
  version: v.optional(v.string(), "an older one"),
  loginEnv: v.optional(v.record(v.string(), v.string())),
  loginInheritance: v.optional(Inheritance),
  lastAgentChannel: Integer,
  /** Requests that have had no answer, as their frames. */
  pending: v.array(v.object({ type: Integer, channel: Integer, body: v.string() })),
  /** Its attachments to saved sessions. */
  readers: v.fallback(
    v.array(v.object({ channel: Integer, params: REQUESTS.attach.params, isWhole: v.boolean() })),
    [],
  ),
});

/** With half a frame that has been read, and all that has not been written. */
export type SavedClient = v.InferOutput<typeof ClientFields> & {
  unread: Uint8Array;
  unsent: Uint8Array;
};

/** A source is an agent's path, or the descriptor of the client that tunnels to one. */
export const AgentFields = v.object({
  listener: v.optional(Integer),
  sources: v.array(v.union([v.string(), Integer])),
  held: v.optional(v.array(v.object({ client: Integer, path: v.optional(v.string()) })), []),
});
export type SavedAgent = v.InferOutput<typeof AgentFields>;
