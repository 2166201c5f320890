/**
 * The bit layout of one screen cell: three 32-bit words.
 *
 *     content     | extra index: 9 | tail | wide | code: 21 |
 *     foreground  | hidden inverse blink italic dim bold | kind: 2 | colour: 24 |
 *     background  | protected overline strike underline: 3 | kind: 2 | colour: 24 |
 *
 * An untouched cell is three zeros, and a plain narrow character is its own code point.
 *
 * A cell of a picture is a blank whose colours are of no kind. The foreground is the picture's id, and
 * the background its row (10 bits) and column (10 bits). So it scrolls and is erased as text is.
 */

export const CELL_WORDS = 3;

export const CODE_MASK = 0x1fffff;
/** Codes from here up, past Unicode, index the row's table of multi-character clusters. */
export const FIRST_CLUSTER = 0x110000;
export const WIDE = 1 << 21;
/** The right half of a wide character. */
export const TAIL = 1 << 22;
export const EXTRA_SHIFT = 23;

export const COLOUR_MASK = 0x3ffffff;
export const KIND_MASK = 3 << 24;
/** One of the 16 colours that have SGR codes of their own. */
export const BASIC = 1 << 24;
export const INDEXED = 2 << 24;
export const RGB = 3 << 24;

/** The foreground word of the last blank that a tab has passed over. It is no colour. */
export const TAB_END = 1;

/** The ids that a foreground word can hold. */
export const FIRST_PICTURE = 2;
export const LAST_PICTURE = 0xffffff;

export const BOLD = 1 << 26;
export const DIM = 1 << 27;
export const ITALIC = 1 << 28;
export const BLINK = 1 << 29;
export const INVERSE = 1 << 30;
export const HIDDEN = 1 << 31;

export const UNDERLINE_SHIFT = 26;
export const UNDERLINE_MASK = 7 << UNDERLINE_SHIFT;
export const STRIKE = 1 << 29;
export const OVERLINE = 1 << 30;
export const PROTECTED = 1 << 31;

/** The style that characters are written in. */
export interface Pen {
  fg: number;
  bg: number;
  extra: Extra;
}

/** A pen with no attributes. */
export function plainPen(): Pen {
  return { fg: 0, bg: 0, extra: NO_EXTRA };
}

/** The rare attributes: an underline colour (as in a colour word) and an OSC 8 link (`PARAMS;URI`). */
export interface Extra {
  readonly underline: number;
  readonly link: string;
}

/** The only extra that has neither. */
export const NO_EXTRA: Extra = { underline: 0, link: "" };

export function makeExtra(underline: number, link: string): Extra {
  return underline === 0 && link === "" ? NO_EXTRA : { underline, link };
}

export function isSameExtra(a: Extra, b: Extra): boolean {
  return a.underline === b.underline && a.link === b.link;
}

/** How rows and snapshots store it. */
export function formatExtra(extra: Extra): string {
  return extra === NO_EXTRA ? "" : `${extra.underline};${extra.link}`;
}

export function parseExtra(text: string): Extra {
  const cut = text.indexOf(";");
  return makeExtra(Number(text.slice(0, cut)) & COLOUR_MASK, text.slice(cut + 1));
}

/** A screen's size in cells. */
export interface Size {
  cols: number;
  rows: number;
  /** That of one cell, where a viewer knows it. */
  cell?: PixelSize;
}

/** A cell's position, from 0. */
export interface Point {
  x: number;
  y: number;
}

/** An 8K display with an 8x12 font is 960x360. */
export const MAX_SIZE: Size = { cols: 1024, rows: 512 };

export interface PixelSize {
  width: number;
  height: number;
}

/** So that a screen's pixels fit the 16 bits of a `winsize`. */
export const MAX_CELL_SIZE: PixelSize = { width: 63, height: 127 };

/** For a session that no terminal has shown. */
export const DEFAULT_CELL_SIZE: PixelSize = { width: 10, height: 20 };

/** For a session that nobody sees. */
export const DEFAULT_SIZE: Size = { cols: 80, rows: 24 };

/** A size that says nothing of its cells agrees with any. */
export function isSameSize(a: Size | undefined, b: Size | undefined): boolean {
  return a?.cols === b?.cols && a?.rows === b?.rows &&
    (!a?.cell || !b?.cell || (a.cell.width === b.cell.width && a.cell.height === b.cell.height));
}
