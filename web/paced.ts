/** Sending the newest state of one subject, as often as its reader's receipts allow. */

/** Messages that may be untaken. With two, an echo never waits for a receipt. */
const WINDOW = 2;

/** Changes that come together make one message. */
export class Paced {
  #untaken = 0;
  #isBehind = false;

  constructor(readonly send: () => void) {}

  update(): void {
    if (!this.#isBehind) queueMicrotask(() => this.#catchUp());
    this.#isBehind = true;
  }

  taken(): void {
    this.#untaken = Math.max(0, this.#untaken - 1);
    this.#catchUp();
  }

  #catchUp(): void {
    if (!this.#isBehind || this.#untaken >= WINDOW) return;
    this.#isBehind = false;
    this.#untaken++;
    this.send();
  }
}
