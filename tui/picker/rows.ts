/** What the picker lists. */

import fuzzysort from "fuzzysort";
import type { HostStatus } from "../../wire/link.ts";
import type { SessionInfo } from "../../wire/protocol.ts";

/** One line of the list. */
export interface PickerRow {
  /** The host's line or the session's name. */
  id: string;
  label: string;
  notes: string[];
}

function summarise(status: HostStatus): string[] {
  if (status.kind === "connecting") return ["connecting"];
  if (status.kind === "silent") return ["unreachable", status.reason];
  const count = status.listing.sessions.length;
  return [count === 0 ? "no sessions" : count === 1 ? "1 session" : `${count} sessions`];
}

/** A host and its last answer. */
export function hostRow(line: string, status: HostStatus): PickerRow {
  const marks = status.kind === "answered"
    ? status.listing.sessions.flatMap(({ mark }) => mark ? `[${mark.kind}]` : [])
    : [];
  return { id: line, label: line, notes: [...summarise(status), ...new Set(marks)] };
}

/** A session of a daemon. */
export function sessionRow(
  { name, clients, title, mark }: SessionInfo,
  onWall: boolean,
): PickerRow {
  const notes = [
    mark ? `[${mark.kind}]` : "",
    onWall ? "on this wall" : "",
    clients === undefined ? "" : `${clients} client(s)`,
    title,
  ];
  return { id: name, label: name, notes: notes.filter((note) => note !== "") };
}

/** The rows whose labels match `filter`, best first. */
export function filterRows(rows: PickerRow[], filter: string): PickerRow[] {
  if (filter === "") return rows;
  return fuzzysort.go(filter, rows, { key: "label", limit: 0, threshold: 0 }).map((match) =>
    match.obj
  );
}
