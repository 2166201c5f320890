/** `mux a capture`. */

import { ansiText, plainText } from "../../term/painting/dump.ts";
import { printResult } from "../report.ts";
import { type VerbOptions, withSession } from "./target.ts";

/** Rows asked for at a time. */
const BATCH_ROWS = 1000;

/** Prints the screen, after the history if that is wanted. */
export function capture(
  name: string,
  options: VerbOptions & { scrollback?: boolean; ansi?: boolean },
): Promise<void> {
  const format = options.ansi ? ansiText : plainText;
  return withSession(name, options, { wants: "none" }, async (attachment) => {
    const first = await attachment.rows(0, BATCH_ROWS, options.scrollback ? "all" : "screen");
    const lines = first.rows.map(format);
    while (lines.length < first.length) {
      const { rows } = await attachment.rows(lines.length, BATCH_ROWS);
      if (rows.length === 0) break;
      lines.push(...rows.map(format));
    }
    printResult(options.json, { lines, cursor: first.cursor, ...first.size }, lines);
  });
}
