/** What a script and an open wall say to each other. Only this user, on this machine, can reach it. */

import * as v from "valibot";
import { PROTOCOL_VERSION, WallReply } from "../../../wire/protocol.ts";

/** The session that the script runs in. */
const Caller = v.optional(v.object({ name: v.string(), uid: v.string() }));

export const ControlRequest = v.variant("kind", [
  /** A `caller` is about to edit the layout. */
  v.object({ kind: v.literal("describe"), caller: Caller }),
  /** Which of the local daemon's sessions carries this backend pane. */
  v.object({ kind: v.literal("find"), host: v.string(), name: v.string() }),

  v.object({
    kind: v.literal("command"),
    name: v.string(),
    args: v.record(v.string(), v.unknown()),
    caller: Caller,
    /** What it adds or moves is not to take the focus. */
    isQuiet: v.optional(v.boolean()),
  }),
]);
export type ControlRequest = v.InferOutput<typeof ControlRequest>;

/** The wall's viewer that was last used. */
const ViewerReport = v.object({
  usedAt: v.number(),
  /** What its tabs have of it. */
  size: v.object({ cols: v.number(), rows: v.number() }),
  protocol: v.literal(PROTOCOL_VERSION),
  /** The key of the pane that has the focus, and the uid of its session. */
  focus: v.optional(v.object({ key: v.string(), uid: v.optional(v.string()) })),
});
export type ViewerReport = v.InferOutput<typeof ViewerReport>;

export const ControlReply = v.object({
  viewer: v.optional(ViewerReport),
  attachProcess: v.optional(v.string()),
  ...WallReply.entries,
});
export type ControlReply = v.InferOutput<typeof ControlReply>;

/** Where the walls of a state folder announce their sockets, and under which key. */
export function wallsOf(stateFolder: string): [folder: string, key: string] {
  return [`${stateFolder}/open`, "wall"];
}
