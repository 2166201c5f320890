/** From a terminal to the output that is saved of it, and back. */

import { toBytes } from "../../term/bytes.ts";
import type { Block } from "../../term/history/block.ts";
import { packBlocks } from "../../term/history/block_writer.ts";
import { packRows, unpackRows } from "../../term/history/row_codec.ts";
import { ImageStore } from "../../term/images/image_store.ts";
import { drawText } from "../../term/painting/text.ts";
import { BOLD, CELL_WORDS, DIM, plainPen, type Size } from "../../term/screen/cell.ts";
import { Row } from "../../term/screen/row.ts";
import { printable } from "../../term/screen/unicode.ts";
import { Terminal } from "../../term/terminal.ts";
import type { Output } from "./format.ts";
import { imagesToSave } from "./images.ts";

/** The history and the main screen. What a full-screen program shows is left out. */
export function outputOf({ screen, imageStore }: Terminal): Output {
  const { cols, rows, page, history } = screen, lines = page === 1 ? screen.covered : screen.lines;
  const { x, y } = page === 1 ? screen.saved[0] : screen;
  return {
    size: { cols, rows },
    cursor: { x, y },
    screen: packRows(lines),
    history: history.wholeBlocks(),
    clears: history.clears,
    images: imageStore && imagesToSave(imageStore, history.wholeBlocks(), lines),
  };
}

/** What stands in the history where a block could not be read. */
export function gapBlock(): Block {
  const text = "[mux: some saved lines are damaged]", row = new Row(text.length);
  drawText(row, 0, row.cols, text, plainPen());
  return packBlocks([row])[0];
}

/** A terminal that shows `output`, or nothing, at `size`. It keeps `limit` lines. */
export function terminalOf(output: Output | undefined, size: Size, limit?: number): Terminal {
  const terminal = new Terminal(output?.size ?? size, limit), { screen } = terminal;
  terminal.cellSize = size.cell ?? terminal.cellSize;
  if (!output) return terminal;
  unpackRows(output.screen, screen.cols, screen.rows).forEach((row, y) => screen.lines[y] = row);
  screen.history.adopt(output.history);
  const parts = output.images?.parts.values();
  terminal.imageStore = parts &&
    ImageStore.resume(output.images!.fields, () => parts.next().value!);
  screen.moveTo(output.cursor.x, output.cursor.y);
  terminal.resize(size);
  return terminal;
}

/** Ends the old output with a dividing line, and puts `remarks` under that. */
export function ruleOff(terminal: Terminal, when: Date, remarks: readonly string[]): void {
  const { screen } = terminal, last = screen.lines.findLastIndex((row) => row.textEnd() > 0);
  const local = new Date(when.getTime() - when.getTimezoneOffset() * 60_000);
  const label = `── restored ${local.toISOString().slice(0, 16).replace("T", " ")} ──`;
  const lines = [label, ...remarks.map(printable)];
  screen.moveTo(0, Math.max(0, last));
  if (last >= 0) screen.lines[last].wrapped = false;
  terminal.write(toBytes(`${last < 0 ? "" : "\n"}\x1b[2m${lines.join("\r\n")}\x1b[m\r\n`));
}

export function dim({ screen }: Terminal): void {
  for (const { cells, used } of screen.lines) {
    for (let at = 0; at < used * CELL_WORDS; at += CELL_WORDS) {
      if (cells[at] !== 0) cells[at + 1] = cells[at + 1] & ~BOLD | DIM;
    }
  }
}
