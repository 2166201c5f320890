/** Putting a picture's cells on a screen, and taking them off. */

import { MAX_SIZE, type Size } from "../screen/cell.ts";
import type { PictureRun } from "../screen/row.ts";
import type { Screen } from "../screen/screen.ts";
import type { Box } from "./picture.ts";

/** The cells that `area` touches, as many as a screen can have. */
export function cellsOf({ x, y, width, height }: Box): Size {
  const whole = (cells: number, most: number): number =>
    Math.max(1, Math.min(Math.ceil(cells - 0.001), most));
  return { cols: whole(x + width, MAX_SIZE.cols), rows: whole(y + height, MAX_SIZE.rows) };
}

/**
 * Lays picture `id` from the cursor, which goes down to its last row, scrolling if need be. With
 * `stays`, the cursor does not move and the screen's foot cuts it. One that `isBehind` spares text.
 */
export function lay(
  screen: Screen,
  id: number,
  { cols, rows }: Size,
  { stays = false, isBehind = false } = {},
): void {
  const { column: x, y } = screen, count = Math.min(cols, screen.cols - x);
  for (let row = 0; row < rows && !(stays && y + row >= screen.rows); row++) {
    if (row > 0 && !stays) screen.index();
    const line = screen.lines[stays ? y + row : screen.y];
    if (!isBehind) line.putPicture({ x, count, id, row, col: 0 });
    for (let col = 0; isBehind && col < count; col++) {
      if (line.textAt(x + col).trim() === "" && !line.isTail(x + col)) {
        line.putPicture({ x: x + col, count: 1, id, row, col });
      }
    }
  }
}

/** The runs of every picture on the screen, each with its row. */
export function runsOn({ lines }: Screen): (PictureRun & { y: number })[] {
  return lines.flatMap((line, y) => line.pictureRuns().map((run) => ({ ...run, y })));
}

/** Gives the cells of each picture in `heirs` to its heir, or blanks them if that is 0. */
export function replaceOn(screen: Screen, heirs: ReadonlyMap<number, number>): void {
  for (const line of heirs.size > 0 ? [...screen.lines, ...screen.covered] : []) {
    for (const run of line.pictureRuns()) {
      const id = heirs.get(run.id);
      if (id) line.putPicture({ ...run, id });
      else if (id === 0) line.erase(run.x, run.x + run.count, 0);
    }
  }
}
