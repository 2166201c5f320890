/** Moving through a transcript by its text. */

import type { Point } from "../../../term/screen/cell.ts";
import type { Row } from "../../../term/screen/row.ts";

/** Gives transcript rows, or undefined past the ends. */
export type RowSource = (y: number) => Promise<Row | undefined>;

/** No word is this long; it bounds a walk through blank history. */
const MAX_STEPS = 100_000;

interface Cell extends Point {
  /** Empty for a blank, and for the break between two lines. */
  text: string;
  isBreak?: boolean;
}

/** The cells from `from` on, in one direction, with a blank between lines. */
async function* walk(rows: RowSource, from: Point, step: 1 | -1): AsyncGenerator<Cell> {
  let { x, y } = from, row = await rows(y);
  if (row?.isTail(x)) x--;
  for (let left = MAX_STEPS; row && left > 0; left--, x += step) {
    if (x >= 0 && (x < row.textEnd() || left === MAX_STEPS)) {
      if (!row.isTail(x)) yield { x, y, text: row.textAt(x).trim() };
    } else if (x < 0 || step > 0) {
      const next = await rows(y + step);
      if (!(step > 0 ? row : next)?.wrapped) yield { x, y, text: "", isBreak: true };
      [row, y] = [next, y + step];
      x = step > 0 ? -1 : row?.textEnd() ?? 0;
    } else yield { x, y, text: "" };
  }
}

export type Classifier = (text: string) => "blank" | "word" | "unspaced" | "other";

/** `W`, `B` and `E` know only blanks. */
export const spaced: Classifier = (text) => text === "" ? "blank" : "word";
const vi: Classifier = (text) =>
  text === "" ? "blank" : /[\p{L}\p{N}_]/u.test(text) ? "word" : "other";
/** For a double click, a path or a URL is one word. */
const generous: Classifier = (text) =>
  text === "" ? "blank" : /["'`()[\]{}<>,;|│]|(?![\0-\x7f])\p{P}/u.test(text) ? "other" : "word";

/** Scripts that put no space between words. */
const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}ー]/u;

/** `w`: the start of the next word. */
export async function nextWord(
  rows: RowSource,
  from: Point,
  classify: Classifier = vi,
): Promise<Point> {
  let previous: string | undefined;
  for await (const cell of walk(rows, from, 1)) {
    const kind = classify(cell.text);
    if (previous && kind !== "blank" && kind !== previous) return cell;
    previous = kind;
  }
  return from;
}

/** `e` and `b`: the far edge of the first word beyond `from`. */
export async function wordEdge(
  rows: RowSource,
  from: Point,
  step: 1 | -1,
  classify: Classifier = vi,
): Promise<Point> {
  const cells = walk(rows, from, step);
  await cells.next();
  for await (const cell of cells) if (cell.text !== "") return runEnd(rows, cell, step, classify);
  return from;
}

async function runEnd(
  rows: RowSource,
  from: Point,
  step: 1 | -1,
  classify: Classifier,
): Promise<Point> {
  let last: Cell | undefined;
  for await (const cell of walk(rows, from, step)) {
    if (last && (cell.isBreak || classify(cell.text) !== classify(last.text))) break;
    last = cell;
  }
  return last ?? from;
}

/** Both ends of the word at `at`. */
export async function wordAround(rows: RowSource, at: Point): Promise<[Point, Point]> {
  const ends = async (
    classify: Classifier,
  ): Promise<[Point, Point]> => [
    await runEnd(rows, at, -1, classify),
    await runEnd(rows, at, 1, classify),
  ];
  let isPath = false;
  const whole = await ends((text) => (isPath ||= /[/.]/.test(text), generous(text)));
  return isPath ? whole : ends((text) => UNSPACED.test(text) ? "unspaced" : generous(text));
}

/** What `f`, `F`, `t` and `T` look for. */
export interface Sought {
  character: string;
  step: 1 | -1;
  stopsShort: boolean;
}

/** The `count`th of them on this line. With `moves`, one that would leave the cursor where it is is passed. */
export async function findCharacter(
  rows: RowSource,
  from: Point,
  { character, step, stopsShort }: Sought,
  count: number,
  moves: boolean,
): Promise<Point> {
  const cells = walk(rows, from, step), { value: first } = await cells.next();
  let before: Cell = first;
  for await (const cell of cells) {
    if (cell.isBreak) break;
    const isPassed = stopsShort && moves && before === first;
    if (cell.text === character.trim() && !isPassed && --count === 0) {
      return stopsShort ? before : cell;
    }
    before = cell;
  }
  return from;
}

/** `{` and `}`: the blank row beyond this paragraph. */
export async function paragraphEdge(rows: RowSource, from: Point, step: 1 | -1): Promise<Point> {
  let y = from.y, hasText = false;
  for (let row; (row = await rows(y)) && Math.abs(y - from.y) < MAX_STEPS; y += step) {
    const isBlank = row.text().trim() === "";
    if (isBlank && hasText) break;
    hasText ||= !isBlank;
  }
  return { x: 0, y };
}

const BRACKETS = "()[]{}";

/** `%`: the partner of the first bracket on this line from `from` on. */
export async function matchingBracket(rows: RowSource, from: Point): Promise<Point> {
  for await (const start of walk(rows, from, 1)) {
    if (start.isBreak) break;
    const index = start.text === "" ? -1 : BRACKETS.indexOf(start.text);
    if (index < 0) continue;
    let depth = 0;
    for await (const cell of walk(rows, start, index % 2 ? -1 : 1)) {
      if (cell.text === start.text) depth++;
      else if (cell.text === BRACKETS[index ^ 1] && --depth === 0) return cell;
    }
    break;
  }
  return from;
}
