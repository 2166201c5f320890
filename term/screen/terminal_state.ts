/** All that a terminal remembers. The handlers of sequences act on this. */

import type { ScreenSource } from "../sync/screen_sync.ts";
import { DEFAULT_CELL_SIZE, type PixelSize, RGB, type Size } from "./cell.ts";
import type { Row } from "./row.ts";
import { Screen } from "./screen.ts";

/** What a session is doing, with the most pressing first. */
export const SESSION_STATES = ["blocked", "error", "done", "working", "idle"] as const;
export type SessionState = typeof SESSION_STATES[number];

/** Something a program asks for that is not part of the screen. */
export type TerminalEvent =
  | { kind: "bell" }
  | { kind: "notify"; text: string }
  /** `selection` is as OSC 52 names it, and absent for the clipboard. */
  | { kind: "clipboard"; base64: string; selection?: string }
  /** `isOwn`: the mark is from mux's own hooks, and so from the session's shell. */
  | { kind: "prompt"; isOwn: boolean }
  | { kind: "commandStart"; isOwn: boolean; line?: string }
  | { kind: "commandEnd"; isOwn: boolean; status: number }
  | { kind: "folder"; path: string }
  /** mux's hooks cannot be sure of marking this shell's prompts. */
  | { kind: "unmarked" }
  /** `id` is a path, and empty for the program as a whole. */
  | {
    kind: "report";
    id: string;
    state: SessionState | "clear";
    message: string;
    progress?: number;
  }
  | { kind: "progress"; state?: "working" | "error"; progress?: number }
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

  /** The colours that the program has set for itself, likewise, as `0xRRGGBB`. */
  palette: Readonly<Record<string, number>> = {};
  /** The pieces of a notification that is not whole yet. */
  readonly notice = { title: "", body: "" };
  /** XTSAVE. */
  savedModes: Record<string, boolean> = {};
  /** The column at which typing starts, by the shell's mark. */
  inputColumn = 0;
  /** Of the terminal that last showed it. */
  cellSize: PixelSize = DEFAULT_CELL_SIZE;

  constructor(size: Size, historyLines = DEFAULT_HISTORY_LINES, public host = NO_HOST) {
    this.screen = new Screen(size.cols, size.rows, historyLines);
  }

  get size(): Required<Size> {
    return { cols: this.screen.cols, rows: this.screen.rows, cell: this.cellSize };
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

  get cursorColour(): number {
    return 12 in this.palette ? RGB | this.palette[12] : 0;
  }

  get kittyFlags(): number {
    return this.keyboardStacks[this.screen.page].at(-1) ?? 0;
  }

  reply(text: string): void {
    this.host.reply(text);
  }
}

/** OSC 52 names its targets by letter. Only `c`, `s` or no letter means the clipboard. */
export function isClipboard(selection = ""): boolean {
  return selection === "" || /[cs]/.test(selection);
}
