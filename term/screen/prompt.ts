/** What a shell's marks (OSC 133) leave on rows, as the bits of their notes. */

import type { Row } from "./row.ts";

/** A prompt starts here. */
export const PROMPT = 1;
/** Typing starts here. */
export const INPUT = 2;
/** A command's output starts here. */
export const OUTPUT = 4;
/** The command before has ended here. The eight bits from {@link STATUS_SHIFT} are its status, and those above the column. */
export const ENDED = 8;
export const STATUS_SHIFT = 8;
export const COLUMN_SHIFT = 16;

/** The note of a transcript's row. */
export interface RowNote {
  row: number;
  note: number;
}

export const SHELL_PHASES = ["unknown", "prompt", "running"] as const;
export type ShellPhase = typeof SHELL_PHASES[number];

/** A prompt that does not say where it ends is taken to have at most this many lines. */
const PROMPT_LINES = 3;

/** The first row of the last prompt, or -1 if that is not what `lines` end with. */
export function promptRowOf(lines: readonly Row[]): number {
  const start = lines.findLastIndex(({ note }) => note & (PROMPT | OUTPUT));
  if (start < 0 || lines[start].note & OUTPUT) return -1;
  const end = lines.findLastIndex((row) => row.textEnd() > 0);
  const input = lines.findLastIndex(({ note }) => note & INPUT);
  // A background job may have printed since.
  const breaks = lines.slice(Math.max(start, input), Math.max(0, end)).filter((row) =>
    !row.wrapped
  );
  return breaks.length < (input >= start ? 1 : PROMPT_LINES) ? start : -1;
}

/** What has been typed from column `x` of the last row of input, up to row `end`. */
export function inputOf(lines: readonly Row[], x: number, end: number): string | undefined {
  const start = lines.findLastIndex(({ note }, y) => y < end && note & (INPUT | OUTPUT));
  if (start < 0 || !(lines[start].note & INPUT)) return undefined;
  const shown = lines.slice(start, end).map((row, i) =>
    row.text(i ? 0 : x) + (row.wrapped ? "" : "\n")
  ).join("").trimEnd();
  // bash prints what an expansion of its history has come to, and `> ` before each further line.
  return shown.replace(/^\S?.*!.*\n(?!> )/, (line) => line.startsWith(" ") ? " " : "").replaceAll(
    "\n> ",
    "\n",
  );
}
