/** Ending a session in two presses when others hold it. */

import type { Connection } from "../wire/connection.ts";
import { requestEnd } from "../wire/ending.ts";

const SECOND_PRESS_MS = 3000;

/** One way of ending, with its own window for the second press. */
export class Ender {
  readonly #openUntil = new Map<string, number>();

  /** Asks to end `name`; `subject` names the window. Returns the refusal to show, if any. */
  async press(
    subject: string,
    connection: Connection,
    name: string,
    own?: number,
  ): Promise<string | undefined> {
    const confirmed = performance.now() < (this.#openUntil.get(subject) ?? 0);
    this.#openUntil.delete(subject);
    const { accepted, others } = await requestEnd(connection, { name, confirmed, own });
    if (accepted) return undefined;
    this.#openUntil.set(subject, performance.now() + SECOND_PRESS_MS);
    return `${others} other client(s) attached to ${name} - press again to end it`;
  }
}
