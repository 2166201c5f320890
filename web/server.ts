/** Listening for browsers. */

import { X509Certificate } from "node:crypto";
import { BAD_INPUT, messageOf, MuxError } from "../system/errors.ts";
import { type AnswersTo, isForeign, isLoopback } from "./access.ts";
import type { Hub } from "./hub.ts";
import { routes } from "./routes.ts";

const DEFAULT_PORT = 7681;

/** Where to listen. */
export interface Listening {
  address: string;
  /** By default the usual one, or any if that is taken. */
  port?: number;
  /** In PEM. */
  tls?: { cert: string; key: string };
}

/** The names that a browser may use: loopback's, and those that the certificate is for. */
function namesOf({ address, tls }: Listening): { usual: string; answersTo: AnswersTo } {
  const bracketed = (name: string): string => name.includes(":") ? `[${name}]` : name;
  if (!tls) return { usual: bracketed(address), answersTo: isLoopback };
  const certificate = new X509Certificate(tls.cert);
  const covers = (name: string): boolean =>
    /^[\d.]+$|^\[/.test(name)
      ? certificate.checkIP(name.replace(/[[\]]/g, "")) !== undefined
      : certificate.checkHost(name) !== undefined;
  const listed = /(?:DNS|IP Address):([^*,\s]+)/.exec(certificate.subjectAltName ?? "")?.[1];
  return {
    usual: bracketed(covers(bracketed(address)) ? address : listed ?? address),
    answersTo: (name) => isLoopback(name) || covers(name),
  };
}

function listen(hub: Hub, listening: Listening, port: number): URL {
  const { address, tls } = listening,
    { usual, answersTo } = namesOf(listening),
    answer = routes(hub);
  const { addr } = Deno.serve(
    { hostname: address, port, ...tls, onListen: () => {} },
    (request) =>
      isForeign(request, answersTo)
        ? new Response("Forbidden\n", { status: 403 })
        : answer(request),
  );
  return new URL(`${tls ? "https" : "http"}://${usual}:${addr.port}/`);
}

/** Refuses to put a shell on a network in the clear. */
export function checkListening({ address, tls }: Listening): void {
  if (isLoopback(address) || tls) return;
  throw new MuxError(`listening on ${address} needs TLS`, {
    status: BAD_INPUT,
    hint: "give --tls-cert and --tls-key, or keep to loopback and use `ssh -L`",
  });
}

/** Serves `hub`, and returns its address, which lacks a token. */
export function serve(hub: Hub, listening: Listening): URL {
  const { address, port } = listening;
  try {
    return listen(hub, listening, port ?? DEFAULT_PORT);
  } catch (error) {
    const isTaken = error instanceof Deno.errors.AddrInUse;
    if (isTaken && port === undefined) return listen(hub, listening, 0);
    throw new MuxError(`cannot listen on ${address}:${port ?? DEFAULT_PORT}: ${messageOf(error)}`, {
      hint: isTaken ? "choose another --port" : listening.tls && "the TLS files must be PEM",
    });
  }
}
