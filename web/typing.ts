/** Re-encodes what the page's terminal sends for the program that gets it. */

import { concatBytes, toBytes } from "../term/bytes.ts";
import { type InputEvent, InputParser, PASTE_END, PASTE_START } from "../term/input_parser.ts";
import { encodeKey } from "../term/keys.ts";
import { BRACKETED_PASTE, type InputModes } from "../term/modes.ts";
import { encodeMouse, WHEEL_UP } from "../term/mouse.ts";

/** One tab's input to one pane. A paste may come in many messages. */
export class Typing {
  #events: InputEvent[] = [];
  readonly #parser = new InputParser((event) => this.#events.push(event));
  #bracketed = false;

  /** The bytes for `program`, and whether they are typing, as a passing pointer is not. */
  translate(text: string, program: InputModes): { bytes: Uint8Array; typed: boolean } {
    this.#parser.push(text);
    if (this.#parser.held !== "paste") this.#parser.expire();
    const events = this.#events.splice(0);
    const typed = events.some((event) =>
      event.kind !== "mouse" || (event.mouse.action === "press" && event.mouse.button < WHEEL_UP)
    );
    return { bytes: concatBytes(events.map((event) => this.#encode(event, program))), typed };
  }

  #encode(event: InputEvent, program: InputModes): Uint8Array {
    if (event.kind === "mouse") return encodeMouse(event.mouse, program.modes);
    if (event.kind !== "paste") {
      return toBytes(event.kind === "key" ? encodeKey(event.key, program) : "");
    }
    if (event.first) this.#bracketed = (program.modes & BRACKETED_PASTE) !== 0;
    if (!this.#bracketed) return toBytes(event.text);
    return toBytes((event.first ? PASTE_START : "") + event.text + (event.last ? PASTE_END : ""));
  }
}
