/** A row of cells as an element. */

import {
  BOLD,
  CELL_WORDS,
  CODE_MASK,
  EXTRA_SHIFT,
  formatExtra,
  ITALIC,
  NO_EXTRA,
  OVERLINE,
  type Pen,
  STRIKE,
  TAIL,
  UNDERLINE_MASK,
  UNDERLINE_SHIFT,
  WIDE,
} from "../../term/screen/cell.ts";
import type { Row } from "../../term/screen/row.ts";
import { make } from "./dom.ts";
import type { PagePictures } from "./pictures.ts";
import { coloursOf, rgbOf } from "./theme.ts";

const UNDERLINES = ["", "solid", "double", "wavy", "dotted", "dashed"];
/** Far more than a screen has, unless each cell has colours of its own. */
const MAX_STYLES = 20_000;

/** A span to copy for each style that has been met. */
const spans = new Map<string, HTMLElement>();

/** Call it when the theme changes. */
export function forgetStyles(): void {
  spans.clear();
}

function hex(rgb: number): string {
  return `#${rgb.toString(16).padStart(6, "0")}`;
}

function makeSpan(pen: Pen, width: number, isText: boolean): HTMLElement {
  const span = make("span"),
    { style } = span,
    { fg, bg } = pen,
    { ink, paper } = coloursOf(pen, isText);
  const { underline, link } = pen.extra,
    line = UNDERLINES[(bg & UNDERLINE_MASK) >> UNDERLINE_SHIFT];
  style.color = hex(ink);
  if (paper !== undefined) style.background = hex(paper);
  // Only a box fills its row's height, and boxes are slow to lay out.
  if (paper !== undefined || width > 0) style.display = "inline-block";
  if (fg & BOLD) style.fontWeight = "bold";
  if (fg & ITALIC) style.fontStyle = "italic";
  style.textDecorationLine = [
    (line || link) && "underline",
    bg & STRIKE && "line-through",
    bg & OVERLINE && "overline",
  ]
    .filter(Boolean).join(" ");
  if (line || link) style.textDecorationStyle = line || "dotted";
  if (underline) style.textDecorationColor = hex(rgbOf(underline));
  if (width > 0) span.className = width === 2 ? "cell two" : "cell";
  return span;
}

/** `width` is 0 for a run of ASCII. Any other character gets a box of its own, since fonts differ on it. */
export function spanOf(text: string, pen: Pen, width: number): Node {
  if (pen.fg === 0 && pen.bg === 0 && pen.extra === NO_EXTRA && width === 0) return new Text(text);
  // Lines, blocks and powerline's arrows are pictures, whose colours are meant to be alike.
  const isText = !/^[\u2500-\u259f\ue0b0-\ue0d7]/.test(text),
    key = `${pen.fg} ${pen.bg} ${width} ${isText} ${formatExtra(pen.extra)}`;
  if (spans.size > MAX_STYLES) spans.clear();
  if (!spans.has(key)) spans.set(key, makeSpan(pen, width, isText));
  const span = spans.get(key)!.cloneNode();
  span.textContent = text;
  return span;
}

/** Makes `element` show `row`, as far as column `edge`. */
export function drawRow(
  element: HTMLElement,
  row: Row,
  edge: number,
  pictures?: PagePictures,
): void {
  const { cells } = row,
    used = Math.min(row.used, edge),
    nodes: Node[] = pictures ? row.pictureRuns().map((run) => pictures.elementOf(run)) : [];
  const isAscii = (x: number): boolean =>
    (cells[x * CELL_WORDS] & (CODE_MASK | WIDE | TAIL)) < 0x7f;
  const isLike = (a: number, b: number): boolean =>
    cells[a * CELL_WORDS + 1] === cells[b * CELL_WORDS + 1] &&
    cells[a * CELL_WORDS + 2] === cells[b * CELL_WORDS + 2] &&
    cells[a * CELL_WORDS] >>> EXTRA_SHIFT === cells[b * CELL_WORDS] >>> EXTRA_SHIFT;
  for (let x = 0; x < used;) {
    const start = x, width = isAscii(x) ? 0 : cells[x * CELL_WORDS] & WIDE ? 2 : 1;
    let text = width > 0 ? row.textAt(x) || " " : "";
    for (x += width; width === 0 && x < used && isAscii(x) && isLike(start, x); x++) {
      text += String.fromCharCode(Math.max(0x20, cells[x * CELL_WORDS] & CODE_MASK));
    }
    nodes.push(spanOf(text, row.penAt(start), width));
  }
  element.replaceChildren(...nodes);
}
