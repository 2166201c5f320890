/** Giving out a frozen transcript a piece at a time. */

import { ByteWriter, toText } from "../../term/bytes.ts";
import { unpackText } from "../../term/history/row_codec.ts";
import type { Transcript } from "../../term/history/transcript.ts";
import type { RowNote } from "../../term/screen/prompt.ts";
import type { Result } from "../../wire/protocol.ts";

/** Small enough not to hold up the other channels for long. */
const MAX_ANSWER_BYTES = 128 * 1024;

/** The packed rows from `from`, at most `count` of them. */
export function readRows(
  transcript: Transcript,
  from: number,
  count: number,
): Uint8Array {
  const out = new ByteWriter();
  for (const packed of transcript.packedRows(from, from + count)) {
    out.raw(packed);
    if (out.length > MAX_ANSWER_BYTES) break;
  }
  return out.view();
}

/** The text of the rows from `from`, each without its trailing blanks and ended by a newline. */
export function readPlainText(
  transcript: Transcript,
  from: number,
): { text: string; next: number } {
  const out = new ByteWriter(MAX_ANSWER_BYTES + 4096);
  let next = from, read = 0;
  for (const packed of transcript.packedRows(from, Infinity)) {
    const start = out.length;
    unpackText(packed, out);
    while (out.length > start && out.bytes[out.length - 1] <= 0x20) out.length--;
    out.u8(0x0a);
    next++;
    if ((read += packed.length + 8) > MAX_ANSWER_BYTES) break;
  }
  return { text: toText(out.view()), next };
}

/** On each side of the row that is asked about. */
const NOTES_WANTED = 256;

/** Fills `found` with the notes around row `near`, a block for each step. */
export function* gatherNotes(
  transcript: Transcript,
  near: number,
  found: Result<"notes">,
): Generator<void> {
  const all = new Map<number, RowNote>();
  for (const [step, side] of [[-1, "from"], [1, "to"]] as const) {
    let count = 0;
    for (const { notes, edge } of transcript.notesFrom(near, step)) {
      for (const note of notes) all.set(note.row, note);
      found[side] = edge;
      count += notes.filter(({ row }) => (row - near) * step > 0).length;
      if (count >= NOTES_WANTED) break;
      yield;
    }
  }
  found.notes = [...all.values()].sort((a, b) => a.row - b.row);
}
