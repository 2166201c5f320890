/** Passes output on as a terminal shows it: a synchronised update only once it is whole. */

import { Buffer } from "node:buffer";

const BEGIN = "\x1b[?2026h", END = "\x1b[?2026l";

export class WholeFrames {
  #held = Buffer.alloc(0);

  constructor(readonly show: (bytes: Uint8Array) => void) {}

  write(bytes: Uint8Array): void {
    const all = Buffer.concat([this.#held, bytes]), begin = all.lastIndexOf(BEGIN);
    const end = begin > all.lastIndexOf(END) ? begin : all.length;
    this.#held = all.subarray(end);
    if (end > 0) this.show(all.subarray(0, end));
  }

  /** Nothing more will come. */
  flush(): void {
    this.show(this.#held);
  }
}
