/** The standard 256-colour palette, and fitting a colour to a terminal that has fewer. */

import { BASIC, INDEXED, KIND_MASK, RGB } from "./cell.ts";

/** Bits of colour that a terminal can show. */
export type ColourDepth = 4 | 8 | 24;

// deno-fmt-ignore
const BASIC_COLOURS = [
  0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd, 0x00cdcd, 0xe5e5e5,
  0x7f7f7f, 0xff0000, 0x00ff00, 0xffff00, 0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff,
];

function cubeLevel(step: number): number {
  return step === 0 ? 0 : 55 + 40 * step;
}

function cubeStep(level: number): number {
  return level < 48 ? 0 : level < 115 ? 1 : Math.floor((level - 35) / 40);
}

/** xterm's `0xRRGGBB` for palette entry `index`. */
export function paletteColour(index: number): number {
  if (index < 16) return BASIC_COLOURS[index];
  if (index >= 232) return (8 + 10 * (index - 232)) * 0x010101;
  const cube = index - 16;
  return cubeLevel(Math.floor(cube / 36)) << 16 | cubeLevel(Math.floor(cube / 6) % 6) << 8 |
    cubeLevel(cube % 6);
}

function distance(a: number, b: number): number {
  return ((a >> 16) - (b >> 16)) ** 2 + ((a >> 8 & 255) - (b >> 8 & 255)) ** 2 +
    ((a & 255) - (b & 255)) ** 2;
}

function nearest(rgb: number, indices: number[]): number {
  return indices.reduce((best, index) =>
    distance(rgb, paletteColour(index)) < distance(rgb, paletteColour(best)) ? index : best
  );
}

/** The closest colour word that a terminal of `depth` can show. */
export function reduceColour(colour: number, depth: ColourDepth): number {
  const kind = colour & KIND_MASK;
  if (depth === 24 || kind < INDEXED || (depth === 8 && kind === INDEXED)) return colour;
  const rgb = kind === RGB ? colour & 0xffffff : paletteColour(colour & 255);
  if (depth === 4) return BASIC | nearest(rgb, [...BASIC_COLOURS.keys()]);
  const red = rgb >> 16, green = rgb >> 8 & 255, blue = rgb & 255;
  const cube = 16 + 36 * cubeStep(red) + 6 * cubeStep(green) + cubeStep(blue);
  const grey = 232 + Math.max(0, Math.min(23, Math.round(((red + green + blue) / 3 - 8) / 10)));
  return INDEXED | nearest(rgb, [cube, grey]);
}
