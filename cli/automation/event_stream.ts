/** Following the events of hosts, through their outages. */

import type { Host } from "../../state/host.ts";
import { realClock } from "../../system/clock.ts";
import { MuxError } from "../../system/errors.ts";
import { dial } from "../../wire/dial.ts";
import { type HostStatus, Link, type LinkOwner } from "../../wire/link.ts";
import type { EventBody, SessionEvent } from "../../wire/protocol.ts";
import { terminalPrompting } from "../terminal.ts";
import { currentCall } from "../tool_call.ts";

/** A daemon's event, or `lost`, `back` or `missed` for its host. */
export type HostEvent = EventBody & Partial<SessionEvent> & {
  host: Host;
  time: number;
  count?: number;
};

export interface Follower {
  event(event: HostEvent): void;
  /** The host has listed its sessions, or has failed to. */
  onSessionList?(link: Link): void;
}

/** Goes on until it is disposed of. It starts no daemon. */
export function follow(hosts: readonly Host[], follower: Follower): Disposable {
  const last = new Map<Link, HostStatus>();
  const onSessionList = (link: Link): void => {
    const { status, host } = link, before = last.get(link), time = Date.now();
    const isLost = (status: HostStatus | undefined): boolean =>
      status?.kind === "silent" && status.code !== "no mux";
    last.set(link, status);
    const wasNeverUp = status.kind === "silent" && status.code === "no daemon" &&
      before?.kind !== "answered";
    if (wasNeverUp) last.set(link, isLost(before) ? before! : { kind: "connecting" });
    else if (isLost(status) !== isLost(before)) {
      follower.event({
        event: isLost(status) ? "lost" : "back",
        host,
        time,
        message: status.kind === "silent" ? status.reason : undefined,
      });
    }
    // A new daemon's first sessions are made before anyone can listen to it.
    if (before && status.kind === "answered" && status.instance !== instances.get(link)) {
      for (const { name, uid } of link.sessions) {
        follower.event({ event: "created", host, session: name, uid, time });
      }
    }
    if (status.kind === "answered") instances.set(link, status.instance);
    follower.onSessionList?.(link);
  };
  const instances = new Map<Link, string>();
  const owner: LinkOwner = {
    dial: (host, _, signal) =>
      dial(host, {
        signal,
        mismatch: last.keys().some((link) => link.host === host) ? "refuse" : "upgrade",
        prompting: hosts.length === 1 && last.size === 0 ? terminalPrompting() : "never",
      }),
    clock: realClock,
    hasPanes: () => false,
    onSessionList,
    onMissed: ({ host }, count) =>
      follower.event({ event: "missed", host, time: Date.now(), count }),
    onEvent: ({ host }, event) => follower.event({ ...event, host }),
  };
  const links = hosts.map((host) => new Link(host, owner)),
    close = (): void => links.forEach((link) => link.close());
  for (const link of links) link.start(0);
  currentCall()?.signal.addEventListener("abort", close);
  return { [Symbol.dispose]: close };
}

/** The failure of `link`, if its daemon speaks another protocol. No wait mends that. */
export function mismatchOf({ status }: Link): MuxError | undefined {
  const isMismatch = status.kind === "silent" &&
    ["older", "outdated", "not upgraded"].includes(status.code);
  return isMismatch ? new MuxError(status.reason, status) : undefined;
}
