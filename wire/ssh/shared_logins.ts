/** Where a wall offers its logins to this user's scripts, so that nothing asks twice. */

import { stateFolder } from "../../state/folders.ts";
import { hashOf } from "../../system/ids.ts";
import { findRendezvous, Rendezvous } from "../../system/rendezvous.ts";

/** With another `MUX_SSH`, the same destination may be another machine. */
function placeOf(client: string, destination: string): [folder: string, key: string] {
  const hash = hashOf(JSON.stringify([client, Deno.env.get("MUX_SSH") ?? "", destination]));
  return [`${stateFolder()}/open`, `login-${hash}`];
}

/** A place for the socket through which `client` shares its login to `destination`. */
export function offerLogin(client: string, destination: string): Rendezvous {
  return new Rendezvous(...placeOf(client, destination));
}

/** The socket of such a login, if a wall has one. */
export function findLogin(client: string, destination: string): string | undefined {
  return findRendezvous(...placeOf(client, destination))[0];
}
