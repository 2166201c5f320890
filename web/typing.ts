/** Re-encodes what the page's terminal sends for the program that gets it. */

import { concatBytes, toBytes } from "../term/bytes.ts";
import {
  type InputEvent,
  InputParser,
  PASTE_END,
  PASTE_START,
} from "../term/input/input_parser.ts";
import { encodeKey } from "../term/input/keys.ts";
import { encodeMouse, WHEEL_DOWN, WHEEL_UP } from "../term/input/mouse.ts";
import type { Point } from "../term/screen/cell.ts";
import {
  ALTERNATE_SCREEN,
  ALTERNATE_SCROLL,
  BRACKETED_PASTE,
  type InputModes,
  MOUSE_TRACKING,
} from "../term/screen/modes.ts";

/** More rows than one flick of a wheel moves. */
const MAX_WHEEL_STEPS = 200;

/** What `program` gets for the wheel at a cell: reports if it wants them, else a pager's arrows. */
export function encodeWheel(steps: number, { x, y }: Point, program: InputModes): Uint8Array {
  const { modes } = program, count = Math.min(Math.abs(steps), MAX_WHEEL_STEPS);
  if (modes & MOUSE_TRACKING) {
    const button = steps < 0 ? WHEEL_UP : WHEEL_DOWN;
    const report = encodeMouse({ x, y, action: "press", button, mods: 0 }, modes);
    return concatBytes(new Array(count).fill(report));
  }
  const arrow = encodeKey({ name: steps < 0 ? "Up" : "Down", mods: 0 }, program);
  return toBytes(modes & ALTERNATE_SCREEN && modes & ALTERNATE_SCROLL ? arrow.repeat(count) : "");
}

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
