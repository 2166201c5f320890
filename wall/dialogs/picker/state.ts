/** What each key does in the picker. */

import { byPlace, formatKey, type Key } from "../../../term/input/keys.ts";
import { cancels, editLine, pasteInto, stepOf } from "../../widgets/line_edit.ts";
import type { PickerRow } from "./rows.ts";

export interface PickerState {
  /** The host whose sessions are listed; undefined at the level of hosts. */
  host: string | undefined;
  /** The highlighted row's id, so that the highlight stays on it while the list changes. */
  selected: string;
  filter: string;
  /** The host line being typed. */
  draft: string;
  typing: "nothing" | "filter" | "host";
}

export type PickerEffect =
  | { kind: "close" }
  | { kind: "open host"; host: string }
  | { kind: "add host"; line: string }
  | { kind: "forget"; host: string }
  /** With no host listed, the session is a local one. */
  | { kind: "create"; host: string | undefined }
  | { kind: "join"; host: string; id: string }
  | { kind: "end"; host: string; id: string };

export const AT_HOSTS: PickerState = {
  host: undefined,
  selected: "",
  filter: "",
  draft: "",
  typing: "nothing",
};

type Outcome = [PickerState, PickerEffect?];

/** The index of the highlighted row. */
export function selectedIndex(state: PickerState, rows: readonly PickerRow[]): number {
  return Math.max(0, rows.findIndex((row) => row.id === state.selected));
}

/** If the highlighted row has left, the highlight stays at its place instead of jumping to the top. */
export function keepPlace(
  state: PickerState,
  before: readonly PickerRow[],
  rows: readonly PickerRow[],
): PickerState {
  const isSelected = (row: PickerRow): boolean => row.id === state.selected;
  const index = before.findIndex(isSelected);
  if (index < 0 || rows.some(isSelected)) return state;
  return { ...state, selected: (rows[index] ?? rows.at(-1))?.id ?? "" };
}

function enter(state: PickerState, row: PickerRow | undefined): Outcome {
  if (state.host === undefined) {
    return row ? [{ ...AT_HOSTS, host: row.id }, { kind: "open host", host: row.id }] : [state];
  }
  const { host } = state;
  return [state, row ? { kind: "join", host, id: row.id } : { kind: "open host", host }];
}

function back(state: PickerState): Outcome {
  if (state.filter !== "" || state.typing !== "nothing") {
    return [{ ...state, filter: "", typing: "nothing" }];
  }
  return state.host === undefined
    ? [state, { kind: "close" }]
    : [{ ...AT_HOSTS, selected: state.host }];
}

function command(state: PickerState, name: string, row: PickerRow | undefined): Outcome {
  const { host } = state;
  if (name === "/") return [{ ...state, typing: "filter" }];
  if (name === "q") return [state, { kind: "close" }];
  if (name === "c") return [state, { kind: "create", host: host ?? row?.id }];
  if (name === "a" && host === undefined) return [{ ...state, typing: "host", draft: "" }];
  if ((name === "Left" || name === "h") && host !== undefined) return back(state);
  if ((name === "Right" || name === "l") && host === undefined) return enter(state, row);
  if (name !== "x" || !row) return [state];
  return [
    state,
    host === undefined ? { kind: "forget", host: row.id } : { kind: "end", host, id: row.id },
  ];
}

/** The picker after `key`, given the rows on show. */
export function pressKey(state: PickerState, key: Key, rows: readonly PickerRow[]): Outcome {
  const name = formatKey(state.typing === "nothing" ? byPlace(key) : key),
    index = selectedIndex(state, rows);
  const isEnter = name === "Enter" || name === "C-j";
  if (cancels(key)) return back(state);
  if (state.typing === "host") {
    if (!isEnter) return [{ ...state, draft: editLine(state.draft, key) }];
    return state.draft.trim() === ""
      ? back(state)
      : [state, { kind: "add host", line: state.draft }];
  }
  const step = stepOf(name, state.typing !== "nothing");
  if (step) {
    const selected = rows[Math.max(0, Math.min(rows.length - 1, index + step))]?.id ?? "";
    return [{ ...state, selected }];
  }
  if (isEnter) return enter(state, rows[index]);
  if (state.typing === "filter") {
    return [{ ...state, filter: editLine(state.filter, key), selected: "" }];
  }
  return command(state, name, rows[index]);
}

/** The picker after a paste, which is text and never a command. */
export function pasteText(state: PickerState, text: string): PickerState {
  if (state.typing === "host") return { ...state, draft: pasteInto(state.draft, text) };
  return state.typing === "filter" ? { ...state, filter: pasteInto(state.filter, text) } : state;
}
