/** SGR in both directions: applying a sequence to a pen, and spelling a change of pen. */

import {
  BASIC,
  BLINK,
  BOLD,
  COLOUR_MASK,
  DIM,
  HIDDEN,
  INDEXED,
  INVERSE,
  ITALIC,
  KIND_MASK,
  makeExtra,
  OVERLINE,
  type Pen,
  PROTECTED,
  RGB,
  STRIKE,
  UNDERLINE_MASK,
  UNDERLINE_SHIFT,
} from "../screen/cell.ts";
import { type ColourDepth, reduceColour } from "../screen/colours.ts";
import type { Params } from "./parser.ts";

/** The flags of each word with the codes that set them. */
const FG_FLAGS = [[BOLD, 1], [DIM, 2], [ITALIC, 3], [BLINK, 5], [INVERSE, 7], [HIDDEN, 8]];
const BG_FLAGS = [[STRIKE, 9], [OVERLINE, 53]];

const FG_ON = new Int32Array(64);
const FG_OFF = new Int32Array(64);
const BG_ON = new Int32Array(64);
const BG_OFF = new Int32Array(64);
for (const [flag, code] of FG_FLAGS) FG_OFF[Math.max(code, 2) + 20] |= FG_ON[code] = flag;
for (const [flag, code] of BG_FLAGS) BG_ON[code] = flag;
FG_ON[6] = BLINK;
BG_OFF[29] = STRIKE;
BG_OFF[55] = OVERLINE;
BG_OFF[4] = BG_OFF[21] = BG_OFF[24] = UNDERLINE_MASK;
BG_ON[21] = 2 << UNDERLINE_SHIFT;

function setUnderlineColour(pen: Pen, underline: number): void {
  pen.extra = makeExtra(underline, pen.extra.link);
}

/** Applies 38, 48 or 58 at `at`, in either spelling; returns the index of its last value. */
function applyColour(pen: Pen, params: Params, at: number): number {
  const kind = params.get(at + 1);
  let last = at + (kind === 2 ? 4 : kind === 5 ? 2 : 1);
  let first = at + 2;
  if (params.isSub(at + 1)) {
    for (last = at + 1; params.isSub(last + 1);) last++;
    // The standard form has a colour space before the three values.
    if (kind === 2 && last >= at + 5) first++;
  }
  if (kind !== 2 && kind !== 5) return last;
  const colour = kind === 5 ? INDEXED | params.get(first) & 255 : RGB |
    (params.get(first) & 255) << 16 | (params.get(first + 1) & 255) << 8 |
    params.get(first + 2) & 255;
  const code = params.values[at];
  if (code === 38) pen.fg = pen.fg & ~COLOUR_MASK | colour;
  else if (code === 48) pen.bg = pen.bg & ~COLOUR_MASK | colour;
  else setUnderlineColour(pen, colour);
  return last;
}

/** Applies `CSI ... m` to `pen`. */
export function applySgr(pen: Pen, params: Params): void {
  for (let i = 0; i === 0 || i < params.length; i++) {
    if (params.isSub(i)) continue;
    const code = params.get(i);
    if (code === 0) {
      pen.fg = 0;
      pen.bg &= PROTECTED;
      if (pen.extra.underline !== 0) setUnderlineColour(pen, 0);
    } else if (code === 38 || code === 48 || code === 58) i = applyColour(pen, params, i);
    else if (code >= 30 && code < 40) {
      pen.fg = pen.fg & ~COLOUR_MASK | (code === 39 ? 0 : BASIC | code - 30);
    } else if (code >= 40 && code < 50) {
      pen.bg = pen.bg & ~COLOUR_MASK | (code === 49 ? 0 : BASIC | code - 40);
    } else if (code >= 90 && code < 98) pen.fg = pen.fg & ~COLOUR_MASK | BASIC | code - 82;
    else if (code >= 100 && code < 108) pen.bg = pen.bg & ~COLOUR_MASK | BASIC | code - 92;
    else if (code === 59) setUnderlineColour(pen, 0);
    else if (code < 64) {
      pen.fg = pen.fg & ~FG_OFF[code] | FG_ON[code];
      pen.bg = pen.bg & ~BG_OFF[code] | BG_ON[code];
      if (code !== 4) continue;
      const style = params.isSub(i + 1) ? params.get(i + 1) : 1;
      pen.bg |= (style > 5 ? 1 : style) << UNDERLINE_SHIFT;
    }
  }
}

/** What the terminal being written to can draw. */
export interface StyleSupport {
  depth: ColourDepth;
  /** Curly, dotted and coloured underlines, which older terminals misread as other attributes. */
  styledUnderlines: boolean;
}

/** A terminal that draws everything. */
export const FULL_SUPPORT: StyleSupport = { depth: 24, styledUnderlines: true };

function formatColour(word: number, base: number, depth: ColourDepth): string {
  const colour = reduceColour(word & COLOUR_MASK, depth);
  const value = colour & 0xffffff;
  const kind = colour & KIND_MASK;
  if (kind === 0) return `;${base + 9}`;
  if (kind === BASIC) return `;${value & 8 ? base + 60 + (value & 7) : base + (value & 7)}`;
  if (kind === INDEXED) return `;${base + 8};5;${value & 255}`;
  return `;${base + 8};2;${value >> 16};${value >> 8 & 255};${value & 255}`;
}

function formatUnderlineColour(word: number, depth: ColourDepth): string {
  const colour = reduceColour(word, depth);
  if (colour === 0) return ";59";
  if ((colour & KIND_MASK) !== RGB) return `;58:5:${colour & 255}`;
  return `;58:2::${colour >> 16 & 255}:${colour >> 8 & 255}:${colour & 255}`;
}

/** The sequences that take a terminal from pen `from` to pen `to`. */
export function formatPenChange(from: Pen, to: Pen, support: StyleSupport): string {
  let { fg, bg } = from;
  const had = { ...from.extra }, wants = to.extra;
  let codes = "";
  const dropsFlags = (fg & ~to.fg | bg & ~to.bg & ~PROTECTED) & ~COLOUR_MASK;
  if (dropsFlags || ((to.fg | to.bg) === 0 && (fg | bg) !== 0)) {
    codes = ";0";
    fg = bg = had.underline = 0;
  }
  if ((fg ^ to.fg | bg ^ to.bg) & ~COLOUR_MASK) {
    for (const [flag, code] of FG_FLAGS) if (to.fg & flag & ~fg) codes += `;${code}`;
    for (const [flag, code] of BG_FLAGS) if (to.bg & flag & ~bg) codes += `;${code}`;
    if ((bg ^ to.bg) & UNDERLINE_MASK) {
      const style = (to.bg & UNDERLINE_MASK) >> UNDERLINE_SHIFT;
      codes += style > 1 && support.styledUnderlines ? `;4:${style}` : ";4";
    }
  }
  if ((fg ^ to.fg) & COLOUR_MASK) codes += formatColour(to.fg, 30, support.depth);
  if ((bg ^ to.bg) & COLOUR_MASK) codes += formatColour(to.bg, 40, support.depth);
  if (had.underline !== wants.underline && support.styledUnderlines) {
    codes += formatUnderlineColour(wants.underline, support.depth);
  }
  const link = had.link === wants.link ? "" : `\x1b]8;${wants.link || ";"}\x1b\\`;
  return codes === "" ? link : `\x1b[${codes.slice(1)}m${link}`;
}
