/** Pixels as sixel. Unlike the `sixel` library's encoder it does not dither, and is several times as quick. */

import { ByteWriter, toBytes } from "../bytes.ts";
import type { PixelSize } from "../screen/cell.ts";
import { SIXEL_BAND } from "./picture.ts";

const COLOURS = 256;

/** The top six bits of red, green and blue. */
function shadesOf(rgba: Uint8Array): Uint32Array {
  const shades = new Uint32Array(rgba.length / 4);
  for (let i = 0; i < shades.length; i++) {
    shades[i] = rgba[4 * i] >> 2 << 12 | rgba[4 * i + 1] >> 2 << 6 | rgba[4 * i + 2] >> 2;
  }
  return shades;
}

interface Group {
  shades: number[];
  /** The channel in which they differ most, as a shift; the middle of that; and how much a split would gain. */
  shift: number;
  middle: number;
  spread: number;
}

function groupOf(shades: number[], counts: Uint32Array): Group {
  const group = { shades, shift: 0, middle: 0, spread: 0 };
  for (const shift of [12, 6, 0]) {
    let count = 0, sum = 0, squares = 0;
    for (const shade of shades) {
      const level = shade >> shift & 63, weight = counts[shade];
      count += weight;
      sum += weight * level;
      squares += weight * level * level;
    }
    const spread = squares - sum * sum / count;
    if (spread > group.spread + 0.01) Object.assign(group, { shift, middle: sum / count, spread });
  }
  return group;
}

/** Splits the group that is worst served, until there is one for each colour. */
function groupsOf(shades: Uint32Array, counts: Uint32Array): Group[] {
  const met: number[] = [];
  for (let i = 0; i < shades.length; i++) if (counts[shades[i]]++ === 0) met.push(shades[i]);
  const groups = [groupOf(met, counts)];
  while (groups.length < COLOURS) {
    const worst = groups.reduce((a, b) => b.spread > a.spread ? b : a),
      halves: number[][] = [[], []];
    if (worst.spread === 0) break;
    for (const shade of worst.shades) {
      halves[+((shade >> worst.shift & 63) > worst.middle)].push(shade);
    }
    groups.splice(groups.indexOf(worst), 1, ...halves.map((half) => groupOf(half, counts)));
  }
  return groups;
}

function writeNumber(out: ByteWriter, number: number): void {
  if (number >= 10) writeNumber(out, number / 10 | 0);
  out.u8(0x30 + number % 10);
}

function writeRun(out: ByteWriter, sixel: number, count: number): void {
  if (count > 3) {
    out.u8(0x21);
    writeNumber(out, count);
  }
  for (let left = count > 3 ? 1 : count; left > 0; left--) out.u8(0x3f + sixel);
}

/** The whole sequence. Alpha is ignored. */
export function writeSixel(rgba: Uint8Array, { width, height }: PixelSize): Uint8Array {
  const shades = shadesOf(rgba),
    counts = new Uint32Array(1 << 18),
    colourOf = new Uint8Array(1 << 18);
  const out = new ByteWriter(shades.length);
  const palette = groupsOf(shades, counts).map(({ shades }, colour) => {
    let total = 0;
    for (const shade of shades) [colourOf[shade], total] = [colour, total + counts[shade]];
    const percentOf = (shift: number): number =>
      Math.round(
        shades.reduce((sum, shade) => sum + counts[shade] * (shade >> shift & 63), 0) / total /
          0.63,
      );
    return `#${colour};2;${[12, 6, 0].map(percentOf).join(";")}`;
  });
  out.raw(toBytes(`\x1bP0;1;q"1;1;${width};${height}${palette.join("")}`));
  // For each colour, its sixels in this band, and the columns between which it has any.
  const sixels = new Uint8Array(COLOURS * width),
    from = new Int32Array(COLOURS),
    to = new Int32Array(COLOURS);
  for (let top = 0; top < height; top += SIXEL_BAND) {
    if (top > 0) out.u8(0x2d);
    from.fill(width);
    to.fill(0);
    for (let y = top; y < Math.min(top + SIXEL_BAND, height); y++) {
      for (let x = 0; x < width; x++) {
        const colour = colourOf[shades[y * width + x]];
        sixels[colour * width + x] |= 1 << y - top;
        if (x < from[colour]) from[colour] = x;
        if (x >= to[colour]) to[colour] = x + 1;
      }
    }
    for (let colour = 0; colour < COLOURS; colour++) {
      if (to[colour] === 0) continue;
      const start = colour * width, end = start + to[colour];
      out.u8(0x23);
      writeNumber(out, colour);
      writeRun(out, 0, from[colour]);
      for (let at = start + from[colour], next = at; at < end; at = next) {
        while (next < end && sixels[next] === sixels[at]) next++;
        writeRun(out, sixels[at], next - at);
      }
      sixels.fill(0, start + from[colour], end);
      out.u8(0x24);
    }
  }
  out.raw(toBytes("\x1b\\"));
  return out.view().slice();
}
