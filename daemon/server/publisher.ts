/** Telling the clients that watch the list of what changes in it. */

import { Timer } from "../../system/clock.ts";
import type { Peer } from "../../wire/peer.ts";
import {
  type CheckedParams,
  DAEMON_NOTES,
  encodeBody,
  type NoteBody,
  type Result,
} from "../../wire/protocol.ts";
import type { Registry } from "../session/registry.ts";
import type { Session } from "../session/session.ts";
import { Events } from "./events.ts";

/** Changes that come faster than this, as an animated title's do, go out together. */
const GATHER_MS = 25;

/** With no watcher, it does nothing. */
export class Publisher {
  readonly #watchers = new Set<Peer>();
  /** Watchers that were not reading when a change went out, and so need the whole list. */
  readonly #behind = new Set<Peer>();
  readonly #changed = new Set<Session>();
  readonly #timer: Timer;
  readonly events: Events;
  #publishedAt = -Infinity;
  #haveSavedChanged = false;

  constructor(readonly registry: Registry) {
    const { clock } = registry.system;
    this.#timer = new Timer(() => this.publish(), clock);
    this.events = new Events(registry);
    registry.onChange = (session) => {
      if (this.#watchers.size === 0 || session?.attachProcess) return;
      if (session) this.#changed.add(session);
      else this.#haveSavedChanged = true;
      this.#timer.ensure(Math.max(0, this.#publishedAt + GATHER_MS - clock.now()));
    };
  }

  /** Brings `peer` up to date, and keeps it so. */
  watch(peer: Peer, params: CheckedParams<"watch">): Result<"watch"> {
    const answer = this.events.watch(peer, params);
    if (!this.#watchers.has(peer)) this.#behind.add(peer);
    this.#watchers.add(peer);
    this.publish();
    return answer;
  }

  forget(peer: Peer): void {
    this.#watchers.delete(peer);
    this.events.forget(peer);
    this.#behind.delete(peer);
  }

  /** Sends what is waiting to be sent. */
  publish(): void {
    this.events.send();
    if (this.#changed.size + this.#behind.size === 0 && !this.#haveSavedChanged) return;
    this.#timer.clear();
    this.#publishedAt = this.registry.system.clock.now();
    const changes = this.#takeChanges();
    for (const peer of this.#watchers) {
      if (peer.congested) this.#behind.add(peer);
      else if (this.#behind.delete(peer)) {
        peer.note(DAEMON_NOTES.listed, 0, {
          ...this.registry.list(false),
          whole: true,
          removed: [],
        });
      } else if (changes) {
        peer.sendWhole(DAEMON_NOTES.listed.type, 0, changes);
      }
    }
  }

  /** Encoded once, however many watch. */
  #takeChanges(): Uint8Array | undefined {
    const { sessions, revision, ended } = this.registry;
    const { present = [], absent = [] } = Object.groupBy(
      this.#changed,
      (session) => sessions.get(session.name) === session ? "present" : "absent",
    );
    const saved = this.#haveSavedChanged ? this.registry.savedSessions.all : undefined;
    if (this.#changed.size === 0 && !saved) return undefined;
    this.#haveSavedChanged = false;
    this.#changed.clear();
    const body: NoteBody<typeof DAEMON_NOTES.listed> = {
      revision,
      sessions: present.map((session) => session.describe(false)),
      removed: absent.map(({ id }) => id),
      ended: absent.length > 0 || saved ? ended : undefined,
      saved,
    };
    return encodeBody(body);
  }
}
