/** An image is what a program has sent, still encoded. A picture is an image laid over cells. */

import { ByteReader, toText } from "../bytes.ts";
import type { PixelSize, Point } from "../screen/cell.ts";

/** A 4K screen's RGBA fits. */
export const MAX_IMAGE_BYTES: number = 32 * 1024 * 1024;
/** An 8K screen fits. */
export const MAX_IMAGE_PIXELS = 34_000_000;
export const MAX_IMAGE_SIDE = 10_000;

/** kitty's character for one cell of a picture. */
export const PLACEHOLDER = 0x10eeee;

/** The rows of pixels in one row of sixels. */
export const SIXEL_BAND = 6;

export const IMAGE_FORMATS = ["png", "rgb", "rgba", "sixel"] as const;

export interface Box extends Point, PixelSize {}

export interface Image extends PixelSize {
  /** Tells it from the other images of its session. */
  serial: number;
  format: typeof IMAGE_FORMATS[number];
  /** Its bytes have been through zlib. */
  isDeflated: boolean;
  length: number;
}

export interface Picture {
  image: Image;
  /** The part of the image that shows, in pixels. */
  source: Box;
  /** Where that goes, in cells and their fractions, from the picture's first cell. */
  area: Box;
}

export function isWithinLimits({ width, height }: PixelSize): boolean {
  return Math.min(width, height) >= 1 && Math.max(width, height) <= MAX_IMAGE_SIDE &&
    width * height <= MAX_IMAGE_PIXELS;
}

/** The size in the header of a PNG, if `bytes` start as one does. */
export function sizeOfPng(bytes: Uint8Array): PixelSize | undefined {
  if (bytes.length < 26 || toText(bytes.subarray(1, 4)) !== "PNG") return undefined;
  const from = new ByteReader(bytes, 16);
  return { width: from.i32(), height: from.i32() };
}

export function isPngOf(bytes: Uint8Array, { width, height }: PixelSize): boolean {
  const size = sizeOfPng(bytes);
  return size?.width === width && size.height === height;
}

/** What `cells` of a picture show: a part of its image, and where that goes, from the first of them. */
export function crop({ source, area }: Picture, cells: Box): Omit<Picture, "image"> | undefined {
  const x = Math.max(cells.x, area.x), y = Math.max(cells.y, area.y);
  const width = Math.min(cells.x + cells.width, area.x + area.width) - x;
  const height = Math.min(cells.y + cells.height, area.y + area.height) - y;
  if (width < 0.001 || height < 0.001) return undefined;
  const span = (from: number, length: number, scale: number, most: number): [number, number] => {
    const start = Math.min(Math.round(from * scale), most - 1);
    return [start, Math.max(1, Math.min(Math.round((from + length) * scale), most) - start)];
  };
  const [left, across] = span(x - area.x, width, source.width / area.width, source.width);
  const [top, down] = span(y - area.y, height, source.height / area.height, source.height);
  return {
    source: { x: source.x + left, y: source.y + top, width: across, height: down },
    area: { x: x - cells.x, y: y - cells.y, width, height },
  };
}

/** `box`, which is in cells, in whole pixels. */
export function inPixels({ x, y, width, height }: Box, cell: PixelSize): Box {
  const left = Math.round(x * cell.width), top = Math.round(y * cell.height);
  return {
    x: left,
    y: top,
    width: Math.max(1, Math.round((x + width) * cell.width) - left),
    height: Math.max(1, Math.round((y + height) * cell.height) - top),
  };
}
