/** Takes a program's output into its terminal: in batches, and never for long at a time. */

import { Timer } from "../../system/clock.ts";
import { contain } from "../../system/log.ts";
import { BUSY_BYTES } from "../../system/reactor.ts";
import type { Terminal } from "../../term/terminal.ts";
import type { Pty } from "../os/pty.ts";

/** A pty gives 4 KB at a time. In a batch many times that, most lines can skip the screen. */
const BATCH_BYTES = 128 * 1024;
const READ_BYTES = 16 * 1024;
/** Short lines cost the most for their size, and Ctrl-C waits for a batch. So one holds about this many. */
const BATCH_LINES = 4000;

/** A few bytes can ask for a whole screen's work. After this long, other sessions get their turn. */
const TURN_MS = 4;

/** All sessions share one batch, which is parsed before it changes hands. */
const batch = new Uint8Array(BATCH_BYTES);
let batched = 0;
let batchOwner: OutputReader | undefined;

/** Those with a backlog share one turn at a time, so that many of them cost others no more than one. */
const waiting = new Set<() => void>();
const nextTurn = new Timer(() => {
  const [first] = waiting;
  waiting.delete(first);
  if (waiting.size > 0) nextTurn.set(0);
  first?.();
});

/** Calls `action` when its turn comes. */
export function awaitTurn(action: () => void): void {
  waiting.add(action);
  nextTurn.ensure(0);
}

/** One session's output. */
export class OutputReader {
  /** What a turn left unparsed. Read no more until it is gone. */
  backlog: Uint8Array | undefined;

  #batchBytes = BATCH_BYTES;

  constructor(readonly pty: Pty, readonly terminal: Terminal) {}

  /** Another read would have to parse first. */
  get isFull(): boolean {
    return batched + READ_BYTES > this.#batchBytes;
  }

  /** The bytes that were waiting, valid until the next read; undefined if none will ever come. */
  read(): Uint8Array | undefined {
    if (batchOwner !== this || this.isFull) batchOwner?.parse();
    if (this.backlog) return batch.subarray(0, 0);
    const start = batched, end = start + READ_BYTES;
    let count: number;
    do {
      count = this.pty.read(batch.subarray(batched, end));
      batched += Math.max(count, 0);
    } while (count >= BUSY_BYTES && batched < end);
    if (count < 0 && batched === start) return undefined;
    batchOwner = this;
    return batch.subarray(start, batched);
  }

  /** What has been read and not parsed. */
  get unparsed(): Uint8Array {
    return this.backlog ?? batch.slice(0, batchOwner === this ? batched : 0);
  }

  /** Gives the terminal what has been read, for one turn. */
  parse(): void {
    const bytes = batchOwner === this ? batch.subarray(0, batched) : this.backlog;
    if (batchOwner === this) [batchOwner, batched] = [undefined, 0];
    this.backlog = undefined;
    if (!bytes) return;
    const deadline = performance.now() + TURN_MS;
    contain("a session lost some output", () => {
      const { history } = this.terminal.screen, before = history.pushed;
      const taken = this.terminal.write(bytes, () => performance.now() > deadline);
      const lineBytes = taken / Math.max(1, history.pushed - before);
      this.#batchBytes = Math.min(BATCH_BYTES, READ_BYTES + BATCH_LINES * lineBytes);
      if (taken < bytes.length) {
        this.backlog = bytes.buffer === batch.buffer ? bytes.slice(taken) : bytes.subarray(taken);
      }
    });
  }
}
