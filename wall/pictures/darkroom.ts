/** A worker that decodes, scales and encodes images, which takes too long for the thread that echoes keys. */

import { inflateSync } from "node:zlib";
import { encode as encodePng } from "fast-png";
import { decode as decodeSixel, image2sixel } from "sixel";
import { concatBytes, toBytes } from "../../term/bytes.ts";
import {
  type Box,
  MAX_IMAGE_BYTES,
  MAX_IMAGE_PIXELS,
  sizeOfPng,
} from "../../term/images/picture.ts";
import type { PixelSize } from "../../term/screen/cell.ts";
import type { Original } from "./album.ts";

/** `source` of the image, drawn at `place` on a sheet of `size` and the colour `paper`. */
export interface Print {
  source: Box;
  place: Box;
  size: PixelSize;
  paper: number;
}

/** With no `original`, it is the image of the last order. */
export type Order =
  & { original?: Original }
  & ({ want: "png" } | { want: "rgba" | "sixel"; print: Print });

/** The runtime's way to a bitmap's pixels. They have 1 to 4 channels, of 8 or 16 bits. */
const PIXELS = Symbol.for("Deno_bitmapData");
type Bitmap = ImageBitmap & { [PIXELS](): Uint8Array };

let current: Original;
let decoded: Promise<{ bitmap: ImageBitmap; depth: number }> | undefined;

function plainBytes({ image, bytes }: Original): Uint8Array {
  const maxOutputLength = image.format === "png" ? MAX_IMAGE_BYTES : image.width * image.height * 4;
  return image.isDeflated ? inflateSync(bytes, { maxOutputLength }) : bytes;
}

/** `data` as RGBA. Of a 16-bit sample, the high byte is its second. */
function toRgba(
  data: Uint8Array,
  count: number,
  channels: number,
  depth = 1,
): Uint8ClampedArray<ArrayBuffer> {
  const out = new Uint8ClampedArray(count * 4), step = channels < 3 ? 0 : depth;
  for (let i = 0, at = depth - 1; i < out.length; i += 4, at += channels * depth) {
    out[i] = data[at];
    out[i + 1] = data[at + step];
    out[i + 2] = data[at + 2 * step];
    out[i + 3] = channels % 2 ? 255 : data[at + (channels - 1) * depth];
  }
  return out;
}

/** For any format but PNG. */
function pixelsOf(original: Original): Uint8ClampedArray<ArrayBuffer> {
  const { width, height, format } = original.image, bytes = plainBytes(original);
  if (format !== "sixel") return toRgba(bytes, width * height, format.length);
  // The size that was measured goes first, so that the decoder draws nothing beyond it.
  const data = concatBytes([toBytes(`"1;1;${width};${height}#0`), bytes]);
  const { data8 } = decodeSixel(data, {
    fillColor: 0,
    truncate: true,
    memoryLimit: 4 * MAX_IMAGE_PIXELS,
    paletteLimit: 4096,
  });
  const out = new Uint8ClampedArray(width * height * 4);
  out.set(data8.subarray(0, out.length));
  return out;
}

async function decode(original: Original): Promise<{ bitmap: ImageBitmap; depth: number }> {
  const { width, height, format } = original.image;
  if (format !== "png") {
    return {
      bitmap: await createImageBitmap(new ImageData(pixelsOf(original), width, height)),
      depth: 1,
    };
  }
  const png = checkedPng(original);
  return {
    bitmap: await createImageBitmap(new Blob([png as BlobPart])),
    depth: png[24] === 16 ? 2 : 1,
  };
}

function checkedPng(original: Original): Uint8Array {
  const bytes = plainBytes(original), size = sizeOfPng(bytes);
  if (size?.width !== original.image.width || size.height !== original.image.height) {
    throw new Error("a false size");
  }
  return bytes;
}

async function print({ source, place, size, paper }: Print): Promise<Uint8Array> {
  const { bitmap, depth } = await (decoded ??= decode(current)), count = place.width * place.height;
  const scaling = {
    resizeWidth: place.width,
    resizeHeight: place.height,
    resizeQuality: "low",
  } as const;
  const data = (await createImageBitmap(
    bitmap,
    source.x,
    source.y,
    source.width,
    source.height,
    scaling,
  ) as Bitmap)[PIXELS]();
  const pixels = toRgba(data, count, data.length / count / depth, depth);
  const sheet = new Uint8Array(size.width * size.height * 4),
    tones = [paper >> 16, paper >> 8 & 255, paper & 255];
  for (let y = 0, at = 0; y < size.height; y++) {
    for (let x = 0; x < size.width; x++, at += 4) {
      const across = x - place.x, down = y - place.y, from = (down * place.width + across) * 4;
      const isInside = across >= 0 && across < place.width && down >= 0 && down < place.height;
      const alpha = isInside ? pixels[from + 3] / 255 : 0;
      for (let c = 0; c < 3; c++) {
        sheet[at + c] = alpha === 0
          ? tones[c]
          : Math.round(tones[c] + (pixels[from + c] - tones[c]) * alpha);
      }
      sheet[at + 3] = 255;
    }
  }
  return sheet;
}

async function fill(order: Order): Promise<Uint8Array> {
  if (order.original) [current, decoded] = [order.original, undefined];
  const { width, height, format } = current.image;
  if (order.want === "png") {
    return format === "png"
      ? checkedPng(current)
      : encodePng({ width, height, data: pixelsOf(current) }, { zlib: { level: 1 } });
  }
  const sheet = await print(order.print), { size } = order.print;
  return order.want === "rgba"
    ? sheet
    : toBytes(image2sixel(sheet, size.width, size.height, 256, 1));
}

const scope = self as unknown as Worker;
scope.onmessage = async ({ data }) => scope.postMessage(await fill(data).catch(() => undefined));
