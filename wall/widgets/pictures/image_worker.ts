/** A worker that decodes, scales and encodes images, which takes too long for the thread that echoes keys. */

import { inflateSync } from "node:zlib";
import { encode as encodePng } from "fast-png";
import { decode as decodeSixel } from "sixel/lib/Decoder.js";

import { concatBytes, toBytes } from "../../../term/bytes.ts";
import { isPngOf, MAX_IMAGE_BYTES, MAX_IMAGE_PIXELS } from "../../../term/images/picture.ts";
import { type Print, printOnSheet } from "../../../term/images/scaling.ts";
import { writeSixel } from "../../../term/images/sixel_writer.ts";
import type { Original } from "./image_cache.ts";

/** With no `original`, it is the image of the last order. */
export type ImageJob =
  & { original?: Original }
  & ({ want: "png" } | { want: "rgba" | "sixel"; print: Print });

/** The runtime's way to a bitmap's pixels. They have 1 to 4 channels, of 8 or 16 bits. */
const PIXELS = Symbol.for("Deno_bitmapData");
type Bitmap = ImageBitmap & { [PIXELS](): Uint8Array };

let current: Original;
let decoded: Promise<Uint8ClampedArray> | undefined;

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

async function pixelsOf(original: Original): Promise<Uint8ClampedArray> {
  const { width, height, format } = original.image, count = width * height;
  if (format === "png") {
    const png = checkedPng(original), depth = png[24] === 16 ? 2 : 1;
    const bitmap = await createImageBitmap(new Blob([png as BlobPart])) as Bitmap,
      data = bitmap[PIXELS]();
    bitmap.close();
    return toRgba(data, count, data.length / count / depth, depth);
  }
  const bytes = plainBytes(original);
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

function checkedPng(original: Original): Uint8Array {
  const bytes = plainBytes(original);
  if (!isPngOf(bytes, original.image)) throw new Error("a false size");
  return bytes;
}

async function fill(job: ImageJob): Promise<Uint8Array> {
  if (job.original) [current, decoded] = [job.original, undefined];
  const { width, height, format } = current.image;
  if (job.want === "png") {
    return format === "png"
      ? checkedPng(current)
      : encodePng({ width, height, data: await pixelsOf(current) }, { zlib: { level: 1 } });
  }
  const sheet = printOnSheet(await (decoded ??= pixelsOf(current)), width, job.print),
    { size } = job.print;
  return job.want === "rgba" ? sheet : writeSixel(sheet, size);
}

const scope = self as unknown as Worker;
scope.onmessage = async ({ data }) => scope.postMessage(await fill(data).catch(() => undefined));
