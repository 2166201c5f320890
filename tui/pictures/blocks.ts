/** Pictures as coloured half blocks, which any terminal can show. */

import { cellsOf } from "../../term/images/laying.ts";
import { NO_EXTRA, RGB } from "../../term/screen/cell.ts";
import type { PictureOutput, Stage } from "./output.ts";
import { patchesOf, type ShownRun } from "./patches.ts";

const UPPER_HALF = 0x2580;
const CELL = { width: 1, height: 2 };

export class BlockOutput implements PictureOutput {
  readonly farewell = "";

  draw(runs: readonly ShownRun[], { renderer, painter, paper }: Stage): string {
    for (const patch of patchesOf(runs)) {
      const picture = renderer.picture(patch),
        pixels = picture && renderer.print(patch, picture, "rgba", CELL, paper);
      if (!pixels) continue;
      const colourAt = (x: number, y: number): number => {
        const at = (y * patch.count + x) * 4;
        return RGB | pixels[at] << 16 | pixels[at + 1] << 8 | pixels[at + 2];
      };
      const { cols, rows } = cellsOf(picture.area);
      for (let y = 0; y < Math.min(patch.rows, rows - patch.row); y++) {
        for (let x = 0; x < Math.min(patch.count, cols - patch.col); x++) {
          painter.edit(patch.y + y).put(patch.x + x, UPPER_HALF, {
            fg: colourAt(x, 2 * y),
            bg: colourAt(x, 2 * y + 1),
            extra: NO_EXTRA,
          });
        }
      }
    }
    return "";
  }
}
