/** Renders Ink components off-screen, into rows of cells. */

import { renderToString } from "ink";
import type { ReactElement } from "react";
import { toBytes } from "../../term/bytes.ts";
import { MAX_SIZE } from "../../term/screen/cell.ts";
import type { Row } from "../../term/screen/row.ts";
import { Terminal } from "../../term/terminal.ts";

/** `element`, laid out in at most `cols` columns. */
export function renderRows(element: ReactElement, cols: number): Row[] {
  const lines = renderToString(element, { columns: cols }).split("\n").slice(0, MAX_SIZE.rows);
  const terminal = new Terminal({ cols, rows: lines.length }, 0);
  terminal.write(toBytes(`\x1b[?7l${lines.join("\r\n")}`));
  return terminal.screen.lines;
}
