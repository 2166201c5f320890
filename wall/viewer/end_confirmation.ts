/** Ending a session in two presses when others hold it. */

import type { Result } from "../../wire/protocol.ts";
import type { Notices } from "./notices.ts";

const SECOND_PRESS_MS = 3000;

/** One viewer's windows for a second press. */
export class EndConfirmation {
  readonly #openUntil = new Map<unknown, number>();

  constructor(readonly notices: Notices) {}

  /** Asks to end `name` by `end`; `subject` names the window. Returns whether that was accepted. */
  async press(
    subject: unknown,
    name: string,
    end: (confirmed: boolean) => Promise<Result<"end">>,
  ): Promise<boolean> {
    const { notices } = this, { clock } = notices;
    const confirmed = clock.now() < (this.#openUntil.get(subject) ?? 0);
    this.#openUntil.delete(subject);
    const { accepted, others } = await end(confirmed);
    // An invitation that outlived its window would have the next press end another session.
    if (accepted) notices.dismiss();
    else {
      this.#openUntil.set(subject, clock.now() + SECOND_PRESS_MS);
      notices.show(
        `${others} other client(s) attached to ${name} - press again to end it`,
        SECOND_PRESS_MS,
      );
    }
    return accepted;
  }
}
