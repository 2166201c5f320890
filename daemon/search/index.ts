/** A transcript as text, and regular expressions over it. */

import { ByteWriter, toText } from "../../term/bytes.ts";
import { unpackText } from "../../term/history/row_codec.ts";
import { type RowBlock, Transcript } from "../../term/history/transcript.ts";
import type { Result } from "../../wire/protocol.ts";

/** Matches sent on each side of the one found, for highlighting. */
const NEARBY_MATCHES = 400;
/** Text in one answer to `grep`: escaped for JSON, it still fits a frame. */
const MAX_GREP_CHARACTERS = 512 * 1024;

/** A row, and a UTF-16 offset into its text. */
export interface Place {
  row: number;
  offset: number;
}

/** The index of the first item that is at least `value`. */
function lowerBound(sorted: ArrayLike<number>, value: number): number {
  let low = 0, high = sorted.length;
  while (low < high) {
    const middle = low + high >> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The next match that is not empty. */
function nextMatch(pattern: RegExp, line: string): RegExpExecArray | null {
  let match;
  while ((match = pattern.exec(line))?.[0] === "") pattern.lastIndex++;
  return match;
}

function firstMatch(pattern: RegExp, line: string): RegExpExecArray | null {
  pattern.lastIndex = 0;
  return nextMatch(pattern, line);
}

/** Searches whole lines, however they are wrapped. */
export class TextIndex {
  readonly #text: string;
  readonly #rowStarts: Int32Array;

  constructor(blocks: readonly RowBlock[]) {
    const transcript = new Transcript(blocks);
    const out = new ByteWriter(blocks.reduce((sum, block) => sum + block.bytes.length, 0));
    this.#rowStarts = new Int32Array(transcript.length);
    let units = 0, row = 0;
    for (const packed of transcript.packedRows(0, transcript.length)) {
      this.#rowStarts[row++] = units;
      const from = out.length;
      unpackText(packed, out);
      units += out.length - from;
      for (let at = from, bytes = out.bytes; at < out.length; at++) {
        if (bytes[at] >= 0x80) units += bytes[at] < 0xc0 ? -1 : bytes[at] >= 0xf0 ? 1 : 0;
      }
    }
    this.#text = toText(out.view());
  }

  /** The first match before `from`, or from it on, wrapping at the ends; and those around it. */
  seek(pattern: RegExp, from: Place, backward: boolean): Result<"search"> {
    const position = (this.#rowStarts[from.row] ?? Infinity) + from.offset;
    // Nothing is kept for each match: a full history can hold a hundred million.
    const lineStarts: number[] = [], totals: number[] = [];
    let total = 0, earlier = 0;
    this.#eachLine((line, start) => {
      const before = total;
      for (let match = firstMatch(pattern, line); match; match = nextMatch(pattern, line)) {
        total++;
        if (start + match.index < position) earlier++;
      }
      if (total > before) {
        lineStarts.push(start);
        totals.push(total);
      }
      return true;
    });
    const index = total === 0 ? 0 : (earlier + (backward ? total - 1 : 0)) % total;
    const first = Math.max(0, index - NEARBY_MATCHES);
    const end = Math.min(total, index + NEARBY_MATCHES);
    const matches: Result<"search">["matches"] = [];
    for (let i = lowerBound(totals, first + 1); first + matches.length < end; i++) {
      const start = lineStarts[i], line = this.#lineAt(start).trimEnd();
      let match = firstMatch(pattern, line);
      for (let n = totals[i - 1] ?? 0; match && n < end; n++, match = nextMatch(pattern, line)) {
        if (n < first) continue;
        const last = this.#placeOf(start + pattern.lastIndex - 1);
        matches.push({ start: this.#placeOf(start + match.index), last });
      }
    }
    return { total, index, first, matches };
  }

  /** The matching lines from row `from` on. If they do not fit, `next` is where to go on. */
  grep(pattern: RegExp, from: number): Result<"grep"> {
    const result: Result<"grep"> = { lines: [] };
    let size = 0;
    this.#eachLine((text, start) => {
      pattern.lastIndex = 0;
      if (!pattern.test(text)) return true;
      const { row } = this.#placeOf(start);
      if (size > MAX_GREP_CHARACTERS) result.next = row;
      else result.lines.push({ row, text: text.slice(0, MAX_GREP_CHARACTERS) });
      size += text.length + 24;
      return result.next === undefined;
    }, this.#rowStarts[from] ?? Infinity);
    return result;
  }

  #eachLine(visit: (line: string, start: number) => boolean, start = 0): void {
    while (start < this.#text.length) {
      const line = this.#lineAt(start);
      if (!visit(line.trimEnd(), start)) return;
      start += line.length + 1;
    }
  }

  #lineAt(start: number): string {
    const end = this.#text.indexOf("\n", start);
    return this.#text.slice(start, end < 0 ? undefined : end);
  }

  #placeOf(position: number): Place {
    const row = lowerBound(this.#rowStarts, position + 1) - 1;
    return { row, offset: position - this.#rowStarts[row] };
  }
}
