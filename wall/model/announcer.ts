/** Telling a person who is looking elsewhere that a session wants them. */

import { type Clock, Timer } from "../../system/clock.ts";
import type { Call } from "../../wire/attention_hook.ts";
import type { Alert } from "../panes/pane.ts";

/** A burst is over after this pause, or this long after its start. */
const PAUSE_MS = 400, LONGEST_BURST_MS = 3000;
const NAMES_SHOWN = 4;

function summarise(calls: readonly Call[]): Alert {
  const [{ host, session, state, message }] = calls;
  if (calls.length === 1) {
    return {
      kind: "attention",
      title: `${host}#${session}${state === "notify" ? "" : ` ${state}`}`,
      body: message || state,
    };
  }
  const named = calls.slice(0, NAMES_SHOWN).map(({ host, session, state }) =>
    `${host}#${session} ${state}`
  );
  return {
    kind: "attention",
    title: `${calls.length} sessions want you`,
    body: named.join(", ") + (calls.length > NAMES_SHOWN ? ", …" : ""),
  };
}

export class Announcer {
  /** The last call of each session. */
  readonly #burst = new Map<string, Call>();
  readonly #timer: Timer;
  #startedAt = 0;

  constructor(readonly clock: Clock, alert: (alert: Alert) => void) {
    this.#timer = new Timer(() => {
      alert(summarise([...this.#burst.values()]));
      this.#burst.clear();
    }, clock);
  }

  announce(call: Call): void {
    const now = this.clock.now();
    if (this.#burst.size === 0) this.#startedAt = now;
    this.#burst.set(`${call.host}#${call.session}`, call);
    this.#timer.set(Math.max(0, Math.min(PAUSE_MS, this.#startedAt + LONGEST_BURST_MS - now)));
  }

  close(): void {
    this.#timer.clear();
  }
}
