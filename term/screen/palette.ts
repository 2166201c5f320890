/** The colours that a program sets for itself. They are put into its rows, and so reach no other pane. */

import { CELL_WORDS, COLOUR_MASK, KIND_MASK, RGB } from "./cell.ts";
import type { Row } from "./row.ts";

/** By `10`, `11` or `4;N`, as `0xRRGGBB`. */
export type Palette = Readonly<Record<string, number>>;

/** The commonest of X11's names. */
// deno-fmt-ignore
const NAMED = new Map(Object.entries({
  black: 0, red: 0xff0000, green: 0xff00, yellow: 0xffff00, blue: 0xff, magenta: 0xff00ff,
  cyan: 0xffff, white: 0xffffff, orange: 0xffa500, gray: 0xbebebe, grey: 0xbebebe,
}));

/** An X colour, as `rgb:R/G/B` or `#RGB` with up to four digits for each. */
export function parseColour(text: string): number | undefined {
  if (NAMED.has(text.toLowerCase())) return NAMED.get(text.toLowerCase());
  const hex = /^#((?:[0-9a-f]{3}){1,4})$/i.exec(text)?.[1];
  const parts = hex?.match(new RegExp(`.{${hex.length / 3}}`, "g")) ??
    /^rgb:([0-9a-f]{1,4})\/([0-9a-f]{1,4})\/([0-9a-f]{1,4})$/i.exec(text)?.slice(1);
  return parts?.reduce((rgb, part) => rgb << 8 | parseInt(part.repeat(2).slice(0, 2), 16), 0);
}

export function formatRgb(rgb: number): string {
  const parts = [rgb >> 16, rgb >> 8 & 255, rgb & 255];
  return `rgb:${parts.map((part) => (part * 0x101).toString(16).padStart(4, "0")).join("/")}`;
}

export function isDark(rgb: number): boolean {
  return 0.299 * (rgb >> 16) + 0.587 * (rgb >> 8 & 255) + 0.114 * (rgb & 255) < 128;
}

/** A copy of `source` in the colours of `palette`. */
export function recoloured(source: Row, palette: Palette): Row {
  const row = Object.assign(source.clone(), { wrapped: source.wrapped });
  if (11 in palette) row.used = row.cols;
  for (let at = 0; at < row.used * CELL_WORDS; at++) {
    const word = row.cells[at], kind = word & KIND_MASK, slot = at % CELL_WORDS;
    if (slot === 0 || kind === RGB) continue;
    const own = palette[kind === 0 ? 9 + slot : `4;${word & 255}`];
    if (own !== undefined) row.cells[at] = word & ~COLOUR_MASK | RGB | own;
  }
  return row;
}
