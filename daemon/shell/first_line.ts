/** A line that waits to be typed until a shell is at its prompt, so that no start-up file swallows it. */

import { Timer } from "../../system/clock.ts";
import type { Pty } from "../os/pty.ts";

/** A shell with no line editor is taken to be ready once it has printed, then paused this long. */
const QUIET_MS = 150;
const PATIENCE_MS = 5000;

/** Whether a shell would take a line at its prompt now. Only one with hooks can say. */
export type Readiness = "ready" | "not ready" | "unknown";

/** What a line needs of its session. */
export interface LineTarget {
  readonly pty: Pty;
  readonly readiness: Readiness;
  /** Something on the screen waits for a person's answer. */
  isAsking(): boolean;
  typeLine(line: FirstLine): void;
}

/** It is typed once. */
export class FirstLine {
  isWaiting = true;
  readonly #quiet = new Timer(() => this.#look(false));
  readonly #deadline = new Timer(() => this.#look(true));

  /** `isOffer`: nobody has typed or asked for it. */
  constructor(readonly text: string, readonly isOffer: boolean, readonly target: LineTarget) {
    this.#deadline.set(PATIENCE_MS);
  }

  /** The shell has printed something, which may be its prompt. */
  onOutput(): void {
    if (this.isWaiting) this.#quiet.set(this.target.pty.readsLines ? QUIET_MS : QUIET_MS / 5);
  }

  /**
   * Something else is about to be typed. Where no mark will tell of the prompt, an offer would be
   * joined to that, and any other line goes first.
   */
  giveWay(): void {
    const { readiness } = this.target;
    if (
      !this.isWaiting || readiness === "not ready" ||
      (readiness === "unknown" && this.target.isAsking())
    ) return;
    if (this.isOffer) this.cancel();
    else this.#type();
  }

  cancel(): void {
    this.isWaiting = false;
    this.#quiet.clear();
    this.#deadline.clear();
  }

  #look(isLate: boolean): void {
    const { pty, readiness } = this.target;
    if (readiness === "ready") return this.#type();
    const isInFront = pty.foreground === pty.pid || (isLate && this.text.endsWith("\r"));
    if (readiness === "unknown" && isInFront && !this.target.isAsking()) this.#type();
    else if (!this.#deadline.isSet && readiness === "unknown") this.#deadline.set(PATIENCE_MS);
  }

  #type(): void {
    this.cancel();
    this.target.typeLine(this);
  }
}
