/** A session that prints seeded lines, and the model of what its screen has to show. */

import type { Size } from "../../term/screen/cell.ts";
import type { Probe } from "../support/desk.ts";
import type { Dice } from "./dice.ts";

/** More than any screen in the soak has rows. */
export const REMEMBERED_LINES = 100;

export class Printer {
  /** Resolves when the session has been handed all that it is to print. */
  printed: Promise<void> = Promise.resolve();
  total = 0;
  #lines: string[] = [];

  constructor(readonly name: string, readonly probe: Probe) {}

  /** Starts printing `count` coloured lines, some of which wrap. */
  print(count: number, dice: Dice): void {
    const lines = Array.from(
      { length: count },
      () => `${this.name}:${++this.total}:`.padEnd(dice.below(130), dice.pick(["abc", "0123456"])),
    );
    this.#lines = [...this.#lines, ...lines.slice(-REMEMBERED_LINES)].slice(-REMEMBERED_LINES);
    const text = lines.map((line) => `\x1b[38;5;${dice.below(256)}m${line}\x1b[m\r\n`).join("");
    this.printed = this.printed.then(() => this.probe.print(text));
  }

  /** The text of a screen of this size, once everything has been printed. */
  screen({ cols, rows }: Size): string {
    const wrapped = this.#lines.flatMap((line) => line.match(new RegExp(`.{1,${cols}}`, "g"))!);
    return [...wrapped, ""].slice(-rows).join("\n");
  }
}
