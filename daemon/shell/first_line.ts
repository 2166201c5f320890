/** A line that waits to be typed until a new shell is at its prompt, so that no profile swallows it. */

import { Timer } from "../../system/clock.ts";
import { toBytes } from "../../term/bytes.ts";
import type { Pty } from "../os/pty.ts";

/** A shell with no line editor is taken to be ready once it has printed, then paused this long. */
const QUIET_MS = 150;
const PATIENCE_MS = 5000;

/** It types its line once. */
export class FirstLine {
  readonly #quiet = new Timer(() => this.#isShellInFront && this.type());
  readonly #deadline = new Timer(() => (this.#runs || this.#isShellInFront) && this.type());

  /** `isOffer`: nobody has typed or asked for it. */
  constructor(
    public text: string,
    readonly isOffer: boolean,
    readonly pty: Pty,
    readonly write: (bytes: Uint8Array) => void,
  ) {
    this.#deadline.set(PATIENCE_MS);
  }

  /** The shell has printed something, which may be its prompt. */
  onOutput(): void {
    if (this.text !== "") this.#quiet.set(this.pty.readsLines ? QUIET_MS : QUIET_MS / 5);
  }

  get isWaiting(): boolean {
    return this.text !== "";
  }

  /** Something else is about to be typed. An offer would be joined to it, and any other line goes first. */
  giveWay(): void {
    if (this.isOffer) this.cancel();
    else this.type();
  }

  /** Types it now, unless that has been done. */
  type(): void {
    if (this.text !== "") this.write(toBytes(this.text));
    this.cancel();
  }

  cancel(): void {
    this.text = "";
    this.#quiet.clear();
    this.#deadline.clear();
  }

  get #runs(): boolean {
    return this.text.endsWith("\r");
  }

  get #isShellInFront(): boolean {
    return this.pty.foreground === this.pty.pid;
  }
}
