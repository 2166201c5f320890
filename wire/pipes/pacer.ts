/** How much bulk data may be on its way, so that a keystroke never waits long behind it. */

/** The queue that bulk data may build anywhere on its path. */
const TARGET_DELAY_MS = 15;
const LEAST_WINDOW = 12 * 1024, GREATEST_WINDOW = 8 * 1024 * 1024;
/** A path can change, so its least round trip is measured afresh this often. */
const BASE_MS = 60_000;

/** A window that grows while the round trip stays near its least, and shrinks as that rises. */
export class Pacer {
  window: number = LEAST_WINDOW;
  inFlight = 0;
  readonly #sent: { bytes: number; at: number }[] = [];
  #least = { now: Infinity, before: Infinity, since: 0 };

  /** The most to send in one frame; 0 for none now. */
  get room(): number {
    return this.inFlight >= this.window ? 0 : Math.min(256 * 1024, this.window >> 2);
  }

  sent(bytes: number, now: number): void {
    this.inFlight += bytes;
    this.#sent.push({ bytes, at: now });
  }

  /** The oldest frame has arrived. */
  arrived(now: number): void {
    const frame = this.#sent.shift();
    if (!frame) return;
    const trip = now - frame.at, wasFull = this.inFlight >= this.window / 2;
    this.inFlight -= frame.bytes;
    if (now - this.#least.since > BASE_MS) {
      this.#least = { now: Infinity, before: this.#least.now, since: now };
    }
    const queued = trip -
      Math.min(this.#least.now = Math.min(this.#least.now, trip), this.#least.before);
    const gain = queued < TARGET_DELAY_MS / 2
      ? 0.4
      : Math.max(-0.5, (TARGET_DELAY_MS - queued) / Math.max(trip, 2 * TARGET_DELAY_MS));
    if (gain < 0 || wasFull) {
      this.window = Math.max(
        LEAST_WINDOW,
        Math.min(GREATEST_WINDOW, this.window + Math.round(gain * frame.bytes)),
      );
    }
  }
}
