/** Passing a script's command to the wall on another machine that shows its session. */

import { within } from "../../system/clock.ts";
import { MuxError } from "../../system/errors.ts";
import type { Peer } from "../../wire/peer.ts";
import { DAEMON_NOTES, type WallCall, WallReply } from "../../wire/protocol.ts";
import type { Session } from "../session/session.ts";
import { Attachment } from "./attachment.ts";

/** A wall answers at once, unless the command has a session to create. */
const PATIENCE_MS = 30_000;

/** By the wall's connection, so that no other can answer for it. */
const WAITING = new WeakMap<Peer, Map<number, (reply: WallReply) => void>>();
let lastNumber = 0;

export function takeReply(peer: Peer, number: number, reply: WallReply): void {
  WAITING.get(peer)?.get(number)?.(reply);
}

/** Undefined if no wall shows `session`, or the one that was last typed in is on this machine. */
export async function callWall(session: Session, call: WallCall): Promise<WallReply | undefined> {
  const walls = session.holders.filter((one) => one instanceof Attachment).filter(({ output }) =>
    output === "screen"
  );
  const wall = walls.findLast(({ passive }) => !passive) ??
    walls.findLast(({ isHidden }) => !isHidden) ??
    walls.findLast(({ isRemote }) => !isRemote) ?? walls.at(-1);
  if (!wall?.isRemote) return undefined;
  const { peer } = wall, waiting = WAITING.getOrInsert(peer, new Map()), number = ++lastNumber;
  const reply = new Promise<WallReply>((resolve) => waiting.set(number, resolve));
  peer.note(DAEMON_NOTES.called, 0, { number, call });
  const late = (): Error =>
    new MuxError("the wall has not answered, and may or may not have done it");
  return await within(PATIENCE_MS, reply, late, peer.clock).finally(() => waiting.delete(number));
}
