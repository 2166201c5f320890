/** Long work on the main thread, in turns short enough that nobody's typing waits for it. */

import { delay } from "./clock.ts";

const TURN_MS = 2;

/** Takes `steps` for one turn. True if they are finished. */
function takeTurn(steps: Iterator<unknown>): boolean {
  const deadline = performance.now() + TURN_MS;
  while (!steps.next().done) if (performance.now() > deadline) return false;
  return true;
}

/** Takes all of `steps`, unless `signal` aborts. */
export async function inTurns(steps: Iterator<unknown>, signal?: AbortSignal): Promise<void> {
  while (!takeTurn(steps)) {
    await delay(0);
    signal?.throwIfAborted();
  }
}
