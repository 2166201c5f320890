/** The real terminal: taken over, read, written, and put back on every way out. */

import { delay } from "../system/clock.ts";
import { libc, wouldBlock } from "../system/libc.ts";
import { reactor } from "../system/reactor.ts";
import { ByteWriter } from "../term/bytes.ts";
import type { InputEvent } from "../term/input/input_parser.ts";
import {
  ENTER_WALL,
  formatModeChange,
  LEAVE_WALL,
  type OuterModes,
  PLAIN_MODES,
} from "../term/painting/outer_modes.ts";
import { MAX_SIZE, type Size } from "../term/screen/cell.ts";
import { isLastAnswer, QUERIES } from "./abilities.ts";
import { TtyReader } from "./tty_reader.ts";

const STDOUT = 1;
const encoder = new TextEncoder();
/** A terminal that has not answered the first questions by now never will. */
const ANSWERS_DUE_MS = 10_000;
/** Output shorter than this is drawn in one go anyway. */
const SYNCHRONISE_FROM = 48;

/** What the terminal tells the wall. */
export interface TtyEvents {
  /** Offers one printable character as it was read. If it is not taken, it comes as `input`. */
  typed(character: Uint8Array): boolean;
  input(event: InputEvent): void;
  /** A batch of input has been delivered. */
  inputDone(): void;
  resized(): void;
  /** The window was closed, or a signal asks us to leave. */
  hungUp(status: number): void;
}

/** The terminal on stdin and stdout. */
export class Tty {
  #modes: OuterModes = PLAIN_MODES;
  readonly #encoded = new ByteWriter();
  #taken = false;
  #reader: TtyReader | undefined;
  #answersDueUntil = 0;
  #answered = new AbortController();

  get size(): Size {
    let columns = 0, rows = 0;
    try {
      ({ columns, rows } = Deno.consoleSize());
    } catch { /* It has hung up. */ }
    return {
      cols: Math.min(columns || 80, MAX_SIZE.cols),
      rows: Math.min(rows || 24, MAX_SIZE.rows),
    };
  }

  /** Takes the terminal over and starts reading it. */
  open(events: TtyEvents): void {
    addEventListener("unload", () => this.restore());
    Deno.addSignalListener("SIGWINCH", () => events.resized());
    const signals = [["SIGHUP", 129], ["SIGINT", 130], ["SIGQUIT", 131], ["SIGTERM", 143]] as const;
    for (const [signal, status] of signals) {
      Deno.addSignalListener(signal, () => events.hungUp(status));
    }
    Deno.stdin.setRaw(true);
    this.#taken = true;
    // The first paint clears whatever a terminal prints of queries that it does not know.
    this.write(ENTER_WALL + QUERIES);
    this.#answersDueUntil = performance.now() + ANSWERS_DUE_MS;
    const onInput = (event: InputEvent): void => {
      if (event.kind === "answer" && isLastAnswer(event.text)) {
        this.#answersDueUntil = 0;
        this.#answered.abort();
      }
      events.input(event);
    };
    reactor.add(this.#reader = new TtyReader(onInput, events, () => this.#areAnswersDue));
  }

  get #areAnswersDue(): boolean {
    return performance.now() < this.#answersDueUntil;
  }

  /** Writes one frame and leaves the terminal in `modes`. */
  present(frame: string, modes: OuterModes): void {
    let from = this.#modes, out = frame;
    const whole = frame.length >= SYNCHRONISE_FROM;
    if (whole && from.cursorVisible) {
      out = `\x1b[?25l${out}`;
      from = { ...from, cursorVisible: false };
    }
    out += formatModeChange(from, this.#modes = modes);
    if (out !== "") this.write(whole ? `\x1b[?2026h${out}\x1b[?2026l` : out);
  }

  write(text: string): void {
    if (!this.#taken) return;
    // UTF-8 takes at most three bytes for each unit of a string.
    const bytes = this.#encoded.reserve(3 * text.length);
    const { written: length } = encoder.encodeInto(text, bytes);
    for (let at = 0; at < length;) {
      const count = libc.write(STDOUT, at === 0 ? bytes : bytes.subarray(at), length - at);
      // Another program can leave the terminal non-blocking. Anything else is a hang-up.
      if (count < 0 && !wouldBlock()) return;
      at += Math.max(0, count);
    }
  }

  /** Gives answers that are on their way a moment, so that they do not land at the shell's prompt. */
  async awaitAnswers(): Promise<void> {
    if (this.#areAnswersDue) await delay(150, this.#answered.signal);
  }

  /** Puts the terminal back as it was. */
  restore(): void {
    if (!this.#taken) return;
    this.write(formatModeChange(this.#modes, PLAIN_MODES) + LEAVE_WALL);
    this.#taken = false;
    if (this.#reader) reactor.remove(this.#reader);
    try {
      Deno.stdin.setRaw(false);
    } catch { /* It has hung up. */ }
  }
}
