/** The real terminal: taken over, read, written, and put back on every way out. */

import { toBytes } from "../term/bytes.ts";
import { MAX_SIZE, type Size } from "../term/cell.ts";
import { type Held, type InputEvent, InputParser } from "../term/input_parser.ts";
import { delay } from "../wire/waiting.ts";
import { isLastAnswer, QUERIES } from "./abilities.ts";
import {
  ENTER_WALL,
  LEAVE_WALL,
  type OuterModes,
  PLAIN_MODES,
  spellModeChange,
} from "../term/outer_modes.ts";

/** How long unfinished input waits for its rest. A terminal sends a key's bytes together. */
const PATIENCE_MS: Record<Held, number> = { nothing: 0, key: 10, sequence: 10_000, paste: 3000 };
/** While answers are due, and for this long at most, a lone ESC may be the start of one. */
const ANSWERS_DUE_MS = 10_000;
const ANSWER_ESCAPE_MS = 400;
/** Output shorter than this is drawn in one go anyway. */
const SYNCHRONISE_FROM = 48;

/** What the terminal tells the wall. */
export interface TtyEvents {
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
  #taken = false;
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
    this.#read(events);
  }

  /** Writes one frame and leaves the terminal in `modes`. */
  present(frame: string, modes: OuterModes): void {
    let from = this.#modes, out = frame;
    const whole = frame.length >= SYNCHRONISE_FROM;
    if (whole && from.cursorVisible) {
      out = `\x1b[?25l${out}`;
      from = { ...from, cursorVisible: false };
    }
    out += spellModeChange(from, this.#modes = modes);
    if (out !== "") this.write(whole ? `\x1b[?2026h${out}\x1b[?2026l` : out);
  }

  write(text: string): void {
    if (!this.#taken) return;
    const bytes = toBytes(text);
    for (let at = 0; at < bytes.length;) {
      try {
        at += Deno.stdout.writeSync(at === 0 ? bytes : bytes.subarray(at));
      } catch (error) {
        // Another program can leave the terminal non-blocking. Anything else is a hang-up.
        if (!(error instanceof Deno.errors.WouldBlock)) return;
      }
    }
  }

  /** Gives answers that are on their way a moment, so that they do not land at the shell's prompt. */
  async awaitAnswers(): Promise<void> {
    if (performance.now() < this.#answersDueUntil) await delay(150, this.#answered.signal);
  }

  /** Puts the terminal back as it was. */
  restore(): void {
    if (!this.#taken) return;
    this.write(spellModeChange(this.#modes, PLAIN_MODES) + LEAVE_WALL);
    this.#taken = false;
    try {
      Deno.stdin.setRaw(false);
    } catch { /* It has hung up. */ }
  }

  async #read(events: TtyEvents): Promise<void> {
    const parser = new InputParser((event) => {
      if (event.kind === "answer" && isLastAnswer(event.text)) {
        this.#answersDueUntil = 0;
        this.#answered.abort();
      }
      events.input(event);
    });
    const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
    const buffer = new Uint8Array(16 * 1024);
    let timer: ReturnType<typeof setTimeout> | undefined;
    for (;;) {
      const count = await Deno.stdin.read(buffer).catch(() => null);
      if (count === null) return events.hungUp(129);
      if (timer !== undefined) timer = void clearTimeout(timer);
      parser.push(decoder.decode(buffer.subarray(0, count), { stream: true }));
      events.inputDone();
      const held = parser.held;
      if (held === "nothing") continue;
      const mayBeAnswer = held === "key" && performance.now() < this.#answersDueUntil;
      timer = setTimeout(() => {
        parser.expire();
        events.inputDone();
      }, mayBeAnswer ? ANSWER_ESCAPE_MS : PATIENCE_MS[held]);
    }
  }
}
