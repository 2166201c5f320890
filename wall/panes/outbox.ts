/** What has been typed at a remote session and not acknowledged, to be sent again after a redial. */

import { concatBytes } from "../../term/bytes.ts";
import type { Receipt } from "../../wire/protocol.ts";

/** Keys that arrive later than this would surprise. */
const REPLAY_MS = 30_000;
export const MAX_REPLAY_BYTES: number = 16 * 1024 * 1024;

/** Keys are sent again whole or not at all: the tail of a command line could run as another command. */
export class Outbox {
  readonly id: string = crypto.randomUUID();
  /** Every byte so far. */
  sent = 0;
  /** The daemon's last word. */
  receipt: Receipt | undefined;
  /** With no bytes once there are too many to keep. `at` is by the calendar, which runs during sleep. */
  #unacknowledged: {
    start: number;
    end: number;
    at: number;
    sentAt: number;
    bytes?: Uint8Array;
  }[] = [];

  constructor(readonly calendar: () => number = Date.now) {}

  /** Some keys are on their way, and would still be sent again. */
  get isWaiting(): boolean {
    const [first] = this.#unacknowledged;
    return first !== undefined && this.calendar() - first.at <= REPLAY_MS;
  }

  get isEmpty(): boolean {
    return this.#unacknowledged.length === 0;
  }

  add(bytes: Uint8Array, now: number): void {
    const start = this.sent,
      end = this.sent += bytes.length,
      first = this.#unacknowledged[0]?.start ?? start;
    this.#unacknowledged.push({
      start,
      end,
      at: this.calendar(),
      sentAt: now,
      bytes: end - first > MAX_REPLAY_BYTES ? undefined : bytes.slice(),
    });
  }

  /** Returns when the newest that it acknowledges was sent. */
  acknowledge(receipt: Receipt): number | undefined {
    this.receipt = receipt;
    return this.#unacknowledged.splice(
      0,
      this.#unacknowledged.findLastIndex(({ end }) => end <= receipt.received) + 1,
    ).at(-1)?.sentAt;
  }

  /** Where a new attachment starts, and what it is to send first. That is undefined if keys have had to be dropped. */
  resume(isSameSession: boolean): { offset: number; bytes: Uint8Array | undefined } {
    const waiting = this.#unacknowledged, [first] = waiting;
    this.receipt = undefined;
    if (!first) return { offset: this.sent, bytes: new Uint8Array(0) };
    if (
      isSameSession && this.isWaiting &&
      waiting.every(({ bytes }) => bytes)
    ) {
      return { offset: first.start, bytes: concatBytes(waiting.map(({ bytes }) => bytes!)) };
    }
    this.#unacknowledged = [];
    return { offset: this.sent, bytes: undefined };
  }
}
