/** Regular expressions over a part of a transcript. Lines match whole, however they are wrapped. */

import { ByteWriter, toText } from "../../../term/bytes.ts";
import { unpackText } from "../../../term/history/row_codec.ts";
import { lowerBound, type Transcript } from "../../../term/history/transcript.ts";
import type { Result } from "../../../wire/protocol.ts";

/** Text in one answer to `grep`: escaped for JSON, two of them still fit a frame. */
export const MAX_GREP_CHARACTERS = 256 * 1024;

/** A row, and a UTF-16 offset into its text. */
export interface Place {
  row: number;
  offset: number;
}

/** What can be asked about a part. Rows count from its start. */
export type Query =
  | { kind: "count"; before?: Place }
  | { kind: "places"; skip: number; take: number }
  | { kind: "grep"; from: number };

export interface Answers {
  /** `earlier` of the matches start before the place given. */
  count: { total: number; earlier: number };
  places: Result<"search">["matches"];
  grep: Result<"grep">;
}

/** Visits each line without its trailing blanks, and where it starts, until `visit` gives false. */
function eachLine(
  text: string,
  start: number,
  visit: (line: string, start: number) => boolean,
): void {
  while (start < text.length) {
    const found = text.indexOf("\n", start), end = found < 0 ? text.length : found;
    if (!visit(text.slice(start, end).trimEnd(), start)) return;
    start = end + 1;
  }
}

/** Visits both ends of each match that is not empty. Nothing is kept: there can be millions. */
function eachMatch(
  text: string,
  pattern: RegExp,
  visit: (start: number, end: number) => boolean,
): void {
  eachLine(text, 0, (line, start) => {
    pattern.lastIndex = 0;
    for (let match; (match = pattern.exec(line));) {
      if (match[0] === "") pattern.lastIndex++;
      else if (!visit(start + match.index, start + pattern.lastIndex)) return false;
    }
    return true;
  });
}

/** Finding rows means wrapping them, which is done only for a part that needs it. */
class RowIndex {
  readonly text: string;
  readonly #starts: Int32Array;

  constructor(transcript: Transcript) {
    const out = new ByteWriter();
    this.#starts = new Int32Array(transcript.length);
    let units = 0, row = 0;
    for (const packed of transcript.packedRows(0, transcript.length)) {
      this.#starts[row++] = units;
      const from = out.length;
      unpackText(packed, out);
      units += out.length - from;
      for (let at = from, bytes = out.bytes; at < out.length; at++) {
        if (bytes[at] >= 0x80) units += bytes[at] < 0xc0 ? -1 : bytes[at] >= 0xf0 ? 1 : 0;
      }
    }
    this.text = toText(out.view());
  }

  positionOf({ row, offset }: Place): number {
    return (this.#starts[row] ?? Infinity) + offset;
  }

  placeOf(position: number): Place {
    const row = lowerBound(this.#starts, position + 1) - 1;
    return { row, offset: position - this.#starts[row] };
  }
}

const scratch = new ByteWriter();

function textOf({ blocks }: Transcript): string {
  scratch.length = 0;
  for (const block of blocks) unpackText(block.content.bytes, scratch);
  return toText(scratch.view());
}

function count(part: Transcript, pattern: RegExp, before?: Place): Answers["count"] {
  const index = before && new RowIndex(part), position = index?.positionOf(before!) ?? 0;
  let total = 0, earlier = 0;
  eachMatch(index?.text ?? textOf(part), pattern, (start) => {
    total++;
    if (start < position) earlier++;
    return true;
  });
  return { total, earlier };
}

function places(part: Transcript, pattern: RegExp, skip: number, take: number): Answers["places"] {
  const index = new RowIndex(part), found: Answers["places"] = [];
  eachMatch(index.text, pattern, (start, end) => {
    if (skip-- <= 0) found.push({ start: index.placeOf(start), last: index.placeOf(end - 1) });
    return found.length < take;
  });
  return found;
}

function matchingLines(part: Transcript, pattern: RegExp, from: number): Answers["grep"] {
  const result: Answers["grep"] = { lines: [] };
  const matches = (line: string): boolean => (pattern.lastIndex = 0, pattern.test(line));
  let hasAny = false, size = 0;
  eachLine(textOf(part), 0, (line) => !(hasAny = matches(line)));
  if (!hasAny) return result;
  const index = new RowIndex(part);
  eachLine(index.text, index.positionOf({ row: from, offset: 0 }), (text, start) => {
    if (!matches(text)) return true;
    const { row } = index.placeOf(start);
    if (size > MAX_GREP_CHARACTERS) result.next = row;
    else result.lines.push({ row, text: text.slice(0, MAX_GREP_CHARACTERS) });
    size += text.length + 24;
    return result.next === undefined;
  });
  return result;
}

export function answer(
  part: Transcript,
  pattern: RegExp,
  query: Query,
): Answers[Query["kind"]] {
  if (query.kind === "count") return count(part, pattern, query.before);
  if (query.kind === "grep") return matchingLines(part, pattern, query.from);
  return places(part, pattern, query.skip, query.take);
}
