/** A client's watch on a daemon that may fall silent. On a healthy idle socket its timer never fires. */

import { Timer } from "../system/clock.ts";
import type { Peer } from "./peer.ts";

/** A daemon beats this often, to all of its clients in one waking. */
export const BEAT_MS = 3000;
/** After this much silence the client asks. */
const ASK_AFTER_MS = 5000;
/** For the answer. It counts from the question, so a client that wakes from a sleep asks before it gives up. */
const ANSWER_MS = 3000;
/** A proxy with no daemon returns each beat, so answering them all would never end. */
const LEAST_GAP_MS = 2000;

export const SILENT_SECONDS: number = (ASK_AFTER_MS + ANSWER_MS) / 1000;

/** Starts at once. A remote daemon drops a quiet client, so with `isRemote` beats are answered. */
export class Heartbeat {
  readonly #timer: Timer;
  #askedAt = -Infinity;

  constructor(readonly peer: Peer, readonly isRemote: boolean, readonly onSilent: () => void) {
    this.#timer = new Timer(() => this.#check(), peer.clock);
    this.#timer.set(ASK_AFTER_MS);
  }

  /** The daemon's beat has come. */
  heard(): void {
    this.#speakUp();
    this.#timer.set(ASK_AFTER_MS);
  }

  stop(): void {
    this.#timer.clear();
  }

  #speakUp(): void {
    const { peer } = this;
    if (this.isRemote && peer.clock.now() - peer.spokeAt >= LEAST_GAP_MS) peer.beat();
  }

  #check(): void {
    const { peer } = this, now = peer.clock.now(), silence = now - peer.heardAt;
    if (this.#askedAt > peer.heardAt) return this.onSilent();
    if (silence < ASK_AFTER_MS) {
      this.#speakUp();
      return this.#timer.set(ASK_AFTER_MS - silence);
    }
    this.#askedAt = now;
    peer.beat();
    this.#timer.set(ANSWER_MS);
  }
}
