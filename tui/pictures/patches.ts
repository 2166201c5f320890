/** Finding the rectangles of pictures among the cells that the terminal is to show. */

import type { Box } from "../../term/images/picture.ts";
import type { PictureRun } from "../../term/screen/row.ts";
import type { PictureSource } from "../../wall/widgets/pictures/image_cache.ts";

/** A run on row `y` of the terminal, which is `pane`'s. */
export interface ShownRun extends PictureRun {
  y: number;
  pane: PictureSource;
}

/** Such runs, one under another. */
export interface Patch extends ShownRun {
  rows: number;
}

/** The cells of its picture that `patch` shows. */
export function shownCellsOf({ col, row, count, rows }: Patch): Box {
  return { x: col, y: row, width: count, height: rows };
}

/** `runs` are in the order of their rows. A patch starts afresh at each multiple of `mostRows` in its picture. */
export function patchesOf(
  runs: readonly ShownRun[],
  mostRows: (run: ShownRun) => number = () => Infinity,
): Patch[] {
  const patches: Patch[] = [], open = new Map<string, Patch>();
  for (const run of runs) {
    const key = `${run.pane.id} ${run.id} ${run.x} ${run.count} ${run.col} ${run.y - run.row}`,
      above = open.get(key);
    if (above && above.y + above.rows === run.y && run.row % mostRows(run) !== 0) above.rows++;
    else open.set(key, patches[patches.push({ ...run, rows: 1 }) - 1]);
  }
  return patches;
}

/** Whether `whole`, a run of the same row, shows all that `part` does. */
export function includes(whole: ShownRun, part: ShownRun): boolean {
  return whole.pane === part.pane && whole.id === part.id && whole.row === part.row &&
    whole.col - whole.x === part.col - part.x && whole.x <= part.x &&
    whole.x + whole.count >= part.x + part.count;
}
