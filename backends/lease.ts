/** One holder's use of a connection. */

import { MuxError } from "../system/errors.ts";
import type { Outcome, Runner } from "./contract.ts";

/** It is released exactly once, and is useless afterwards. */
export class Lease implements Runner {
  #released = false;

  constructor(readonly runner: Runner, readonly onRelease: () => Promise<void> | void) {}

  run(script: string, seconds?: number): Promise<Outcome> {
    if (this.#released) return Promise.reject(new MuxError("the connection has been released"));
    return this.runner.run(script, seconds);
  }

  async release(): Promise<void> {
    if (this.#released) return;
    this.#released = true;
    await this.onRelease();
  }
}
