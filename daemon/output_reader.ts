/** Takes a program's output into its terminal: in batches, and never for long at a time. */

import { contain } from "../system/log.ts";
import type { Terminal } from "../term/terminal.ts";
import type { Pty } from "./pty.ts";

/** A pty gives 4 KB at a time. In a batch many times that, most lines can skip the screen. */
const BATCH_BYTES = 128 * 1024;
const READ_BYTES = 16 * 1024;
/** A few bytes can ask for a whole screen's work. After this long, other sessions get their turn. */
const TURN_MS = 4;

/** All sessions share one batch, which is parsed before it changes hands. */
const batch = new Uint8Array(BATCH_BYTES);
let batched = 0;
let holder: OutputReader | undefined;

/** One session's output. */
export class OutputReader {
  /** What a turn left unparsed. Read no more until it is gone. */
  backlog: Uint8Array | undefined;

  constructor(readonly pty: Pty, readonly terminal: Terminal) {}

  /** Another read would have to parse first. */
  get isFull(): boolean {
    return batched + READ_BYTES > BATCH_BYTES;
  }

  /** The bytes that were waiting, valid until the next read; undefined if none will ever come. */
  read(): Uint8Array | undefined {
    if (holder !== this || this.isFull) holder?.parse();
    if (this.backlog) return batch.subarray(0, 0);
    const count = this.pty.read(batch.subarray(batched, batched + READ_BYTES));
    if (count < 0) return undefined;
    holder = this;
    return batch.subarray(batched, batched += count);
  }

  /** Gives the terminal what has been read, for one turn or `ms`. */
  parse(ms: number = TURN_MS): void {
    const bytes = holder === this ? batch.subarray(0, batched) : this.backlog;
    if (holder === this) [holder, batched] = [undefined, 0];
    this.backlog = undefined;
    if (!bytes) return;
    const deadline = performance.now() + ms;
    contain("a session lost some output", () => {
      const taken = this.terminal.write(bytes, () => performance.now() > deadline);
      if (taken < bytes.length) this.backlog = bytes.slice(taken);
    });
  }
}
