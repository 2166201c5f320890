/** A time limit on a login that does not count the user's time to answer. */

import { Timer } from "../system/clock.ts";
import type { Prompting } from "./question.ts";

/** Time to follow a link in a banner and approve the login. It is also sshd's usual limit. */
const APPROVAL_MS = 120_000;

/** Aborts its signal when the time is up, or when `outer` aborts. */
export class Deadline implements Disposable {
  readonly #controller = new AbortController();
  readonly signal: AbortSignal = this.#controller.signal;
  readonly #follow = (): void => this.#controller.abort(this.outer?.reason);
  readonly #timer = new Timer(() => this.#controller.abort(this.late()));
  #holds = 1;
  #awaitsApproval = false;

  constructor(readonly ms: number, readonly late: () => Error, readonly outer?: AbortSignal) {
    outer?.addEventListener("abort", this.#follow);
    if (outer?.aborted) this.#follow();
    this.#release();
  }

  /** `prompting`, with the clock stopped during each question. On the terminal it stops for good. */
  excuse(prompting: Prompting): Prompting {
    if (prompting === "terminal") this.#hold();
    if (typeof prompting !== "function") return prompting;
    return (question, withdrawn) => {
      if (question.kind !== "banner") {
        this.#hold();
        return prompting(question, withdrawn).finally(() => this.#release());
      }
      // Only once, or a server that kept talking would be waited for without end.
      if (!this.#awaitsApproval && this.#holds === 0) this.#timer.set(APPROVAL_MS);
      this.#awaitsApproval = true;
      return prompting(question, withdrawn);
    };
  }

  [Symbol.dispose](): void {
    this.#hold();
    this.outer?.removeEventListener("abort", this.#follow);
  }

  #hold(): void {
    this.#holds++;
    this.#timer.clear();
  }

  #release(): void {
    if (--this.#holds === 0) this.#timer.set(this.#awaitsApproval ? APPROVAL_MS : this.ms);
  }
}
