/** The real terminal: taken over, read, written, and put back on every way out. */

import { delay } from "../system/clock.ts";
import { ioctl } from "../system/libc.ts";
import { C } from "../system/platform.ts";
import { reactor } from "../system/reactor.ts";
import type { InputEvent } from "../term/input/input_parser.ts";
import {
  ENTER_WALL,
  formatModeChange,
  LEAVE_WALL,
  type OuterModes,
  PLAIN_MODES,
} from "../term/painting/outer_modes.ts";
import { MAX_SIZE, type Size } from "../term/screen/cell.ts";
import { cellOf, isLastAnswer, QUERIES } from "./abilities.ts";
import { useRealDevice } from "./real_device.ts";
import { type ReaderEvents, TtyReader } from "./tty_reader.ts";
import { STDOUT, TtyWriter } from "./tty_writer.ts";

/** How long leaving waits for a terminal that has stopped reading. */
const FAREWELL_MS = 2000;
/** A terminal this far behind is spared bells and copies. */
const MAX_BACKLOG = 8 * 1024 * 1024;
/** A terminal that has not answered the first questions by now never will. */
const ANSWERS_DUE_MS = 10_000;
/** Output shorter than this is drawn in one go anyway. */
const SYNCHRONISE_FROM = 48;

/** What the terminal tells the wall. */
export interface TtyEvents extends ReaderEvents {
  input(event: InputEvent): void;
  resized(): void;
  /** It had fallen behind, and has now taken all that was written. */
  drained(): void;
}

/** The part of the real terminal that the wall uses. */
export function terminalSize(): Size {
  // After a hang-up it stays zeros.
  const sizes = new Uint16Array(4);
  ioctl(STDOUT, C.TIOCGWINSZ, sizes);
  const [rows, columns, width, height] = sizes;
  return {
    cols: Math.min(columns || 80, MAX_SIZE.cols),
    rows: Math.min(rows || 24, MAX_SIZE.rows),
    cell: cellOf(width / columns, height / rows),
  };
}

/** The terminal on stdin and stdout. */
export class Tty {
  #modes: OuterModes = PLAIN_MODES;
  #writer: TtyWriter | undefined;
  #reader: TtyReader | undefined;
  #answersDueUntil = 0;
  #answered = new AbortController();

  /** It has not taken all that was written, so another frame would only wait. */
  get isBehind(): boolean {
    return this.#writer!.backlog > 0;
  }

  /** Takes the terminal over and starts reading it. */
  open(events: TtyEvents): void {
    addEventListener("unload", () => this.#restore());
    Deno.addSignalListener("SIGWINCH", () => events.resized());
    const signals = [["SIGHUP", 129], ["SIGINT", 130], ["SIGQUIT", 131], ["SIGTERM", 143]] as const;
    for (const [signal, status] of signals) {
      Deno.addSignalListener(signal, () => events.leave(status));
    }
    useRealDevice();
    Deno.stdin.setRaw(true);
    this.#writer = new TtyWriter(() => events.drained());
    // The first paint clears whatever a terminal prints of queries that it does not know.
    this.#writer.write(ENTER_WALL + QUERIES);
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
    if (out !== "") this.#writer?.write(whole ? `\x1b[?2026h${out}\x1b[?2026l` : out);
  }

  /** Writes what is not part of the picture, unless the terminal is hopelessly behind. */
  offer(text: string): void {
    if (this.#writer && this.#writer.backlog < MAX_BACKLOG) this.#writer.write(text);
  }

  /** Puts the terminal back. Answers on their way get a moment, or they would land at the shell's prompt. */
  async close(): Promise<void> {
    if (this.#areAnswersDue) await delay(150, this.#answered.signal);
    this.#restore();
  }

  #restore(): void {
    this.#writer?.write(formatModeChange(this.#modes, PLAIN_MODES) + LEAVE_WALL);
    if (!this.#writer) return;
    this.#writer.close(FAREWELL_MS);
    this.#writer = undefined;
    if (this.#reader) reactor.remove(this.#reader);
    try {
      Deno.stdin.setRaw(false);
    } catch { /* It has hung up. */ }
  }
}
