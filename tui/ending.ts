/** Ending a session in two presses when others hold it. */

import type { Connection } from "../wire/connection.ts";
import { requestEnd } from "../wire/ending.ts";
import type { Wall } from "./wall.ts";

const SECOND_PRESS_MS = 3000;

/** One way of ending, with its own window for the second press. */
export class Ender {
  readonly #openUntil = new Map<string, number>();

  constructor(readonly wall: Wall) {}

  /** Asks to end `name`; `subject` names the window. Returns whether the daemon accepted. */
  async press(
    subject: string,
    connection: Connection,
    name: string,
    own?: number,
  ): Promise<boolean> {
    const confirmed = performance.now() < (this.#openUntil.get(subject) ?? 0);
    this.#openUntil.delete(subject);
    const { accepted, others } = await requestEnd(connection, { name, confirmed, own });
    // An invitation that outlived its window would have the next press end another session.
    if (accepted) {
      this.wall.dismissNotice();
      return true;
    }
    this.#openUntil.set(subject, performance.now() + SECOND_PRESS_MS);
    this.wall.notify(
      `${others} other client(s) attached to ${name} - press again to end it`,
      SECOND_PRESS_MS,
    );
    return false;
  }
}
