/** A program on a real pty. Its output is searched, never emulated, so reading it costs little. */

import { Buffer } from "node:buffer";
import { libc } from "../../daemon/os/libc.ts";
import { Pty } from "../../daemon/os/pty.ts";
import { C } from "../../system/platform.ts";
import { toBytes } from "../../term/bytes.ts";
import type { Size } from "../../term/screen/cell.ts";

export const SIZE = { cols: 200, rows: 50 };
const PATIENCE_MS = 60_000;
/** Longer than any text that is waited for, which two reads may cut in half. */
const OVERLAP = 32;
/** Programs ask their questions as they start; later output is spared the search for them. */
const GREETING_BYTES = 128 * 1024;

/** What an xterm would answer, so that no program sits out a timeout. */
const ANSWERS: readonly [question: RegExp, answer: string][] = [
  [/^\[0?c/, "[?64;22c"],
  [/^\[>0?c/, "[>41;400;0c"],
  [/^\[>0?q/, "P>|XTerm(400)\x1b\\"],
  [/^\[6n/, "[1;1R"],
  [/^\[14t/, `[4;${SIZE.rows * 20};${SIZE.cols * 10}t`],
  [/^\[16t/, "[6;20;10t"],
  [/^\[18t/, `[8;${SIZE.rows};${SIZE.cols}t`],
  [/^\[\?2026\$p/, "[?2026;2$y"],
  [/^\]10;\?/, "]10;rgb:e5e5/e5e5/e5e5\x1b\\"],
  [/^\]11;\?/, "]11;rgb:0000/0000/0000\x1b\\"],
];

export class Client {
  /** Bytes written to the terminal so far. */
  received = 0;
  readonly #born = performance.now();
  readonly #pty: Pty;
  readonly #buffer = Buffer.alloc(OVERLAP + 64 * 1024);
  /** The last escape sequence of the greeting, while it may be half of a question. */
  #undecided = "";

  /** `relayed`: the output comes through this process's event loop, which must then keep turning. */
  constructor(argv: readonly string[], env: Record<string, string>, readonly relayed = false) {
    const launch = { path: "/usr/bin/env", argv: ["env", ...argv], env, cwd: env.HOME };
    this.#pty = Pty.spawn(launch, SIZE);
  }

  get pid(): number {
    return this.#pty.pid;
  }

  /** Milliseconds since it was started. */
  get age(): number {
    return performance.now() - this.#born;
  }

  type(text: string): void {
    this.#pty.write(toBytes(text));
  }

  /** Types `keys` one by one, slowly enough that they are not taken for a paste. */
  async press(keys: readonly string[]): Promise<void> {
    for (const key of keys) {
      await this.pause(50);
      this.type(key);
    }
  }

  /** The milliseconds from typing `keys` until `text` is written to the terminal. */
  async time(keys: string, text: string): Promise<number> {
    const start = performance.now();
    this.type(keys);
    await this.expect(text);
    return performance.now() - start;
  }

  async expect(text: string): Promise<void> {
    if (!await this.shows(text, PATIENCE_MS)) throw new Error(`timed out waiting for ${text}`);
  }

  /** Whether `text` is written within `ms`. */
  shows(text: string, ms: number): Promise<boolean> {
    return this.#read(ms, Buffer.from(text));
  }

  /** Lets time pass, reading all the while as a terminal would. */
  async pause(ms: number): Promise<void> {
    await this.#read(ms);
  }

  async exited(): Promise<void> {
    for (const deadline = performance.now() + PATIENCE_MS; !this.#pty.reap();) {
      if (performance.now() > deadline) throw new Error("the client did not exit");
      await this.pause(10).catch(() => {});
    }
  }

  resize(size: Size): void {
    this.#pty.resize(size);
  }

  close(): void {
    this.#pty.close();
  }

  async #read(ms: number, wanted?: Buffer): Promise<boolean> {
    const buffer = this.#buffer.fill(0, 0, OVERLAP), room = buffer.subarray(OVERLAP);
    const readable = new Int32Array([this.#pty.fd, C.POLLIN]), deadline = performance.now() + ms;
    for (let left = ms; left > 0; left = deadline - performance.now()) {
      // Waiting on this thread keeps two thread switches out of every figure.
      if (wanted && !this.relayed) libc.poll(readable, 1, Math.ceil(left));
      else await libc.pollOnThread(readable, 1, Math.ceil(left));
      const count = this.#pty.read(room);
      if (count < 0) throw new Error(`the client exited: ${JSON.stringify(this.#lastWords())}`);
      if (this.received < GREETING_BYTES) this.#answer(room.toString("latin1", 0, count));
      this.received += count;
      if (wanted && buffer.subarray(0, OVERLAP + count).includes(wanted)) return true;
      buffer.copyWithin(0, count, count + OVERLAP);
    }
    return false;
  }

  #lastWords(): string {
    return this.#buffer.toString("utf8", OVERLAP, 300).replaceAll("\0", "");
  }

  #answer(text: string): void {
    const sequences = (this.#undecided + text).split("\x1b").slice(1);
    for (const sequence of sequences) {
      const answer = ANSWERS.find(([question]) => question.test(sequence))?.[1];
      if (answer) this.type(`\x1b${answer}`);
      this.#undecided = answer ? "" : `\x1b${sequence.slice(0, OVERLAP)}`;
    }
  }
}
