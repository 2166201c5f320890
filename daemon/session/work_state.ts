/** Where a session's work stands in git. */

import type { Work } from "../../wire/protocol.ts";
import { readWork } from "../os/git.ts";

export class WorkState {
  current: Work = {};
  /** Only the latest counts. */
  #reads = 0;

  constructor(readonly changed: () => void) {}

  async read(folder: string | undefined, countsChanges: boolean): Promise<void> {
    const read = ++this.#reads, isLatest = (): boolean => read === this.#reads;
    if (folder === undefined) return;
    const work = await readWork(folder, countsChanges, isLatest);
    if (!isLatest() || JSON.stringify(work) === JSON.stringify(this.current)) return;
    this.current = work;
    this.changed();
  }
}
