/** Character widths and cluster joining, cached in a table that fills as characters are met. */

import { eastAsianWidth } from "get-east-asian-width";

export const WIDTH_MASK = 3;
/** May continue the cluster before it even though it has a width of its own. */
export const MAY_JOIN = 4;
const PICTOGRAPH = 8;
const SKIN_TONE = 16;
const FLAG_LETTER = 32;
const EMOJI = 64;
const KNOWN = 128;

/** Only marks join a character below this one. */
export const LEAST_PICTOGRAPH = 0xa9;
const JOINER = 0x200d;
const EMOJI_STYLE = 0xfe0f;

/** UTF-16 units in one cell. The longest emoji takes 15; Unicode's stream-safe limit is 30 marks. */
export const MAX_CLUSTER_LENGTH = 32;

/** Line separators and direction overrides, which would disturb the text beyond their own pane. */
const LAYOUT_CONTROLS = "\\u2028-\\u202e\\u2066-\\u2069";
const LAYOUT_CONTROL = new RegExp(`[${LAYOUT_CONTROLS}]`);
const UNPRINTABLE = new RegExp(`[\\x00-\\x1f\\x7f-\\x9f${LAYOUT_CONTROLS}]`, "g");
/** The traits of a layout control: it has no width and, unlike the marks, joins nothing. */
const DROPPED = KNOWN | MAY_JOIN;

const table = new Uint8Array(0x110000);

function isLineOrBlock(code: number): boolean {
  return code >= 0x2500 && code < 0x25a0;
}

function classify(code: number): number {
  // Every wall starts by drawing lines, and the expressions below take 2 ms to compile.
  if (isLineOrBlock(code)) return KNOWN | 1;
  const char = String.fromCodePoint(code);
  if (LAYOUT_CONTROL.test(char)) return DROPPED;
  // The Hangul ranges are the vowels and finals, which complete the syllable before them.
  if (/[\p{Mn}\p{Me}\p{Cf}\u1160-\u11ff\ud7b0-\ud7ff]/u.test(char) && code !== 0xad) return KNOWN;
  let traits = KNOWN | eastAsianWidth(code);
  if (/\p{Emoji}/u.test(char)) traits |= EMOJI;
  if (/\p{Extended_Pictographic}/u.test(char)) traits |= PICTOGRAPH | MAY_JOIN;
  if (/\p{Emoji_Modifier}/u.test(char)) traits |= SKIN_TONE | MAY_JOIN;
  if (/\p{Regional_Indicator}/u.test(char)) traits |= FLAG_LETTER | MAY_JOIN;
  return traits;
}

/** The width of `code` (under {@link WIDTH_MASK}) and how it joins clusters. */
export function traitsOf(code: number): number {
  return table[code] || (table[code] = classify(code));
}

/** The cells that `code` takes by itself: 0, 1 or 2. */
export function codeWidth(code: number): number {
  return code < 0x300 ? 1 : traitsOf(code) & WIDTH_MASK;
}

/** Whether `code` continues the cluster that starts with `first` and so far ends with `last`. */
export function joins(first: number, last: number, alone: boolean, code: number): boolean {
  const traits = traitsOf(code);
  if ((traits & WIDTH_MASK) === 0) return traits !== DROPPED;
  if (first < LEAST_PICTOGRAPH) return false;
  if (traits & FLAG_LETTER) return alone && (traitsOf(first) & FLAG_LETTER) !== 0;
  if ((traitsOf(first) & PICTOGRAPH) === 0) return false;
  return traits & SKIN_TONE ? alone || (traitsOf(last) & PICTOGRAPH) !== 0 : last === JOINER;
}

/** Whether joining `code` turns the narrow cluster that starts with `first` into a wide emoji. */
export function widens(first: number, code: number): boolean {
  return code === EMOJI_STYLE ? (traitsOf(first) & EMOJI) !== 0 : codeWidth(code) > 0;
}

/** Whether terminals give `code` the same width: letters, CJK and line drawing, but not emoji. */
export function hasAgreedWidth(code: number): boolean {
  return code < 0x300 ? code !== 0xad : (code >= 0x370 && code < 0x483) ||
    isLineOrBlock(code) || (code >= 0x3041 && code < 0x3100) ||
    (code >= 0x4e00 && code < 0xa000) || (code >= 0xac00 && code < 0xd7a4);
}

/** `text` with each control character replaced, so that it is safe to show. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, "\ufffd");
}

/** Whether {@link printable} would change `text`. */
export function hasControls(text: string): boolean {
  return printable(text) !== text;
}
