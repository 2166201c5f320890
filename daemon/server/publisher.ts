/** Telling the clients that watch the list of what changes in it. */

import { Timer } from "../../system/clock.ts";
import type { Peer } from "../../wire/peer.ts";
import { DAEMON_NOTES, encodeBody, type NoteBody } from "../../wire/protocol.ts";
import type { Registry } from "../session/registry.ts";
import type { Session } from "../session/session.ts";

/** Changes that come faster than this, as an animated title's do, go out together. */
const GATHER_MS = 25;

/** With no watcher, it does nothing. */
export class Publisher {
  readonly #watchers = new Set<Peer>();
  /** Watchers that were not reading when a change went out, and so need the whole list. */
  readonly #behind = new Set<Peer>();
  readonly #changed = new Set<Session>();
  readonly #timer: Timer;
  /** The watchers that want events too. */
  readonly #listeners = new Set<Peer>();
  #publishedAt = -Infinity;
  #haveSavedChanged = false;

  constructor(readonly registry: Registry) {
    const { clock } = registry.system;
    this.#timer = new Timer(() => this.publish(), clock);
    registry.onEvent = (event) => {
      for (const peer of this.#listeners) {
        if (!peer.congested) peer.note(DAEMON_NOTES.event, 0, event);
      }
    };
    registry.onChange = (session) => {
      if (this.#watchers.size === 0 || session?.attachProcess) return;
      if (session) this.#changed.add(session);
      else this.#haveSavedChanged = true;
      this.#timer.ensure(Math.max(0, this.#publishedAt + GATHER_MS - clock.now()));
    };
  }

  /** Brings `peer` up to date, and keeps it so. */
  watch(peer: Peer, wantsEvents: boolean): void {
    if (wantsEvents) this.#listeners.add(peer);
    if (!this.#watchers.has(peer)) this.#behind.add(peer);
    this.#watchers.add(peer);
    this.publish();
  }

  forget(peer: Peer): void {
    this.#watchers.delete(peer);
    this.#listeners.delete(peer);
    this.#behind.delete(peer);
  }

  /** Sends what is waiting to be sent. */
  publish(): void {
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
