/** Reads the real terminal, and decides when unfinished input has waited long enough. */

import { type Clock, Timer } from "../system/clock.ts";
import { libc, wouldBlock } from "../system/libc.ts";
import { C } from "../system/platform.ts";
import { reactor, type Watched } from "../system/reactor.ts";
import { type Held, type InputEvent, InputParser } from "../term/input/input_parser.ts";

/** How long unfinished input waits for its rest. A terminal sends a key's bytes together. */
const PATIENCE_MS: Record<Held, number> = { nothing: 0, key: 10, sequence: 10_000, paste: 3000 };
/** While answers are due, a lone ESC may be the start of one. */
const ANSWER_ESCAPE_MS = 400;
const MORE_TO_COME = { stream: true };

/** Whether the first `count` bytes are one printable character. */
function isOneCharacter(bytes: Uint8Array, count: number): boolean {
  const lead = bytes[0];
  if (lead < 0x80) return count === 1 && lead >= 0x20 && lead < 0x7f;
  return lead > 0xc2 && count === (lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4);
}

/** What reading the terminal tells its owner. */
export interface ReaderEvents {
  /** Offers one printable character as it was read. If it is not taken, it comes as an event. */
  typed(character: Uint8Array): boolean;
  /** A batch of input has been delivered. */
  inputDone(): void;
  /** The window was closed, or a signal asks us to leave. */
  leave(status: number): void;
}

/** Standard input, for the reactor. */
export class TtyReader implements Watched {
  readonly fd = 0;
  readonly interest: number = C.POLLIN;
  readonly #parser: InputParser;
  readonly #decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  readonly #buffer = new Uint8Array(16 * 1024);
  readonly #timer: Timer;

  constructor(
    onInput: (event: InputEvent) => void,
    readonly events: ReaderEvents,
    readonly areAnswersDue: () => boolean,
    clock?: Clock,
  ) {
    this.#timer = new Timer(() => {
      this.#parser.expire();
      events.inputDone();
    }, clock);
    this.#parser = new InputParser(onInput);
  }

  serve(): number {
    const count = libc.read(this.fd, this.#buffer);
    if (isOneCharacter(this.#buffer, count) && !this.#timer.isSet) {
      if (this.events.typed(this.#buffer.subarray(0, count))) return 0;
    }
    if (count > 0) this.take(this.#buffer.subarray(0, count));
    else if (count === 0 || !wouldBlock()) {
      reactor.remove(this);
      this.events.leave(129);
    }
    return 0;
  }

  take(bytes: Uint8Array): void {
    this.#timer.clear();
    this.#parser.push(this.#decoder.decode(bytes, MORE_TO_COME));
    this.events.inputDone();
    const { held } = this.#parser;
    if (held === "nothing") return;
    this.#timer.set(held === "key" && this.areAnswersDue() ? ANSWER_ESCAPE_MS : PATIENCE_MS[held]);
  }
}
