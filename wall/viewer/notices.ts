/** A viewer's one-line message. */

import { type Clock, Timer } from "../../system/clock.ts";

/** A notice stays this long, and longer if there is more to read. */
const NOTICE_MS = 4000;
const NOTICE_MS_PER_CHARACTER = 30;
/** A notice covers the prompt, so a key takes it away once there has been time to see it. */
const GLANCE_MS = 1500;

export class Notices {
  text = "";
  #shownAt = 0;
  readonly #timer: Timer;

  constructor(readonly clock: Clock, readonly changed: () => void) {
    this.#timer = new Timer(() => this.dismiss(), clock);
  }

  show(text: string, ms: number = NOTICE_MS + text.length * NOTICE_MS_PER_CHARACTER): void {
    this.text = text;
    this.#shownAt = this.clock.now();
    this.#timer.set(ms);
    this.changed();
  }

  typed(): void {
    if (this.text !== "" && this.clock.now() - this.#shownAt > GLANCE_MS) this.dismiss();
  }

  dismiss(): void {
    if (this.text === "") return;
    this.text = "";
    this.#timer.clear();
    this.changed();
  }
}
