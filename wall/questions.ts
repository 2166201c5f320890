/** The questions that logins put to the user. Every viewer shows the first, and any may answer it. */

import type { Asker, Question } from "../wire/asking.ts";

export interface OpenQuestion {
  /** The label of the host that asks. */
  host: string;
  question: Question;
  withdrawn: AbortSignal;
  /** Undefined declines. */
  answer(text: string | undefined): void;
}

/** One queue for all hosts. */
export class Questions {
  /** Oldest first. */
  open: OpenQuestion[] = [];

  constructor(readonly changed: () => void) {}

  /** The asker for the logins of `host`. */
  askerFor(host: string): Asker {
    return (question, withdrawn) =>
      new Promise((resolve) => {
        const answer = (text: string | undefined): void => {
          resolve(text);
          this.open = this.open.filter((other) => other !== entry);
          this.changed();
        };
        const entry = { host, question, withdrawn, answer };
        withdrawn.addEventListener("abort", () => answer(undefined));
        this.open = [...this.open, entry];
        this.changed();
      });
  }
}
