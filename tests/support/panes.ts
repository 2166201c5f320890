/** Reading a wall off its terminal, as a person does: by its rails. */

import { deepStrictEqual as same } from "node:assert";
import { isDeepStrictEqual } from "node:util";
import { type Screen, until } from "./laptop.ts";
import { countLive } from "./remote.ts";

/** A pane's rail, and the place and text of what is below it. */
export interface Pane {
  session: string;
  rail: string;
  focused: boolean;
  x: number;
  y: number;
  cols: number;
  rows: number;
  text: string;
}

const UPRIGHT = /[│┐┌┬┤├┼]/;

/** The panes on show, in the order of their numbers. */
export function panesOf({ terminal }: Screen): Pane[] {
  const buffer = terminal.buffer.active;
  const line = (y: number) => buffer.getLine(buffer.baseY + y)!;
  const panes: Pane[] = [];
  for (let y = terminal.rows - 1; y >= 0; y--) {
    const cells = Array.from({ length: terminal.cols }, (_, x) => line(y).getCell(x)!.getChars());
    const row = cells.map((text) => text[0] ?? " ").join("");
    for (
      const { index: x, 1: weight, 2: number, 3: session } of row.matchAll(
        /([━─]) (\d+) \S*#(\S+) /g,
      )
    ) {
      const cols = `${row}│`.slice(x).search(UPRIGHT);
      const below = panes.filter((pane) => pane.x <= x && x <= pane.x + pane.cols && pane.y > y);
      const rows = Math.min(terminal.rows - 1, ...below.map((pane) => pane.y - 1)) - y - 1;
      const text = (y: number): string => line(y).translateToString(true, x, x + cols).trimEnd();
      panes[+number] = {
        session,
        rail: text(y),
        focused: weight === "━",
        x,
        y: y + 1,
        cols,
        rows,
        text: Array.from({ length: rows }, (_, i) => text(y + 1 + i)).join("\n"),
      };
    }
  }
  return panes.flat();
}

export function paneOf(wall: Screen, session: string): Pane | undefined {
  return panesOf(wall).find((pane) => pane.session === session);
}

/** Waits until `look` gives `wanted`, and shows the difference if it never does. */
export async function becomes<T>(look: () => T | Promise<T>, wanted: T): Promise<void> {
  await until(async () => isDeepStrictEqual(await look(), wanted), "a match")
    .catch(async () => same(await look(), wanted));
}

/** Waits for panes spelled as in `*main 75x29`, where the star is the focus. */
export function arranged(wall: Screen, ...wanted: string[]): Promise<void> {
  const format = (pane: Pane): string =>
    `${pane.focused ? "*" : ""}${pane.session} ${pane.cols}x${pane.rows}`;
  return becomes(() => panesOf(wall).map(format), wanted);
}

export function focusedOn(wall: Screen, session: string): Promise<void> {
  return becomes(() => panesOf(wall).find((pane) => pane.focused)?.session, session);
}

/** Waits until a pane's rail gives no state. */
export function isLive(wall: Screen, session: string): Promise<void> {
  return becomes(() => countLive(paneOf(wall, session)?.rail ?? ""), 1);
}

/** The bar, which is the last row. */
export function barOf(wall: Screen): string {
  return wall.text().split("\n").at(-1)!;
}

/** Waits until a pane's rail or text shows `wanted`. */
export function shows(wall: Screen, session: string, wanted: string | RegExp): Promise<void> {
  const holds = (): boolean => {
    const pane = paneOf(wall, session), text = pane ? `${pane.rail}\n${pane.text}` : "";
    return typeof wanted === "string" ? text.includes(wanted) : wanted.test(text);
  };
  return wall.waitFor(Object.assign(holds, { toString: () => `${wanted} in pane ${session}` }));
}
