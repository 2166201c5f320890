/** The questions that logins put to the user. Every viewer shows the first, and any may answer it. */

import { newId } from "../../system/ids.ts";
import type { Asker, Question } from "../../wire/question.ts";

export interface OpenQuestion {
  id: string;
  /** The same login has been given a secret for these words already. */
  isRepeated: boolean;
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
    let answered: string | undefined;
    return (question, withdrawn) =>
      new Promise((resolve) => {
        const queue = question.kind === "banner" && hasCard() ? "onCards" : "open";
        const answer = (text: string | undefined): void => {
          if (question.kind === "secret" && text !== undefined) answered = question.text;
          resolve(text);
          this[queue] = this[queue].filter((other) => other !== entry);
          this.changed();
        };
        const isRepeated = question.text === answered;
        const entry = { id: newId(), isRepeated, host, question, withdrawn, answer };
        withdrawn.addEventListener("abort", () => answer(undefined));
        this[queue] = [...this[queue], entry];
        this.changed();
      });
  }
}
