/** Pictures as sixel. It is drawn into cells, and goes when the painter writes over them. */

import { toText } from "../../term/bytes.ts";
import { cellsOf } from "../../term/images/laying.ts";
import { SIXEL_BAND } from "../../term/images/picture.ts";
import { Animations } from "./animation.ts";
import { FRAME_BYTES, moveTo, type PictureOutput, type Stage } from "./output.ts";
import { includes, patchesOf, type ShownRun } from "./patches.ts";

/** A large picture goes in strips of about this many pixels, so that keys can echo between them. */
const STRIP_PIXELS = 200_000;
/** xterm drops an image that is wider or taller than this. */
const MAX_SIDE = 1000;

/** `run`, cut at each multiple of `cols` in its picture. */
function cutUp(run: ShownRun, cols: number): ShownRun[] {
  const count = cols - run.col % cols;
  if (count >= run.count) return [run];
  return [
    { ...run, count },
    ...cutUp({ ...run, x: run.x + count, col: run.col + count, count: run.count - count }, cols),
  ];
}

export class SixelOutput implements PictureOutput {
  readonly farewell = "";
  /** The runs that the terminal has, by row. */
  #drawn = new Map<number, ShownRun[]>();
  readonly #animations = new Animations();

  draw(seen: readonly ShownRun[], stage: Stage): string {
    const { renderer, cell, paper, painter: { size } } = stage;
    const isDrawn = (run: ShownRun): boolean =>
      run.y >= size.rows - 1 ||
      (this.#drawn.get(run.y)?.some((old) => includes(old, run)) ?? false);
    const cut = seen.flatMap((run) => cutUp(run, Math.floor(MAX_SIDE / cell.width)));
    const runs = this.#animations.steady(cut, stage.painter, isDrawn).sort((a, b) => a.y - b.y);
    const stripRows = ({ count }: ShownRun): number =>
      Math.max(
        1,
        Math.floor(Math.min(MAX_SIDE, STRIP_PIXELS / (count * cell.width)) / cell.height),
      );
    // Some terminals move the cursor below an image, which on the last row would scroll them.
    const missing = runs.filter((run) => !isDrawn(run) && run.y < size.rows - 1);
    this.#drawn = Map.groupBy(runs.filter(isDrawn), ({ y }) => y);
    let out = "";
    for (const whole of patchesOf(missing, stripRows)) {
      const picture = renderer.picture(whole);
      if (!picture) continue;
      const patch = {
        ...whole,
        count: Math.min(whole.count, cellsOf(picture.area).cols - whole.col),
      };
      const height = patch.rows * cell.height, isAtFoot = patch.y + patch.rows === size.rows - 1;
      const sixel = renderer.print(
        patch,
        picture,
        "sixel",
        cell,
        paper,
        isAtFoot ? height - height % SIXEL_BAND : height,
      );
      if (!sixel) continue;
      if (out.length > 0 && out.length + sixel.length > FRAME_BYTES) {
        stage.again();
        continue;
      }
      out += moveTo(patch) + toText(sixel);
      for (let i = 0; i < patch.rows; i++) {
        this.#drawn.getOrInsert(patch.y + i, []).push({
          ...whole,
          y: patch.y + i,
          row: patch.row + i,
        });
      }
    }
    if (out !== "" && this.#animations.areBehind) stage.again();
    return out;
  }
}
