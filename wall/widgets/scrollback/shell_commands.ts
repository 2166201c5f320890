/** The commands in a transcript, as their shells have marked them. */

import type { Point } from "../../../term/screen/cell.ts";
import {
  COLUMN_SHIFT,
  ENDED,
  OUTPUT,
  PROMPT,
  type RowNote,
  STATUS_SHIFT,
} from "../../../term/screen/prompt.ts";
import type { Pages } from "./pages.ts";
import { columnAt } from "./selection.ts";

/** Its places are rows of the transcript. */
export interface ShellCommand {
  prompt: number;
  /** Where its output starts. */
  output?: number;
  /** Where that stops. */
  end?: Point;
  status?: number;
}

/** A prompt at which nothing was run is one too. */
function commandsOf(notes: readonly RowNote[]): ShellCommand[] {
  const commands: ShellCommand[] = [];
  for (const { row, note } of notes) {
    const last = commands.at(-1);
    // A prompt that takes the row of an empty output clears its mark.
    if (last && note & (OUTPUT | ENDED)) last.output ??= row;
    if (last && note & ENDED) {
      last.end ??= { x: note >> COLUMN_SHIFT, y: row };
      last.status ??= note >> STATUS_SHIFT & 255;
    }
    if (note & PROMPT) commands.push({ prompt: row });
  }
  return commands;
}

/** Those around one place at a time. */
export class ShellCommands {
  known: ShellCommand[] = [];
  /** The rows around which {@link known} is complete. */
  #sure = { from: 0, to: 0 };

  constructor(readonly pages: Pages) {}

  async around(near: number): Promise<ShellCommand[]> {
    const { attachment: { connection, channel }, shape: { length } } = this.pages;
    const isKnown = this.#sure.from <= near && near < this.#sure.to;
    if (isKnown) return this.known;
    const { notes, from, to } = await connection.request("notes", { attachment: channel, near });
    const quarter = notes.length >> 2;
    this.#sure = {
      from: from === 0 ? 0 : Math.min(near, notes[quarter].row),
      to: to >= length ? Infinity : Math.max(near + 1, notes.at(-1 - quarter)!.row),
    };
    return this.known = commandsOf(notes);
  }

  /** The output of the last command that starts at row `y` or above, and has run. */
  async outputAt(y: number): Promise<[Point, Point] | undefined> {
    const { pages } = this;
    const command = (await this.around(y)).findLast(({ prompt, output }) =>
      prompt <= y && output !== undefined
    );
    if (!command) return undefined;
    const first = { x: 0, y: command.output! },
      end = command.end ?? { x: 0, y: pages.shape.length };
    if (end.x > 0) return [first, { x: end.x - 1, y: end.y }];
    for (let y = end.y - 1; y >= first.y; y--) {
      const row = (await pages.fetch(y))!, text = row.text().trimEnd();
      // zsh puts a sign after output with no line end, and wraps to the next row.
      const length = text.length - (row.wrapped && /[%#]$/.test(text) ? 1 : 0);
      if (length > 0) return [first, { x: columnAt(row, length - 1), y }];
    }
  }
}
