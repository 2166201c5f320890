/** The layouts that `undo` steps back through: a numbered file for each, the present one last. */

import * as v from "valibot";
import { makeFolder, namesIn, removeQuietly } from "../../system/paths.ts";

/** Besides the present one. */
export const MAX_UNDO_STEPS = 50;

const Version = v.object({
  layout: v.string(),
  /** The host that was forgotten on the way to this layout. */
  forgot: v.optional(v.string()),
});
export type Version = v.InferOutput<typeof Version>;

/** Moving the focus is no step, nor is giving a pane its ids. */
function looksSame(a: string, b: string): boolean {
  const plain = (text: string): string => text.replace(/^ *(focus \d+|current|id .*)\n/gm, "");
  return plain(a) === plain(b);
}

/** It reads the folder once, so make one for each time that the lock is held. */
export class UndoLog {
  readonly #numbers: number[];

  /** `rewrite` puts a layout of an earlier format in the present one. */
  constructor(readonly folder: string, readonly rewrite: (layout: string) => string) {
    this.#numbers = namesIn(this.folder).map(Number).filter(Number.isInteger).sort((a, b) => a - b);
  }

  /** Adds `version`. It takes the place of the newest if it `replaces` that, or looks the same. */
  async record(version: Version, replaces = false): Promise<void> {
    const newest = this.#read(-1);
    if (!version.forgot && newest?.layout === version.layout) return;
    const inPlace = newest !== undefined &&
      (replaces || (!version.forgot && looksSame(this.rewrite(newest.layout), version.layout)));
    if (!inPlace) this.#numbers.push((this.#numbers.at(-1) ?? 0) + 1);
    const text = JSON.stringify(inPlace ? { ...newest, layout: version.layout } : version);
    makeFolder(this.folder);
    await Deno.writeTextFile(`${this.folder}/${this.#numbers.at(-1)}`, text, { mode: 0o600 });
    while (this.#numbers.length > MAX_UNDO_STEPS + 1) {
      removeQuietly(`${this.folder}/${this.#numbers.shift()}`);
    }
  }

  /** The layout before the present one, and the host that was forgotten since; undefined at the start. */
  previous(): Version | undefined {
    const before = this.#read(-2);
    return before && { layout: before.layout, forgot: this.#read(-1)?.forgot };
  }

  /** Makes the previous layout the present one. */
  pop(): void {
    removeQuietly(`${this.folder}/${this.#numbers.pop()}`);
  }

  /** A file that a crash has torn is dropped. */
  #read(index: number): Version | undefined {
    for (let number; (number = this.#numbers.at(index)) !== undefined;) {
      try {
        return v.parse(Version, JSON.parse(Deno.readTextFileSync(`${this.folder}/${number}`)));
      } catch {
        removeQuietly(`${this.folder}/${this.#numbers.splice(index, 1)}`);
      }
    }
  }
}
