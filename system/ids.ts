/** Ids that last: of sessions, panes, tabs and hosts. */

import { toBytes } from "../term/bytes.ts";

export const ID_PATTERN = /^[0-9a-f]{8,32}$/;

export function newId(): string {
  return crypto.getRandomValues(new Uint8Array(8)).toHex();
}

/** The FNV-1a hash of `text`, in hex. Loading a real hash would cost every start more than it is worth. */
export function hashOf(text: string): string {
  return toBytes(text).reduce(
    (sum, byte) => BigInt.asUintN(64, (sum ^ BigInt(byte)) * 0x100000001b3n),
    0xcbf29ce484222325n,
  ).toString(16);
}

/** The number by which tmux's tools know `id`. */
export function numberFor(id: string): number {
  return parseInt(id.slice(-8), 16) >>> 1;
}
