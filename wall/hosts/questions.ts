/** The questions that logins put to the user. Every viewer shows the first, and any may answer it. */

import type { Asker, Question } from "../../wire/question.ts";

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
  /** The banners that are shown on their hosts' panes, and so leave the keyboard free. */
  onCards: OpenQuestion[] = [];

  constructor(readonly changed: () => void) {}

  /** The asker for the logins of `host`. `hasCard` says whether a pane is waiting for it. */
  askerFor(host: string, hasCard: () => boolean): Asker {
    return (question, withdrawn) =>
      new Promise((resolve) => {
        const queue = question.kind === "banner" && hasCard() ? "onCards" : "open";
        const answer = (text: string | undefined): void => {
          resolve(text);
          this[queue] = this[queue].filter((other) => other !== entry);
          this.changed();
        };
        const entry = { host, question, withdrawn, answer };
        withdrawn.addEventListener("abort", () => answer(undefined));
        this[queue] = [...this[queue], entry];
        this.changed();
      });
  }
}
