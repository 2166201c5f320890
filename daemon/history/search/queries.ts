/** Searching a whole transcript, a part at a time. */

import { Transcript } from "../../../term/history/transcript.ts";
import type { Result } from "../../../wire/protocol.ts";
import { type Answers, MAX_GREP_CHARACTERS, type Place, type Query } from "./index.ts";

/** Matches sent on each side of the one found, for highlighting. */
const NEARBY_MATCHES = 400;
const PART_BYTES = 512 * 1024;
/** A part ends with a line, unless that line is this long. */
export const MAX_SEARCHED_LINE_BYTES = 8 * 1024 * 1024;

/** Has a query about some blocks answered. */
export type Ask = <Q extends Query>(
  part: Transcript,
  pattern: RegExp,
  query: Q,
) => Promise<Answers[Q["kind"]]>;

interface Part {
  transcript: Transcript;
  /** Its rows in the whole. */
  from: number;
  to: number;
}

function* partsOf(whole: Transcript): Generator<Part> {
  const { blocks, cols } = whole;
  for (let first = 0, end = 0, weight = 0; end < blocks.length;) {
    const block = blocks[end++];
    weight += block.weight;
    const isFull = weight >= (block.endsMidLine ? MAX_SEARCHED_LINE_BYTES : PART_BYTES);
    if (!isFull && end < blocks.length) continue;
    const transcript = new Transcript(blocks.slice(first, end), cols);
    yield { transcript, from: whole.startOf(first), to: whole.startOf(end) };
    [first, weight] = [end, 0];
  }
}

/** The first match before `from`, or from it on, wrapping at the ends; and those around it. */
export async function seek(
  ask: Ask,
  whole: Transcript,
  pattern: RegExp,
  from: Place,
  backward: boolean,
): Promise<Result<"search">> {
  const counted: { part: Part; before: number; total: number }[] = [];
  let total = 0, earlier = 0;
  for (const part of partsOf(whole)) {
    const isInside = part.from <= from.row && from.row < part.to;
    const before = isInside ? { ...from, row: from.row - part.from } : undefined;
    const found = await ask(part.transcript, pattern, { kind: "count", before });
    counted.push({ part, before: total, total: found.total });
    total += found.total;
    earlier += part.to <= from.row ? found.total : found.earlier;
  }
  const index = total === 0 ? 0 : (earlier + (backward ? total - 1 : 0)) % total;
  const first = Math.max(0, index - NEARBY_MATCHES), end = Math.min(total, index + NEARBY_MATCHES);
  const matches: Result<"search">["matches"] = [];
  for (const { part, before, total } of counted) {
    const skip = Math.max(0, first - before), take = Math.min(total, end - before) - skip;
    if (take <= 0) continue;
    const inWhole = ({ row, offset }: Place): Place => ({ row: row + part.from, offset });
    for (
      const { start, last } of await ask(part.transcript, pattern, { kind: "places", skip, take })
    ) {
      matches.push({ start: inWhole(start), last: inWhole(last) });
    }
  }
  return { total, index, first, matches };
}

/** The matching lines from row `from` on. If they do not fit one answer, `next` is where to go on. */
export async function grep(
  ask: Ask,
  whole: Transcript,
  pattern: RegExp,
  from: number,
): Promise<Result<"grep">> {
  const lines: Result<"grep">["lines"] = [];
  let size = 0;
  for (const part of partsOf(whole)) {
    if (part.to <= from) continue;
    if (size > MAX_GREP_CHARACTERS / 4) return { lines, next: part.from };
    const query = { kind: "grep", from: Math.max(0, from - part.from) } as const;
    const found = await ask(part.transcript, pattern, query);
    for (const { row, text } of found.lines) {
      lines.push({ row: row + part.from, text });
      size += text.length + 24;
    }
    if (found.next !== undefined) return { lines, next: found.next + part.from };
  }
  return { lines };
}
