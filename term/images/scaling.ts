/** Scaling part of an image onto a sheet of one colour. */

import type { PixelSize } from "../screen/cell.ts";
import type { Box } from "./picture.ts";

/** `source` of an image, drawn at `place` on a sheet of `size` and the colour `paper`. */
export interface Print {
  source: Box;
  place: Box;
  size: PixelSize;
  paper: number;
}

function isOpaque(rgba: Uint8ClampedArray): boolean {
  for (let at = 3; at < rgba.length; at += 4) if (rgba[at] !== 255) return false;
  return true;
}

/** `pixels` are RGBA, `stride` to a row. Each pixel of the sheet is the mean of those that it covers. */
export function printOnSheet(
  pixels: Uint8ClampedArray,
  stride: number,
  { source, place, size, paper }: Print,
): Uint8Array {
  const sheet = new Uint8Array(size.width * size.height * 4),
    tones = [paper >> 16, paper >> 8 & 255, paper & 255];
  new Uint32Array(sheet.buffer).fill(new Uint32Array(Uint8Array.of(...tones, 255).buffer)[0]);
  const across = source.width / place.width, down = source.height / place.height;
  for (let y = 0; y < Math.min(place.height, size.height - place.y); y++) {
    const top = source.y + Math.floor(y * down),
      bottom = Math.max(top + 1, source.y + Math.floor((y + 1) * down));
    const width = Math.min(place.width, size.width - place.x);
    if (across === 1 && down === 1) {
      const from = (top * stride + source.x) * 4, row = pixels.subarray(from, from + width * 4);
      if (isOpaque(row)) {
        sheet.set(row, ((place.y + y) * size.width + place.x) * 4);
        continue;
      }
    }
    for (let x = 0; x < width; x++) {
      const left = source.x + Math.floor(x * across),
        right = Math.max(left + 1, source.x + Math.floor((x + 1) * across));
      let red = 0, green = 0, blue = 0, alpha = 0;
      for (let row = top; row < bottom; row++) {
        for (
          let at = (row * stride + left) * 4, end = (row * stride + right) * 4;
          at < end;
          at += 4
        ) {
          const weight = pixels[at + 3];
          red += pixels[at] * weight;
          green += pixels[at + 1] * weight;
          blue += pixels[at + 2] * weight;
          alpha += weight;
        }
      }
      const whole = 255 * (right - left) * (bottom - top),
        to = ((place.y + y) * size.width + place.x + x) * 4;
      sheet[to] = (red + tones[0] * (whole - alpha)) / whole;
      sheet[to + 1] = (green + tones[1] * (whole - alpha)) / whole;
      sheet[to + 2] = (blue + tones[2] * (whole - alpha)) / whole;
    }
  }
  return sheet;
}
