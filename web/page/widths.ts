/** Has xterm.js measure text exactly as the daemon does, so that no row comes out longer there. */

import type { IUnicodeVersionProvider } from "@xterm/xterm";
import { codeWidth, joins, MAY_JOIN, traitsOf, widens } from "../../term/screen/unicode.ts";

/** xterm.js packs whether a character joins the cell before, then the cell's width. */
const JOINED = 1, WIDTH_SHIFT = 1;

/** One for each terminal, because it remembers the cluster that is being printed. */
export function daemonWidths(): IUnicodeVersionProvider {
  let first = 0, last = 0;
  return {
    version: "mux",
    wcwidth: (code) => codeWidth(code) as 0 | 1 | 2,
    charProperties(code: number, preceding: number): number {
      const width = codeWidth(code), before = preceding >> WIDTH_SHIFT;
      const mayJoin = before > 0 && (width === 0 || (traitsOf(code) & MAY_JOIN) !== 0);
      const joined = mayJoin && joins(first, last, !(preceding & JOINED), code);
      last = code;
      if (joined) return (widens(first, code) ? 2 : before) << WIDTH_SHIFT | JOINED;
      first = code;
      return width << WIDTH_SHIFT;
    },
  };
}
