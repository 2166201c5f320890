/** Numbering what remote clients type, so that it arrives once, and telling them who echoes it. */

import { type Clock, realClock, Timer } from "../../system/clock.ts";
import type { TerminalEvent } from "../../term/screen/terminal_state.ts";
import type { Terminal } from "../../term/terminal.ts";
import type { Receipt } from "../../wire/protocol.ts";
import type { Pty } from "../os/pty.ts";

/** Those that a session remembers. */
const MAX_STREAMS = 32;
/** A program has answered a key by then, if it is going to. */
const SETTLE_MS = 150;

/** What one session knows of typing. */
export class InputStreams {
  /** The bytes that each stream has sent, with the latest last. */
  readonly received = new Map<string, number>();
  /** Lines entered at the session's own shell since it last showed a prompt. */
  #lines = 0;
  #isAtPrompt = false;
  /** Where the cursor was at the first key of the line. */
  #start: number | undefined;

  /** `editor` gives the process that leads the job in front, if that is a known editor. */
  constructor(
    readonly pty: Pty,
    readonly terminal: Terminal,
    readonly editor: () => number | undefined = () => undefined,
  ) {}

  get echo(): Pick<Receipt, "echo" | "start"> {
    const { pty, terminal } = this;
    if (pty.handlesKeys) return { echo: "terminal" };
    const { foreground } = pty;
    if (!this.#isAtPrompt || foreground !== pty.pid) {
      return { echo: foreground === this.editor() ? "editor" : "program" };
    }
    return { echo: "shell", start: this.#start ?? terminal.x };
  }

  note(event: TerminalEvent): void {
    if (!("isOwn" in event && event.isOwn)) return;
    // With more lines waiting, the shell is about to leave this prompt by itself.
    this.#isAtPrompt = event.kind === "prompt" && this.#lines <= 1;
    if (event.kind === "prompt") [this.#lines, this.#start] = [0, undefined];
  }

  /** Anyone has typed, while the process `reader` was in front. */
  typed(bytes: Uint8Array, reader: number): void {
    this.#start ??= this.terminal.x;
    for (const byte of bytes) {
      // Ctrl-O runs a line too.
      if (byte !== 0x0d && byte !== 0x0a && byte !== 0x0f) continue;
      this.#isAtPrompt = false;
      if (reader === this.pty.pid || this.pty.readsLines) this.#lines++;
    }
  }
}

/** One attachment's place in its input stream. */
export class InputStream {
  #offset: number;
  #settled: number;
  #settling = 0;
  #doubted = 0;
  #told = "";
  readonly #timer: Timer;

  constructor(
    readonly inputStreams: InputStreams,
    readonly id: string,
    offset: number,
    onSettled: () => void,
    clock: Clock = realClock,
  ) {
    this.#timer = new Timer(() => {
      this.#settled = this.#settling;
      if (this.#settled < this.#offset) this.#settle();
      onSettled();
    }, clock);
    this.#settled = this.#offset = offset;
    this.#reach(offset);
  }

  get place(): { id: string; offset: number } {
    return { id: this.id, offset: this.#offset };
  }

  /** The part of `bytes` that has not come before. */
  take(bytes: Uint8Array): Uint8Array {
    const fresh = bytes.subarray(
      Math.max(0, (this.inputStreams.received.get(this.id) ?? 0) - this.#offset),
    );
    this.#reach(this.#offset += bytes.length);
    if (this.inputStreams.pty.handlesKeys) this.#doubted = this.#offset;
    if (!this.#timer.isSet) this.#settle();
    return fresh;
  }

  /** Undefined if it is the same as the last. */
  nextReceipt(): Receipt | undefined {
    const receipt = {
      received: this.#offset,
      settled: this.#settled,
      doubted: this.#doubted,
      ...this.inputStreams.echo,
    };
    return this.#told === (this.#told = JSON.stringify(receipt)) ? undefined : receipt;
  }

  stop(): void {
    this.#timer.clear();
  }

  #settle(): void {
    this.#settling = this.#offset;
    this.#timer.set(SETTLE_MS);
  }

  #reach(offset: number): void {
    const { received } = this.inputStreams, known = received.get(this.id) ?? 0;
    received.delete(this.id);
    received.set(this.id, Math.max(known, offset));
    if (received.size > MAX_STREAMS) received.delete(received.keys().next().value!);
  }
}
