/** The pens of the wall's own drawing. */

import { BASIC, BOLD, DIM, INVERSE, type Pen } from "../term/cell.ts";

export interface Theme {
  rail: Pen;
  label: Pen;
  focus: Pen;
  trouble: Pen;
  notice: Pen;
}

/** The theme; with `NO_COLOR` it has attributes only. */
export function makeTheme(coloured: boolean): Theme {
  const pen = (colour: number, flags: number): Pen => ({
    fg: (coloured ? colour : 0) | flags,
    bg: 0,
    extra: "",
  });
  return {
    rail: pen(0, DIM),
    label: pen(0, 0),
    focus: pen(BASIC | 6, BOLD),
    trouble: pen(BASIC | 1, BOLD),
    notice: pen(BASIC | 3, INVERSE),
  };
}
