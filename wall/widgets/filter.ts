/** Fuzzy filtering of a list. */

import fuzzysort from "fuzzysort";
import type { ListRow } from "./popup.ts";

/** What a match in a row's notes is worth, beside one in its label. */
const NOTES_WEIGHT = 0.6;

/** The rows that match `filter`, best first, and equals in their own order. */
export function filterRows<R extends ListRow>(rows: R[], filter: string, withNotes = false): R[] {
  if (filter.trim() === "") return rows;
  const targets = rows.map((row, index) => ({
    index,
    label: row.label,
    notes: withNotes ? row.notes.join(" ") : "",
  }));
  return fuzzysort.go(filter, targets, { keys: ["label", "notes"], limit: 0, threshold: 0 })
    .map((match) => ({
      index: match.obj.index,
      score: Math.max(match[0].score, match.score * NOTES_WEIGHT),
    }))
    .sort((a, b) => b.score - a.score || a.index - b.index).map(({ index }) => rows[index]);
}
