/** What tmux's commands keep: options, hooks, variables and buffers. It is in memory alone, as tmux's are. */

import * as v from "valibot";
import { MuxError } from "../../system/errors.ts";
import { Integer } from "../../term/numbers.ts";
import { BUFFER_NOTE, type CheckedParams, type Result } from "../../wire/protocol.ts";

export const MAX_NOTEBOOK_LENGTH: number = 32 * 1024 * 1024;
const MAX_NOTES = 50_000;
/** Of those that nobody has named. */
const MAX_BUFFERS = 50;

export const NotebookFields = v.object({
  notes: v.array(v.tuple([v.string(), v.string()])),
  buffers: Integer,
});
type SavedNotebook = v.InferOutput<typeof NotebookFields>;

export class Notebook {
  #notes: Map<string, string>;
  /** How many have been given a number for a name. */
  #buffers: number;

  constructor(saved?: SavedNotebook) {
    this.#notes = new Map(saved?.notes);
    this.#buffers = saved?.buffers ?? 0;
  }

  save(): SavedNotebook {
    return { notes: [...this.#notes], buffers: this.#buffers };
  }

  /** Whether some option's `NAME VALUE` matches, whoever has it. */
  hasOption(pattern: RegExp): boolean {
    return this.#notes.entries().some(([key, value]) =>
      key.startsWith("option ") && pattern.test(`${key.split(" ")[2]} ${value}`)
    );
  }

  /** Throws, and changes nothing, if that would pass a limit. */
  change({ changes, unlessSet, withBuffers }: CheckedParams<"notebook">): Result<"notebook"> {
    const wanted = changes.filter(([key]) => !unlessSet || !this.#notes.has(key));
    const notes = wanted.length > 0 ? new Map(this.#notes) : this.#notes;
    for (const [given, value] of wanted) {
      const key = given === BUFFER_NOTE ? `${BUFFER_NOTE}buffer${this.#buffers++}` : given;
      if (given === BUFFER_NOTE) {
        notes.delete(`${BUFFER_NOTE}buffer${this.#buffers - 1 - MAX_BUFFERS}`);
      }
      notes.delete(key);
      if (value !== null) notes.set(key, value);
    }
    if (
      notes.size > MAX_NOTES ||
      notes.entries().reduce((sum, [key, value]) => sum + key.length + value.length, 0) >
        MAX_NOTEBOOK_LENGTH
    ) {
      throw new MuxError("the limit of options and buffers is 32 MB");
    }
    this.#notes = notes;
    return {
      notes: [...notes].filter(([key]) => withBuffers || !key.startsWith(BUFFER_NOTE)),
      isChanged: wanted.length > 0,
    };
  }
}
