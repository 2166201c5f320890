/** All that a terminal remembers. The handlers of sequences act on this. */

import type { ScreenSource } from "../sync/screen_sync.ts";
import type { Size } from "./cell.ts";
import type { Row } from "./row.ts";
import { Screen } from "./screen.ts";

/** Something a program asks for that is not part of the screen. */
export type TerminalEvent =
  | { kind: "bell" }
  | { kind: "notify"; text: string }
  | { kind: "clipboard"; base64: string }
  | { kind: "commandStart" }
  | { kind: "commandEnd" }
  /** From the script of a `mux a run`. */
  | { kind: "runMark"; token: string; isStart: boolean };

/** Where a terminal's answers and events go. */
export interface TerminalHost {
  reply(text: string): void;
  event(event: TerminalEvent): void;
}

const DEFAULT_HISTORY_LINES = 10_000;
const NO_HOST: TerminalHost = { reply(): void {}, event(): void {} };

/** A terminal without its parser. */
export class TerminalState implements ScreenSource {
  readonly screen: Screen;
  title = "";
  titleStack: string[] = [];
  /** DECSCUSR's number; 0 is the user's own cursor. */
  cursorShape = 0;
  otherKeys = 0;
  /** The kitty keyboard flags, for the main and the alternate screen. */
  keyboardStacks: number[][] = [[], []];
  /** The real terminal's answers to colour queries, by question: `10`, `11`, `4;1`. */
  colours: Readonly<Record<string, string>> = {};

  constructor(size: Size, historyLines = DEFAULT_HISTORY_LINES, public host = NO_HOST) {
    this.screen = new Screen(size.cols, size.rows, historyLines);
  }

  get lines(): Row[] {
    return this.screen.lines;
  }

  get cols(): number {
    return this.screen.cols;
  }

  get x(): number {
    return this.screen.column;
  }

  get y(): number {
    return this.screen.y;
  }

  get scrolled(): number {
    return this.screen.history.pushed;
  }

  get modes(): number {
    return this.screen.modes;
  }

  get kittyFlags(): number {
    return this.keyboardStacks[this.screen.page].at(-1) ?? 0;
  }

  reply(text: string): void {
    this.host.reply(text);
  }
}
