/** Running the config's `on_attention`. */

import { messageOf } from "../../system/errors.ts";
import { runInBackground } from "./background.ts";
import type { Call } from "./announcer.ts";

const MAX_RUNNING_HOOKS = 8;
const MAX_WAITING_HOOKS = 256;

/** Runs `on_attention`. Of the walls that share a state folder, only the first to take the lock does, until it closes. */
export class AttentionHook {
  #lock: Deno.FsFile | undefined;
  readonly #waiting: [command: string, call: Call][] = [];
  #running = 0;

  constructor(readonly folder: string, readonly notify: (text: string) => void) {}

  run(command: string, call: Call): void {
    if (this.#waiting.length >= MAX_WAITING_HOOKS) {
      return this.notify("on_attention is too slow, and has missed an event");
    }
    this.#waiting.push([command, call]);
    if (this.#running < MAX_RUNNING_HOOKS) this.#work();
  }

  async #work(): Promise<void> {
    this.#running++;
    for (let next; (next = this.#waiting.shift());) {
      const [command, { host, session, state, message }] = next;
      const env = {
        MUX_EVENT_HOST: host,
        MUX_EVENT_SESSION: session,
        MUX_EVENT_STATE: state,
        MUX_EVENT_MESSAGE: message,
      };
      try {
        this.#lock ??= Deno.openSync(`${this.folder}/attention.lock`, {
          create: true,
          write: true,
          mode: 0o600,
        });
        if (this.#lock.tryLockSync(true)) {
          await runInBackground(["/bin/sh", "-c", command], { env });
        }
      } catch (error) {
        this.notify(`on_attention: ${messageOf(error)}`);
      }
    }
    this.#running--;
  }
}
