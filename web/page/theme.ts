/** Light and dark: the system's choice, until the user makes another. */

import { DIM, HIDDEN, INVERSE, KIND_MASK, type Pen, RGB } from "../../term/screen/cell.ts";
import { paletteColour } from "../../term/screen/colours.ts";

interface Palette {
  paper: number;
  ink: number;
  basic: number[];
}

function palette(paper: number, ink: number, basic: string): Palette {
  return { paper, ink, basic: basic.split(" ").map((hex) => parseInt(hex, 16)) };
}

const LIGHT = palette(
  0xffffff,
  0x1f2328,
  "1f2328 c0262d 17752f 8a5a00 0b5fcc 8a3fc2 0f747c b4bcc5 626b75 d9373e 1e8c3a a06c00 2a76de a056d6 178a94 e8ecf0",
);
const DARK = palette(
  0x14171c,
  0xd8dee6,
  "20252d e8646a 6cc27a e0b552 5a9cf0 c584e8 4fc1c9 c3cad3 6b7684 f78a8e 8fdb9b f2cf78 85b9f7 d9a6f5 7adae0 ffffff",
);
/** The least contrast of text. Programs pick their colours for other palettes than these. */
const LEAST_CONTRAST = 4.5;

const system = matchMedia("(prefers-color-scheme: dark)");
let current = LIGHT;

function channels(rgb: number): number[] {
  return [rgb >> 16, rgb >> 8 & 255, rgb & 255];
}

function luminance(rgb: number): number {
  const [red, green, blue] = channels(rgb).map((level) =>
    level <= 10 ? level / 3294.6 : ((level / 255 + 0.055) / 1.055) ** 2.4
  );
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
}

function contrast(a: number, b: number): number {
  return Math.max(luminance(a) / luminance(b), luminance(b) / luminance(a));
}

function blend(from: number, to: number, share: number): number {
  return channels(from).reduce(
    (rgb, level, i) => rgb << 8 | level + (channels(to)[i] - level) * share,
    0,
  );
}

/** The `0xRRGGBB` of a colour word; `usual` for the default colour. */
export function rgbOf(word: number, usual: number = current.ink): number {
  const kind = word & KIND_MASK, index = word & 255;
  return kind === 0
    ? usual
    : kind === RGB
    ? word & 0xffffff
    : current.basic[index] ?? paletteColour(index);
}

/** The colours of a style. With `isText`, the first is moved until it can be read on the second. */
export function coloursOf({ fg, bg }: Pen, isText: boolean): { ink: number; paper?: number } {
  let ink = rgbOf(fg), paper = rgbOf(bg, current.paper);
  if (fg & INVERSE) [ink, paper] = [paper, ink];
  if (fg & DIM) ink = blend(ink, paper, 0.35);
  const extreme = contrast(paper, 0) > contrast(paper, 0xffffff) ? 0 : 0xffffff, given = ink;
  for (let step = 1; isText && step <= 10 && contrast(ink, paper) < LEAST_CONTRAST; step++) {
    ink = blend(given, extreme, step / 10);
  }
  return { ink: fg & HIDDEN ? paper : ink, paper: paper === current.paper ? undefined : paper };
}

/** Applies the theme, now and whenever the system's changes or `toggle` is pressed. */
export function watchTheme(toggle: HTMLElement, changed: () => void): void {
  const isOpposite = (): boolean => localStorage.getItem("opposite-theme") === "true";
  const apply = system.onchange = (): void => {
    current = document.documentElement.classList.toggle("dark", system.matches !== isOpposite())
      ? DARK
      : LIGHT;
    changed();
  };
  toggle.onclick = () => (localStorage.setItem("opposite-theme", `${!isOpposite()}`), apply());
  apply();
}
