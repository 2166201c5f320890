/** Taking in a sixel image: `DCS ... q`. */

import { toText } from "../bytes.ts";
import type { PixelSize } from "../screen/cell.ts";
import type { TerminalState } from "../screen/terminal_state.ts";
import type { ImageStore } from "./image_store.ts";
import { cellsOf, lay } from "./laying.ts";
import { isWithinLimits, MAX_IMAGE_SIDE, SIXEL_BAND } from "./picture.ts";

/** The size that `data` declares, or else the size that it draws. */
export function sizeOfSixel(data: Uint8Array): PixelSize {
  const [, across, down] = /^\s*"\d*;\d*;(\d+);(\d+)/.exec(toText(data.subarray(0, 64))) ?? [];
  if (+across > 0 && +down > 0) return { width: +across, height: +down };
  let width = 0, height = 0, x = 0, y = 0, repeat = -1;
  for (const byte of data) {
    if (repeat >= 0 && byte >= 0x30 && byte <= 0x39) {
      repeat = Math.min(repeat * 10 + byte - 0x30, MAX_IMAGE_SIDE + 1);
      continue;
    }
    if (byte >= 0x3f && byte <= 0x7e) {
      width = Math.max(width, x += Math.max(1, repeat));
      height = Math.max(height, y + 32 - Math.clz32(byte - 0x3f));
    } else if (byte === 0x24) x = 0; // `$`
    else if (byte === 0x2d) [x, y] = [0, y + SIXEL_BAND]; // `-`
    if (byte > 0x20) repeat = byte === 0x21 ? 0 : -1; // `!`
  }
  return { width, height };
}

/** `body` is all that follows the DCS. The cursor ends on the image's last row, as on a VT340. */
export function showSixel(
  { screen, cellSize }: TerminalState,
  imageStore: ImageStore,
  body: Uint8Array,
): void {
  const data = body.subarray(body.indexOf(0x71) + 1), size = sizeOfSixel(data);
  if (!isWithinLimits(size)) return;
  const { image } = imageStore.store({ ...size, format: "sixel", isDeflated: false }, data.slice());
  const area = {
    x: 0,
    y: 0,
    width: size.width / cellSize.width,
    height: size.height / cellSize.height,
  };
  lay(
    screen,
    imageStore.hang({ picture: { image, source: { x: 0, y: 0, ...size }, area } }),
    cellsOf(area),
  );
}
