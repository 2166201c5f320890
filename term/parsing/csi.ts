/** What each control sequence (`CSI ...`) does. */

import { plainPen, PROTECTED } from "../screen/cell.ts";
import {
  ALTERNATE_SCREEN,
  ANSI_MODES,
  AUTOWRAP,
  CURSOR_KEYS,
  CURSOR_VISIBLE,
  INSERT,
  KEYPAD,
  MOUSE_ENCODING,
  MOUSE_TRACKING,
  ORIGIN,
  PRIVATE_MODES,
  REVERSE_WRAP,
} from "../screen/modes.ts";
import { repeatPrevious } from "../screen/print.ts";
import { homeCursor, type Screen } from "../screen/screen.ts";
import type { TerminalState } from "../screen/terminal_state.ts";
import type { Params } from "./parser.ts";

/** kitty keeps 8 entries of keyboard flags; xterm keeps 10 titles. */
const MAX_STACK = 16;
/** The mode that asks whether emoji sequences take one cell group; here they always do. */
const CLUSTER_MODE = 2027;

type Handler = (screen: Screen, params: Params, terminal: TerminalState) => void;

function setPrivateMode(screen: Screen, mode: number, on: boolean): void {
  const bit = PRIVATE_MODES.get(mode) ?? 0;
  if (bit === ALTERNATE_SCREEN || mode === 1048) {
    if (on && mode >= 1048) screen.saveCursor();
    if (bit) screen.useAlternate(on);
    if (!on && mode >= 1048) screen.restoreCursor();
    return;
  }
  if (mode === 3) { // DECCOLM: the width is the client's to choose, but the screen still clears
    screen.setRegion(0, screen.rows);
    screen.eraseInDisplay(2, false);
  }
  if (bit & MOUSE_TRACKING) screen.modes &= ~MOUSE_TRACKING;
  if (bit & MOUSE_ENCODING && on) screen.modes &= ~MOUSE_ENCODING;
  screen.modes = on ? screen.modes | bit : screen.modes & ~bit;
  if (bit === ORIGIN) screen.moveTo(0, 0);
}

function setPrivateModes(on: boolean): Handler {
  return (screen, params, terminal) => {
    for (let i = 0; i < params.length; i++) setPrivateMode(screen, params.values[i], on);
    // A full-screen program that dies must not leave its keyboard flags for the next one.
    if (screen.page === 0) terminal.keyboardStacks[1].length = 0;
  };
}

function setAnsiModes(on: boolean): Handler {
  return (screen, params) => {
    for (let i = 0; i < params.length; i++) {
      const bit = ANSI_MODES.get(params.values[i]) ?? 0;
      screen.modes = on ? screen.modes | bit : screen.modes & ~bit;
    }
  };
}

function reportMode(mark: string, table: ReadonlyMap<number, number>): Handler {
  return (screen, params, terminal) => {
    const mode = params.get(0);
    const bit = table.get(mode);
    const unlisted = mark === "?" && mode === CLUSTER_MODE ? 3 : 0;
    terminal.reply(`\x1b[${mark}${mode};${bit ? (screen.modes & bit ? 1 : 2) : unlisted}$y`);
  };
}

function reportStatus(mark: string): Handler {
  return (screen, params, terminal) => {
    if (params.get(0) === 5 && mark === "") terminal.reply("\x1b[0n");
    if (params.get(0) === 6) terminal.reply(`\x1b[${mark}${screen.line + 1};${screen.column + 1}R`);
  };
}

function push<T>(stack: T[], item: T): void {
  if (stack.push(item) > MAX_STACK) stack.shift();
}

function windowOperation(screen: Screen, params: Params, terminal: TerminalState): void {
  const operation = params.get(0);
  if (operation === 18) terminal.reply(`\x1b[8;${screen.rows};${screen.cols}t`);
  else if (operation === 22) push(terminal.titleStack, terminal.title);
  else if (operation === 23) terminal.title = terminal.titleStack.pop() ?? terminal.title;
}

function setKeyboardFlags(screen: Screen, params: Params, terminal: TerminalState): void {
  const stack = terminal.keyboardStacks[screen.page];
  const old = stack.pop() ?? 0, flags = params.get(0) & 31, how = params.get(1, 1);
  stack.push(how === 2 ? old | flags : how === 3 ? old & ~flags : flags);
}

/** DECSTR. */
export function softReset(screen: Screen): void {
  screen.modes &= ~(INSERT | ORIGIN | CURSOR_KEYS | KEYPAD | REVERSE_WRAP);
  screen.modes |= CURSOR_VISIBLE | AUTOWRAP;
  screen.top = screen.shift = 0;
  screen.bottom = screen.rows;
  screen.pen = plainPen();
  screen.charsets.fill("B");
  screen.saved[screen.page] = homeCursor();
}

