/** Images for programs to print. */

import { encode } from "fast-png";
/** Red on the left and blue on the right, as RGB. */
export function twoTones(width: number, height: number): Uint8Array {
  return Uint8Array.from(
    { length: width * height * 3 },
    (_, i) => i % 3 === ((i / 3 | 0) % width < width / 2 ? 0 : 2) ? 255 : 0,
  );
}

export function pngOf(
  width: number,
  height: number,
  data: Uint8Array = twoTones(width, height),
): Uint8Array {
  return encode({ width, height, data, channels: 3 });
}

/** kitty's command that shows `bytes`, in chunks. */
export function showing(keys: string, bytes: Uint8Array): string {
  const chunks = bytes.toBase64().match(/.{1,4096}/g)!;
  return chunks.map((chunk, i) =>
    `\x1b_G${i === 0 ? `a=T,${keys},` : ""}m=${+(i < chunks.length - 1)};${chunk}\x1b\\`
  ).join("");
}
