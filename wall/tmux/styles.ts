/** tmux's styles, and text that has them in `#[…]`. */

import {
  BASIC,
  BLINK,
  BOLD,
  COLOUR_MASK,
  DIM,
  INDEXED,
  INVERSE,
  ITALIC,
  RGB,
  STRIKE,
  UNDERLINE_SHIFT,
} from "../../term/screen/cell.ts";
import { printable } from "../../term/screen/unicode.ts";

/** Text in one style. It is plain data, so a page can be sent it. */
export interface StyledRun {
  text: string;
  fg: number;
  bg: number;
}

export type Style = Omit<StyledRun, "text">;

const COLOURS = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
const ATTRIBUTES: Record<string, [word: keyof Style, bit: number] | undefined> = {
  bold: ["fg", BOLD],
  bright: ["fg", BOLD],
  dim: ["fg", DIM],
  italics: ["fg", ITALIC],
  blink: ["fg", BLINK],
  reverse: ["fg", INVERSE],
  underscore: ["bg", 1 << UNDERLINE_SHIFT],
  strikethrough: ["bg", STRIKE],
};

/** The colour word for tmux's `name`; 0 for the default, and undefined for one that is unknown. */
export function colourNamed(name: string): number | undefined {
  const index = /^(?:colou?r)?(\d{1,3})$/.exec(name)?.[1],
    basic = COLOURS.indexOf(name.replace(/^bright/, ""));
  if (/^#[0-9a-f]{6}$/.test(name)) return RGB | parseInt(name.slice(1), 16);
  if (index !== undefined) {
    return +index < 256 ? (+index < 16 ? BASIC : INDEXED) | +index : undefined;
  }
  if (basic >= 0) return BASIC | basic + (name.startsWith("bright") ? 8 : 0);
  return name === "default" || name === "terminal" ? 0 : undefined;
}

/** Words of a style that change nothing in mux. */
const OTHER_WORDS =
  /^(default|none|(no)?(hidden|overline|acs|attr|ignore|list|range|align|\w+-underscore)|(push|pop|set)-default|(align|fill|list|range|us|width|pad)=.+)?$/;

/** Whether tmux takes `text` for a style. One with a format in it is judged only when it is drawn. */
export function isStyle(text: string): boolean {
  return text.includes("#{") || text.toLowerCase().split(/[\s,]+/).every((word) =>
    // Colours also have X11's names.
    /^[fb]g=(#[0-9a-f]{6}|[a-z]*\d*)$/.test(word) ||
    Object.hasOwn(ATTRIBUTES, word.replace(/^no/, "")) || OTHER_WORDS.test(word)
  );
}

/** `style` after the words of `text`, where `default` means `base`. Words that it does not know change nothing. */
export function restyle(style: Style, text: string, base: Style): Style {
  let next = { ...style };
  for (const word of text.toLowerCase().split(/[\s,]+/)) {
    const [, side, name] = /^(fg|bg)=(.+)$/.exec(word) as [string, keyof Style, string] | null ??
      [];
    const colour = side && (name === "default" ? base[side] & COLOUR_MASK : colourNamed(name!));
    const [where, bit] = ATTRIBUTES[word.replace(/^no/, "")] ?? [];
    if (side && colour !== undefined) next[side] = next[side] & ~COLOUR_MASK | colour;
    else if (where) next[where] = word.startsWith("no") ? next[where] & ~bit! : next[where] | bit!;
    else if (word === "default") next = { ...base };
    else if (word === "none") next = { fg: next.fg & COLOUR_MASK, bg: next.bg & COLOUR_MASK };
  }
  return next;
}

/** The runs of a format that has been expanded as `styled`. */
export function runsOf(styled: string, base: Style): StyledRun[] {
  const runs: StyledRun[] = [];
  let style = base;
  for (const [all, words] of styled.matchAll(/##|#\[([^\]]*)\]|[^#]+|#/g)) {
    if (words !== undefined) style = restyle(style, words, base);
    else runs.push({ ...style, text: all === "##" ? "#" : printable(all) });
  }
  return runs;
}

/** The parts of the bar that the config has formats for. */
export interface StyledBar {
  style: Style;
  left?: StyledRun[];
  right?: StyledRun[];
  tabs: (StyledRun[] | undefined)[];
}
