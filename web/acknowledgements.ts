/** Turning a daemon's receipts, which count a pane's input, into a page's own count of what it has typed. */

import type { Outbox } from "../wall/panes/outbox.ts";
import type { Receipt } from "../wire/protocol.ts";

/** More on its way than this is a paste, or a dead link. */
const MAX_ENTRIES = 256;

interface Entry {
  /** The page's count after this input. */
  typed: number;
  /** Where it ended in which pane's input. There is none if it went elsewhere, such as to a popup. */
  sent?: { outbox: Outbox; offset: number };
}

export class Acknowledgements {
  #entries: Entry[] = [];
  /** The page's count of bytes up to which the program has had time to answer. */
  #settled = 0;
  /** The page's count up to which its guesses cannot be trusted. */
  #doubted = 0;

  add(entry: Entry): void {
    if (this.#entries.push(entry) > MAX_ENTRIES) {
      this.#doubted = this.#settled = this.#entries.shift()!.typed;
    }
  }

  /** `receipt` is of `outbox`. */
  translate(outbox: Outbox, receipt: Receipt): Receipt {
    let received = this.#settled, isSettled = true, settled = 0;
    for (const { typed, sent } of this.#entries) {
      const offset = sent?.outbox === outbox ? sent.offset : 0;
      if (offset > receipt.received) break;
      received = typed;
      if (offset <= receipt.doubted) this.#doubted = typed;
      if ((isSettled &&= offset <= receipt.settled)) {
        [this.#settled, settled] = [typed, settled + 1];
      }
    }
    this.#entries.splice(0, settled);
    return { ...receipt, received, settled: this.#settled, doubted: this.#doubted };
  }
}
