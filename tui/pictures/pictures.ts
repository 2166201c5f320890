/** The pictures on the terminal. This is loaded when the first of them shows. */

import { covers, type Rect } from "../../state/layout/geometry.ts";
import { Timer } from "../../system/clock.ts";
import type { Painter } from "../../term/painting/painter.ts";
import { DEFAULT_CELL_SIZE } from "../../term/screen/cell.ts";
import type { Viewer } from "../../wall/viewer/viewer.ts";
import type { Abilities } from "../abilities.ts";
import { BlockOutput } from "./blocks.ts";
import { KittyOutput } from "./kitty.ts";
import type { PictureOutput } from "./output.ts";
import { ImageRenderer } from "./renderer.ts";
import { SixelOutput } from "./sixel.ts";

const OUTPUTS = { kitty: KittyOutput, sixel: SixelOutput, blocks: BlockOutput };

/** `answer` is the terminal's to OSC 11. */
function paperOf(answer = ""): number {
  return answer.slice(4).split("/").reduce(
    (rgb, hex) => rgb << 8 | (parseInt(hex.padEnd(2, hex).slice(0, 2), 16) || 0),
    0,
  );
}

export class Pictures {
  /** The last frame had some, which a scroll of the terminal would move behind the output's back. */
  areShown = false;
  readonly #renderer: ImageRenderer;
  readonly #again: Timer;
  #output: PictureOutput | undefined;

  /** `wake` asks for a frame. */
  constructor(wake: () => void) {
    this.#renderer = new ImageRenderer(wake);
    this.#again = new Timer(wake);
  }

  /** What takes them all off the terminal. The next frame starts afresh. */
  clear(): string {
    const farewell = this.#output?.farewell ?? "";
    this.#output = undefined;
    return farewell;
  }

  /** Call it when the frame is drawn and not yet flushed. Returns what to write after that. */
  draw(
    painter: Painter,
    viewer: Viewer,
    way: keyof typeof OUTPUTS,
    { colours }: Abilities,
    previewed: Rect | undefined,
  ): string {
    const { arrangement: { layers }, options: { size: { cell = DEFAULT_CELL_SIZE } } } = viewer;
    const runs = painter.wanted.flatMap((line, y) =>
      line.pictureRuns().flatMap((run) => {
        const cell = { x: run.x, y };
        const pane = previewed && covers(previewed, cell)
          ? viewer.popup?.preview
          : layers.findLast(({ body }) => covers(body, cell))?.pane;
        return pane ? { ...run, y, pane } : [];
      })
    );
    this.areShown = runs.length > 0;
    this.#renderer.nextFrame();
    const stage = {
      renderer: this.#renderer,
      painter,
      cell,
      paper: paperOf(colours[11]),
      again: () => this.#again.ensure(0),
    };
    return (this.#output ??= new OUTPUTS[way]()).draw(runs, stage);
  }
}
