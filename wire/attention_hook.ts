/** Running the config's `on_attention`. */

import { messageOf } from "../system/errors.ts";
import { runInBackground } from "./background.ts";
import type { EventBody } from "./protocol.ts";

const MAX_RUNNING_HOOKS = 8;
const MAX_WAITING_HOOKS = 256;
/** A command that hangs must not hold up the events behind it for ever. */
const HOOK_PATIENCE_MS = 60_000;

export interface Call {
  host: string;
  session: string;
  state: string;
  message: string;
}

/** What an event tells a person, if it calls for one. */
export function callIn(
  { event, state, message }: EventBody,
): Pick<Call, "state" | "message"> | undefined {
  if (event === "notify") return { state: "notify", message: message ?? "" };
  if (state === "blocked" || state === "error" || state === "done") {
    return { state, message: message ?? "" };
  }
}

/** Runs `on_attention`. Of the walls that share a state folder, only the first to take the lock does, until it closes. */
export class AttentionHook {
  #lock: Deno.FsFile | undefined;
  readonly #waiting: [command: string, call: Call][] = [];
  #running = 0;

  /** A daemon has no rival, and so no `folder` for a lock. */
  constructor(readonly folder: string | undefined, readonly notify: (text: string) => void) {}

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
        if (this.#hasLock()) {
          await runInBackground(["/bin/sh", "-c", command], { env, patienceMs: HOOK_PATIENCE_MS });
        }
      } catch (error) {
        this.notify(`on_attention: ${messageOf(error)}`);
      }
    }
    this.#running--;
  }

  #hasLock(): boolean {
    if (this.folder === undefined) return true;
    this.#lock ??= Deno.openSync(`${this.folder}/attention.lock`, {
      create: true,
      write: true,
      mode: 0o600,
    });
    return this.#lock.tryLockSync(true);
  }
}
