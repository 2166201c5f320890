/** The terminal's answers to a program, which may ask about images before it is ready to read. */

import { Timer } from "../../system/clock.ts";
import { toBytes } from "../../term/bytes.ts";
import type { Pty } from "../os/pty.ts";

/** A program that asks questions and never reads loses the answers past this. */
const MAX_QUEUED_BYTES = 64 * 1024;
const LOOK_MS = 3, PATIENCE_MS = 250;

/**
 * `icat` asks and then goes raw, which discards an answer that was quicker than a real terminal's. Its
 * animations are refused with nobody reading, which would type the refusals at the shell. So while the
 * terminal gathers lines, an answer about images waits for that job, and all others wait behind it.
 */
export class Replies {
  #held: { texts: string[]; length: number; job: number; until: number } | undefined;
  readonly #timer = new Timer(() => this.#look());

  constructor(readonly pty: Pty, readonly write: (bytes: Uint8Array, limit: number) => void) {}

  send(text: string): void {
    if (!this.#held && !(text.startsWith("\x1b_G") && this.pty.readsLines)) {
      return this.write(toBytes(text), MAX_QUEUED_BYTES);
    }
    const held = this.#held ??= {
      texts: [],
      length: 0,
      job: this.pty.foreground,
      until: performance.now() + PATIENCE_MS,
    };
    if ((held.length += text.length) <= MAX_QUEUED_BYTES) held.texts.push(text);
    this.#timer.ensure(LOOK_MS);
  }

  stop(): void {
    this.#timer.clear();
  }

  #look(): void {
    const { texts, job, until } = this.#held!, { readsLines, foreground } = this.pty;
    if (readsLines && foreground === job && performance.now() < until) {
      return this.#timer.set(LOOK_MS);
    }
    this.#held = undefined;
    const isAwaited = !readsLines && foreground === job;
    this.write(
      toBytes(texts.filter((text) => isAwaited || !text.startsWith("\x1b_G")).join("")),
      MAX_QUEUED_BYTES,
    );
  }
}
