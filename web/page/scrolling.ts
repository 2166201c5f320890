/** A pane's history, in a second terminal that lies over the live one and never moves by itself. */

import type { Size } from "../../term/screen/cell.ts";
import { type Frame, Screen } from "./screen.ts";

/** More than the hub sends. */
const SCROLLBACK_ROWS = 11_000;

/** What the history needs from its pane. */
export interface HistoryOwner extends Frame {
  /** Asks the hub for the history. */
  ask(): void;
  /** The history has been covered or uncovered. */
  toggled(): void;
}

/** Rows to scroll for each key that moves in the history, as parts of a screen and single rows. */
const MOVES: Record<string, [screens: number, rows: number] | undefined> = {
  Up: [0, -1],
  k: [0, -1],
  Down: [0, 1],
  j: [0, 1],
  PageUp: [-1, 1],
  PageDown: [1, -1],
  Home: [0, -SCROLLBACK_ROWS],
  g: [0, -SCROLLBACK_ROWS],
  End: [0, SCROLLBACK_ROWS],
  G: [0, SCROLLBACK_ROWS],
  q: [0, SCROLLBACK_ROWS],
  Escape: [0, SCROLLBACK_ROWS],
};

/** Opens on the first move up, and closes on a move down to its end. */
export class History {
  screen: Screen | undefined;
  /** The rows to move once it has arrived; undefined unless it is awaited. */
  #due: number | undefined;

  constructor(readonly owner: HistoryOwner) {}

  get isOpen(): boolean {
    return this.screen !== undefined || this.#due !== undefined;
  }

  /** Moves down by `rows`, or up if that is negative. */
  scroll(rows: number): void {
    if (!this.isOpen) {
      if (rows >= 0) return;
      this.#due = rows;
      return this.owner.ask();
    }
    if (this.#due !== undefined) return void (this.#due += rows);
    const { terminal } = this.screen!, { viewportY, baseY } = terminal.buffer.active;
    if (rows > 0 && viewportY + rows >= baseY) this.close();
    else terminal.scrollLines(rows);
  }

  /** Whether the key spelled `key` was the history's. Any other closes it. */
  press(key: string, screenRows: number): boolean {
    const move = this.isOpen ? MOVES[key] : undefined;
    if (move) this.scroll(move[0] * screenRows + move[1]);
    else this.close();
    return move !== undefined;
  }

  arrived(size: Size, output: string): void {
    if (this.#due === undefined || this.screen) return;
    const screen = this.screen = new Screen(this.owner, SCROLLBACK_ROWS);
    screen.box.classList.add("history", "loading");
    screen.resize(size);
    screen.terminal.write(`\x1b[?25l${output}`, () => {
      if (this.screen !== screen) return;
      const rows = this.#due!;
      this.#due = undefined;
      screen.box.classList.remove("loading");
      this.owner.toggled();
      // Until it has been drawn, the terminal does not know how far it can scroll.
      requestAnimationFrame(() => this.screen === screen && this.scroll(rows));
    });
  }

  close(): void {
    if (!this.isOpen) return;
    this.screen?.dispose();
    this.screen = this.#due = undefined;
    this.owner.toggled();
  }
}
