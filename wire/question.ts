/** Questions that a login puts to the user. */

import { MuxError } from "../system/errors.ts";

export interface Question {
  /**
   * `secret` is typed unseen, `visible` is typed, `confirm` is yes or no, and `notice` only informs.
   * A `banner` is what a login has said before it began to wait.
   */
  kind: "secret" | "visible" | "confirm" | "notice" | "banner";
  /** Chosen by the server: not safe to print as it is. */
  text: string;
}

/** Resolves to the answer, or to undefined if the user declines. `withdrawn` ends the question. */
export type Asker = (question: Question, withdrawn: AbortSignal) => Promise<string | undefined>;

/** Where a login may ask: through an asker, on the terminal, or nowhere. */
export type Prompting = Asker | "terminal" | "never";

/** The failure of a dial whose question the user declined. */
export function declined(): MuxError {
  return new MuxError("[prompt declined]", { code: "declined" });
}
