/** How `mux web --share` and `--revoke` reach a running hub. Only this user, on this machine, can. */

import * as v from "valibot";
import { messageOf, MuxError } from "../system/errors.ts";
import { statOf } from "../system/paths.ts";
import { findRendezvous, Rendezvous } from "../system/rendezvous.ts";
import { answerAt, askAt } from "../wire/line_socket.ts";

const Request = v.variant("kind", [
  v.object({ kind: v.literal("share"), tab: v.string(), ms: v.number() }),
  v.object({ kind: v.literal("revoke") }),
]);
export type HubRequest = v.InferOutput<typeof Request>;

const Reply = v.object({ address: v.optional(v.string()), error: v.optional(v.string()) });
/** A hub that takes longer has been suspended. */
const PATIENCE_MS = 5000;

function hubsOf(stateFolder: string): [folder: string, key: string] {
  return [`${stateFolder}/open`, "hub"];
}

/** `answer` gives an address. It goes on until the function that is returned is called. */
export function takeRequests(
  stateFolder: string,
  answer: (request: HubRequest) => string | Promise<string>,
): () => void {
  const rendezvous = new Rendezvous(...hubsOf(stateFolder));
  return answerAt(
    rendezvous,
    Request,
    (request) =>
      Promise.try(answer, request).then(
        (address) => ({ address }),
        (error) => ({ error: messageOf(error) }),
      ),
  );
}

/** For each running hub, the newest first, a way to ask it. */
export function findHubs(stateFolder: string): ((request: HubRequest) => Promise<string>)[] {
  const startOf = (path: string): number => statOf(path)?.mtime?.getTime() ?? 0;
  return findRendezvous(...hubsOf(stateFolder)).sort((a, b) => startOf(b) - startOf(a)).map(
    (path) => async (request) => {
      const { address, error } = await askAt(path, request, Reply, PATIENCE_MS);
      if (address === undefined) throw new MuxError(error ?? "the hub refused");
      return address;
    },
  );
}
