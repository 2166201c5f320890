/** Numbering a daemon's events, and seeing that each reaches its listeners, and a person, once. */

import { readConfig } from "../../state/config.ts";
import { messageOf } from "../../system/errors.ts";
import { newId } from "../../system/ids.ts";
import { log } from "../../system/log.ts";
import { AttentionHook, callIn } from "../../wire/attention_hook.ts";
import type { Peer } from "../../wire/peer.ts";
import {
  type CheckedParams,
  DAEMON_NOTES,
  type EventBody,
  type Result,
  type SessionEvent,
} from "../../wire/protocol.ts";
import type { Registry } from "../session/registry.ts";

/** For those who come back after a cut. */
export const MAX_KEPT_EVENTS = 4096;

interface Listener {
  /** The number of the last that it has been sent. */
  sent: number;
  isWall: boolean;
}

export class Events {
  readonly #run = newId();
  readonly #kept: SessionEvent[] = [];
  #last = 0;
  readonly #listeners = new Map<Peer, Listener>();
  readonly #hook = new AttentionHook(undefined, log);

  constructor(readonly registry: Registry) {
    registry.onEvent = (event) => {
      if (
        this.#kept.push({ ...event, number: ++this.#last, isAnnounced: this.#announce(event) }) >
          MAX_KEPT_EVENTS
      ) {
        this.#kept.shift();
      }
      this.send();
    };
  }

  watch(peer: Peer, { events, after, isWall }: CheckedParams<"watch">): Result<"watch"> {
    const { instance } = this.registry, place = { instance, run: this.#run, number: this.#last };
    if (!events || this.#listeners.has(peer)) return { place, missed: 0 };
    // After an upgrade, all of this run's are new to it.
    const had = after?.run === this.#run
      ? after.number
      : after?.instance === instance
      ? 0
      : this.#last;
    const sent = Math.max(had, this.#last - this.#kept.length);
    const listener = { sent, isWall };
    this.#listeners.set(peer, listener);
    this.send();
    return { place: { ...place, number: listener.sent }, missed: sent - had };
  }

  /** `peer` has said nothing since `time`, so if it was the only wall, nobody has been told of what came after. */
  fellSilent(peer: Peer, time: number): void {
    const wasWall = this.#listeners.get(peer)?.isWall;
    this.forget(peer);
    for (const event of wasWall ? this.#kept : []) {
      if (event.time > time) event.isAnnounced ??= this.#announce(event);
    }
  }

  forget(peer: Peer): void {
    this.#listeners.delete(peer);
  }

  /** Brings up to date those that are reading. One that has fallen too far behind learns of the gap as it dials again. */
  send(): void {
    for (const [peer, listener] of this.#listeners) {
      if (this.#last - listener.sent > this.#kept.length) peer.close();
      while (listener.sent < this.#last && !peer.congested && !peer.closed) {
        peer.note(DAEMON_NOTES.event, 0, this.#kept.at(listener.sent++ - this.#last)!);
      }
    }
  }

  #announce(event: EventBody & { session: string }): true | undefined {
    const call = callIn(event);
    if (!call || this.#listeners.values().some(({ isWall }) => isWall)) return undefined;
    try {
      const command = readConfig().on_attention;
      if (!command) return undefined;
      this.#hook.run(command, { ...call, host: Deno.hostname(), session: event.session });
      return true;
    } catch (error) {
      log(`on_attention was not run: ${messageOf(error)}`);
    }
  }
}
