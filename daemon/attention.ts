/** Whether a session wants to be looked at. */

import type { TerminalEvent } from "../term/screen/terminal_state.ts";
import type { Mark } from "../wire/protocol.ts";

/** A command that takes this long is one that people look away from. */
const LONG_COMMAND_MS = 3000;

/** A session's mark, which stays until someone has seen it. */
export class Attention {
  mark: Mark | undefined;
  /** When the running command began. */
  commandStart: number | undefined;

  /** Takes in `event`, which happened at time `now`. */
  note(event: TerminalEvent, now: number): void {
    // A bell says least, so it never hides another mark.
    if (event.kind === "bell") this.mark ??= { kind: "bell", text: "" };
    else if (event.kind === "notify") this.mark = { kind: "notify", text: event.text };
    else if (event.kind === "commandStart") this.commandStart = now;
    else if (event.kind === "commandEnd") {
      if (now - (this.commandStart ?? now) >= LONG_COMMAND_MS) {
        this.mark = { kind: "done", text: "" };
      }
      this.commandStart = undefined;
    }
  }
}
