/** The pens of the wall's own drawing. */

import type { Config } from "../../state/config.ts";
import type { Colour } from "../../state/config_schema.ts";
import {
  BASIC,
  BOLD,
  DIM,
  INDEXED,
  INVERSE,
  NO_EXTRA,
  type Pen,
  RGB,
} from "../../term/screen/cell.ts";

type Role = keyof Config["colours"];
export type Theme = Record<Role, Pen>;

function colourWord(colour: Colour): number {
  if (colour === "default") return 0;
  return "rgb" in colour ? RGB | colour.rgb : (colour.index < 16 ? BASIC : INDEXED) | colour.index;
}

/** The theme with the user's `colours`; with `NO_COLOR` it has attributes only. */
export function makeTheme(colours: Config["colours"], coloured: boolean): Theme {
  const pen = (role: Role, usual: Colour, flags: number): Pen => ({
    fg: (coloured ? colourWord(colours[role] ?? usual) : 0) | flags,
    bg: 0,
    extra: NO_EXTRA,
  });
  return {
    rail: pen("rail", "default", colours.rail ? 0 : DIM),
    label: pen("label", "default", 0),
    focus: pen("focus", { index: 6 }, BOLD),
    trouble: pen("trouble", { index: 1 }, BOLD),
    attention: pen("attention", { index: 5 }, BOLD | INVERSE),
    notice: pen("notice", { index: 3 }, INVERSE),
    broadcast: pen("broadcast", { index: 1 }, BOLD | INVERSE),
    match: pen("match", { index: 3 }, BOLD | INVERSE),
  };
}
