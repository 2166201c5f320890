/** Where a wall offers its logins to this user's scripts, so that nothing asks twice. */

import { stateFolder } from "../../state/folders.ts";
import { findRendezvous, Rendezvous } from "../../system/rendezvous.ts";
import { toBytes } from "../../term/bytes.ts";

/** With another `MUX_SSH`, the same destination may be another machine. */
function placeOf(client: string, destination: string): [folder: string, key: string] {
  // FNV-1a: loading a real hash would cost every dial more than this is worth.
  const hash = toBytes(JSON.stringify([client, Deno.env.get("MUX_SSH") ?? "", destination]))
    .reduce(
      (hash, byte) => BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n),
      0xcbf29ce484222325n,
    );
  return [`${stateFolder()}/open`, `login-${hash.toString(16)}`];
}

/** A place for the socket through which `client` shares its login to `destination`. */
export function offerLogin(client: string, destination: string): Rendezvous {
  return new Rendezvous(...placeOf(client, destination));
}

/** The socket of such a login, if a wall has one. */
export function findLogin(client: string, destination: string): string | undefined {
  return findRendezvous(...placeOf(client, destination))[0];
}
