/** What has been copied in one viewer. */

import { MAX_COPY_BYTES } from "./selection.ts";

const MAX_COPIES = 50;

export class Copies {
  /** The newest first. Together they are no larger than one copy may be. */
  all: string[] = [];

  add(text: string): void {
    let size = 0;
    this.all = [text, ...this.all.filter((old) => old !== text)].slice(0, MAX_COPIES)
      .filter(({ length }, i) => (size += length) <= MAX_COPY_BYTES || i === 0);
  }
}