/** Keyed by the sequence with its numbers left out. SGR, the most common, is handled before this. */
const HANDLERS: Record<string, Handler> = {
  "@": (s, p) => s.insertCells(p.get(0, 1)), // ICH
  "A": (s, p) => s.moveDown(-p.get(0, 1)), // CUU
  "B": (s, p) => s.moveDown(p.get(0, 1)), // CUD
  "C": (s, p) => s.moveAcross(p.get(0, 1)), // CUF
  "D": (s, p) => s.moveAcross(-p.get(0, 1)), // CUB
  "E": (s, p) => (s.moveDown(p.get(0, 1)), s.x = 0), // CNL
  "F": (s, p) => (s.moveDown(-p.get(0, 1)), s.x = 0), // CPL
  "G": (s, p) => s.moveTo(p.get(0, 1) - 1, s.line), // CHA
  "H": (s, p) => s.moveTo(p.get(1, 1) - 1, p.get(0, 1) - 1), // CUP
  "I": (s, p) => s.tab(p.get(0, 1)), // CHT
  "J": (s, p) => s.eraseInDisplay(p.get(0), false), // ED
  "?J": (s, p) => s.eraseInDisplay(p.get(0), true), // DECSED
  "K": (s, p) => s.eraseInLine(p.get(0), false), // EL
  "?K": (s, p) => s.eraseInLine(p.get(0), true), // DECSEL
  "L": (s, p) => s.deleteLines(-p.get(0, 1)), // IL
  "M": (s, p) => s.deleteLines(p.get(0, 1)), // DL
  "P": (s, p) => s.deleteCells(p.get(0, 1)), // DCH
  "S": (s, p) => s.scrollUp(p.get(0, 1)), // SU
  "T": (s, p) => p.length < 2 && s.scrollDown(p.get(0, 1)), // SD
  "X": (s, p) => s.eraseCells(p.get(0, 1)), // ECH
  "Z": (s, p) => s.tab(-p.get(0, 1)), // CBT
  "`": (s, p) => s.moveTo(p.get(0, 1) - 1, s.line), // HPA
  "a": (s, p) => s.moveAcross(p.get(0, 1)), // HPR
  "b": (s, p) => repeatPrevious(s, p.get(0, 1)), // REP
  "c": (_, p, t) => p.get(0) === 0 && t.reply("\x1b[?62;22c"), // DA1: a VT220 with colour
  ">c": (_, p, t) => p.get(0) === 0 && t.reply("\x1b[>1;10;0c"), // DA2
  "=c": (_, p, t) => p.get(0) === 0 && t.reply("\x1bP!|00000000\x1b\\"), // DA3
  "d": (s, p) => s.moveTo(s.x, p.get(0, 1) - 1), // VPA
  "e": (s, p) => s.moveTo(s.x, s.line + p.get(0, 1)), // VPR
  "f": (s, p) => s.moveTo(p.get(1, 1) - 1, p.get(0, 1) - 1), // HVP
  "g": (s, p) => p.get(0) === 3 ? s.tabs.fill(false) : p.get(0) || (s.tabs[s.column] = false), // TBC
  "h": setAnsiModes(true), // SM
  "l": setAnsiModes(false), // RM
  "?h": setPrivateModes(true), // DECSET
  "?l": setPrivateModes(false), // DECRST
  ">m": (_, p, t) => p.get(0, 4) === 4 && (t.otherKeys = Math.min(p.get(1), 2)), // XTMODKEYS
  "?m": (_, p, t) => p.get(0) === 4 && t.reply(`\x1b[>4;${t.otherKeys}m`), // XTQMODKEYS
  ">n": (_, p, t) => p.get(0) === 4 && (t.otherKeys = 0), // XTMODKEYS off
  "n": reportStatus(""), // DSR
  "?n": reportStatus("?"), // DECDSR
  "!p": softReset, // DECSTR
  "$p": reportMode("", ANSI_MODES), // DECRQM
  "?$p": reportMode("?", PRIVATE_MODES), // DECRQM
  " q": (_, p, t) => p.get(0) < 7 && (t.cursorShape = p.get(0)), // DECSCUSR
  '"q': (s, p) => s.pen.bg = p.get(0) === 1 ? s.pen.bg | PROTECTED : s.pen.bg & ~PROTECTED, // DECSCA
  ">q": (_, __, t) => t.reply("\x1bP>|mux\x1b\\"), // XTVERSION
  "r": (s, p) => s.setRegion(p.get(0, 1) - 1, p.get(1, s.rows)), // DECSTBM
  "s": (s) => s.saveCursor(), // SCOSC
  "t": windowOperation, // XTWINOPS
  "u": (s) => s.restoreCursor(), // SCORC
  // The kitty keyboard protocol: query, push, pop, set.
  "?u": (_, __, t) => t.reply(`\x1b[?${t.kittyFlags}u`),
  ">u": (s, p, t) => push(t.keyboardStacks[s.page], p.get(0) & 31),
  "<u": (s, p, t) => t.keyboardStacks[s.page].splice(-p.get(0, 1)),
  "=u": setKeyboardFlags,
};

const BY_BYTES = new Map(
  Object.entries(HANDLERS).map(([name, handler]) => [
    [...name].reduce((key, char) => key << 8 | char.charCodeAt(0), 0),
    handler,
  ]),
);

/** Carries out one control sequence; unknown ones do nothing. */
export function runCsi(
  terminal: TerminalState,
  marks: number,
  final: number,
  params: Params,
): void {
  BY_BYTES.get(marks << 8 | final)?.(terminal.screen, params, terminal);
}
