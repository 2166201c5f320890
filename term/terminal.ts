/** The emulator: bytes in, a screen and answers out. */

import { packBlocks } from "./history/block_writer.ts";
import { Transcript } from "./history/transcript.ts";
import { ImageStore } from "./images/image_store.ts";
import { runKitty } from "./images/kitty.ts";
import { PLACEHOLDER } from "./images/picture.ts";
import { markPlaceholder, printPlaceholder } from "./images/placeholders.ts";
import { showSixel } from "./images/sixel.ts";
import { reportScheme } from "./parsing/colours.ts";
import { runCsi, softReset } from "./parsing/csi.ts";
import { printLines } from "./parsing/flood.ts";
import { type Params, Parser, type ParserSink } from "./parsing/parser.ts";
import { IDENTITY, reportSize } from "./parsing/reports.ts";
import { applySgr } from "./parsing/sgr.ts";
import { runDcs, runOsc } from "./parsing/strings.ts";
import type { Size } from "./screen/cell.ts";
import { DEFAULT_MODES, KEYPAD, NEWLINE, SCHEME_REPORTS } from "./screen/modes.ts";
import { printAscii, printCode } from "./screen/print.ts";
import { indexAcross } from "./screen/rectangles.ts";
import { resizeScreen } from "./screen/resize.ts";
import { defaultTabs, homeCursor, type Screen } from "./screen/screen.ts";
import { TerminalState } from "./screen/terminal_state.ts";

/** Less output than this gains nothing from the fast lane. */
const FLOOD_BYTES = 2048;
/** Between steps of this size, the clock is looked at and the fast lane is tried. */
const STEP_BYTES = 256;
/** Two bytes can touch every cell, so a step is shorter on a screen where it could touch more than this. */
const STEP_CELLS = 4 * 1024 * 1024;

/** One emulated terminal. */
export class Terminal extends TerminalState implements ParserSink {
  readonly parser: Parser = new Parser(this);
  /** It is made for the first image. */
  imageStore: ImageStore | undefined;

  /** Takes a program's output, or as much as it can until `isLate` holds. Returns how much. */
  write(bytes: Uint8Array, isLate?: () => boolean): number {
    const { parser } = this, end = bytes.length;
    const step = Math.min(STEP_BYTES, STEP_CELLS / (this.screen.cols * this.screen.rows) | 0);
    let at = 0;
    do {
      let stop = Math.min(at + step, end);
      const line = end - at < FLOOD_BYTES ? 0 : bytes.subarray(at, stop).lastIndexOf(0x0a) + 1;
      if (line > 0) stop = at + line;
      stop = parser.write(bytes, at, stop);
      at = line > 0 && parser.isIdle ? printLines(this.screen, bytes, stop, end) : stop;
    } while (at < end && !isLate?.());
    return at;
  }

  resize(size: Size): void {
    this.cellSize = size.cell ?? this.cellSize;
    resizeScreen(this.screen, size);
    reportSize(this);
  }

  /** Takes the real terminal's colours, and tells a program that has asked when they change. */
  setColours(colours: Readonly<Record<string, string>>): void {
    const isNews = colours[11] !== this.colours[11];
    this.colours = colours;
    if (isNews && this.modes & SCHEME_REPORTS) reportScheme(this);
  }

  /** The screen as it is now, after the history if that is wanted. */
  transcript(withHistory: boolean): Transcript {
    const { history, lines, cols } = this.screen;
    return new Transcript([...(withHistory ? history.blocks() : []), ...packBlocks(lines)], cols);
  }

  ascii(bytes: Uint8Array, at: number, end: number): number {
    return printAscii(this.screen, bytes, at, end);
  }

  character(code: number): void {
    if (code === PLACEHOLDER) printPlaceholder(this.screen, this.imageStore ??= new ImageStore());
    else if (
      !this.imageStore?.placeholder || !markPlaceholder(this.screen, this.imageStore, code)
    ) {
      printCode(this.screen, code);
    }
  }

  control(byte: number): void {
    const screen = this.screen;
    if (byte === 0x0d) screen.toLeftMargin(); // CR
    else if (byte >= 0x0a && byte <= 0x0c) { // LF, VT, FF
      screen.index();
      if (screen.modes & NEWLINE) screen.toLeftMargin();
    } else if (byte === 0x08) screen.moveLeft(1);
    else if (byte === 0x09) screen.printTab();
    else if (byte === 0x07) this.host.event({ kind: "bell" });
    else if (byte === 0x0e || byte === 0x0f) screen.shift = 0x0f - byte; // SO, SI
  }

  escape(marks: number, final: number): void {
    const screen = this.screen;
    const letter = String.fromCharCode(final);
    if (marks >= 0x28 && marks <= 0x2b) screen.charsets[marks - 0x28] = letter; // SCS
    else if (marks === 0x23 && letter === "8") screen.fillWithE();
    else if (marks === 0) ESCAPES[letter]?.(screen, this);
  }

  csi(marks: number, final: number, params: Params): void {
    if (final === 0x6d && marks === 0) applySgr(this.screen.pen, params);
    else runCsi(this, marks, final, params);
  }

  osc(text: string, endedByBell: boolean): void {
    runOsc(this, text, endedByBell);
  }

  dcs(text: string): void {
    runDcs(this, text);
  }

  sixel(body: Uint8Array): boolean {
    showSixel(this, this.imageStore ??= new ImageStore(), body);
    return true;
  }

  apc(body: Uint8Array): boolean {
    if (body[0] === 0x47) runKitty(this, this.imageStore ??= new ImageStore(), body.subarray(1));
    return true;
  }
}

/** RIS. The history stays, as in tmux: `reset` is typed to fix a screen, not to forget it. */
function fullReset(screen: Screen, terminal: Terminal): void {
  screen.useAlternate(false);
  softReset(screen);
  screen.modes = DEFAULT_MODES;
  screen.saved[1] = homeCursor();
  screen.tabs = defaultTabs(0, screen.cols);
  screen.moveTo(0, 0);
  screen.eraseInDisplay(2, false);
  terminal.cursorShape = terminal.otherKeys = 0;
  terminal.keyboardStacks = [[], []];
  terminal.palette = {};
  terminal.savedModes = {};
}

const ESCAPES: Record<string, ((screen: Screen, terminal: Terminal) => void) | undefined> = {
  "6": (s) => indexAcross(s, -1), // DECBI
  "7": (s) => s.saveCursor(), // DECSC
  "8": (s) => s.restoreCursor(), // DECRC
  "9": (s) => indexAcross(s, 1), // DECFI
  "=": (s) => s.modes |= KEYPAD, // DECKPAM
  ">": (s) => s.modes &= ~KEYPAD, // DECKPNM
  "D": (s) => s.index(), // IND
  "E": (s) => (s.index(), s.toLeftMargin()), // NEL
  "H": (s) => s.tabs[s.column] = true, // HTS
  "M": (s) => s.reverseIndex(), // RI
  "Z": (_, t) => t.reply(IDENTITY), // DECID
  "c": fullReset, // RIS
  "l": (s) => s.y < s.bottom - 1 && (s.top = s.y), // HP's memory lock
  "m": (s) => s.top = 0, // and unlock
  "n": (s) => s.shift = 2, // LS2
  "o": (s) => s.shift = 3, // LS3
};
