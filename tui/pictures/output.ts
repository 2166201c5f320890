/** One way of showing pictures on a terminal. */

import type { Painter } from "../../term/painting/painter.ts";
import type { PixelSize, Point } from "../../term/screen/cell.ts";
import type { ShownRun } from "./patches.ts";
import type { ImageRenderer } from "./renderer.ts";

export interface Stage {
  readonly renderer: ImageRenderer;
  readonly painter: Painter;
  readonly cell: PixelSize;
  /** The terminal's background, as `0xRRGGBB`. */
  readonly paper: number;
  /** There is more to write than one frame should hold. */
  again(): void;
}

export interface PictureOutput {
  /** Brings the terminal towards showing `runs`, and nothing else. Returns what to write after the frame's text. */
  draw(runs: readonly ShownRun[], stage: Stage): string;
  /** What takes all of its pictures off the terminal, where clearing that does not. */
  readonly farewell: string;
}

/** An echo waits behind no more of a picture than about this. */
export const FRAME_BYTES: number = 128 * 1024;

export function moveTo({ x, y }: Point): string {
  return `\x1b[${y + 1};${x + 1}H`;
}
