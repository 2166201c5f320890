/** What each control sequence (`CSI ...`) does. */

import { plainPen, PROTECTED } from "../screen/cell.ts";
import {
  ALTERNATE_SCREEN,
  ANSI_MODES,
  AUTOWRAP,
  CURSOR_KEYS,
  CURSOR_VISIBLE,
  EXACT_RECTANGLES,
  INSERT,
  KEEPS_ON_DECCOLM,
  KEYPAD,
  MOUSE_ENCODING,
  MOUSE_TRACKING,
  ORIGIN,
  PRIVATE_MODES,
  REVERSE_WRAP,
  REVERSE_WRAP_ALL,
  SIDE_MARGINS,
  SIZE_REPORTS,
} from "../screen/modes.ts";
import { repeatPrevious } from "../screen/print.ts";
import { copyArea, deleteColumns, eraseArea, fillArea, restyleArea } from "../screen/rectangles.ts";
import { homeCursor, type Screen } from "../screen/screen.ts";
import type { TerminalState } from "../screen/terminal_state.ts";
import type { Params } from "./parser.ts";
import {
  IDENTITY,
  refuseChecksum,
  reportGraphics,
  reportMode,
  reportSize,
  reportStatus,
  reportWindow,
} from "./reports.ts";

/** kitty keeps 8 entries of keyboard flags; xterm keeps 10 titles. */
const MAX_STACK = 16;

type Handler = (screen: Screen, params: Params, terminal: TerminalState) => void;

function setPrivateMode(terminal: TerminalState, mode: number, on: boolean): void {
  const { screen } = terminal, bit = PRIVATE_MODES.get(mode) ?? 0;
  if (bit === ALTERNATE_SCREEN || mode === 1048) {
    if (on && mode >= 1048) screen.saveCursor();
    if (bit) screen.useAlternate(on);
    if (!on && mode >= 1048) screen.restoreCursor();
    return;
  }
  if (mode === 3) { // DECCOLM: the width is the client's to choose, but the screen still clears
    screen.setSides(0, screen.cols);
    screen.setRegion(0, screen.rows);
    if (!(screen.modes & KEEPS_ON_DECCOLM)) screen.eraseInDisplay(2, false);
  }
  if (bit & MOUSE_TRACKING) screen.modes &= ~MOUSE_TRACKING;
  if (bit & MOUSE_ENCODING && on) screen.modes &= ~MOUSE_ENCODING;
  screen.modes = on ? screen.modes | bit : screen.modes & ~bit;
  if (bit === ORIGIN) screen.moveTo(0, 0);
  else if (bit === SIDE_MARGINS && !on) screen.setSides(0, screen.cols);
  else if (bit === SIZE_REPORTS) reportSize(terminal);
}

function saveModes(screen: Screen, params: Params, terminal: TerminalState): void {
  for (const mode of params.all) {
    const bit = PRIVATE_MODES.get(mode);
    if (bit) terminal.savedModes[mode] = (screen.modes & bit) !== 0;
  }
}

/** With no `on`, each goes back to what was saved. */
function setPrivateModes(on?: boolean): Handler {
  return (screen, params, terminal) => {
    for (let i = 0; i < params.length; i++) {
      const mode = params.values[i], wanted = on ?? terminal.savedModes[mode];
      if (wanted !== undefined) setPrivateMode(terminal, mode, wanted);
    }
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

function setSidesOrSave(screen: Screen, params: Params): void {
  if (!(screen.modes & SIDE_MARGINS)) screen.saveCursor();
  else if (screen.setSides(params.get(0, 1) - 1, params.get(1, screen.cols))) screen.moveTo(0, 0);
}

function push<T>(stack: T[], item: T): void {
  if (stack.push(item) > MAX_STACK) stack.shift();
}

function windowOperation(_: Screen, params: Params, terminal: TerminalState): void {
  const operation = params.get(0);
  if (operation < 22) reportWindow(terminal, operation);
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
  screen.modes &=
    ~(INSERT | ORIGIN | CURSOR_KEYS | KEYPAD | REVERSE_WRAP | REVERSE_WRAP_ALL | SIDE_MARGINS);
  screen.setSides(0, screen.cols);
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
  "C": (s, p) => s.moveRight(p.get(0, 1)), // CUF
  "D": (s, p) => s.moveLeft(p.get(0, 1)), // CUB
  "E": (s, p) => (s.moveDown(p.get(0, 1)), s.toLeftMargin()), // CNL
  "F": (s, p) => (s.moveDown(-p.get(0, 1)), s.toLeftMargin()), // CPL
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
  "a": (s, p) => s.moveTo(s.place + p.get(0, 1), s.line), // HPR
  "b": (s, p) => repeatPrevious(s, p.get(0, 1)), // REP
  "c": (_, p, t) => p.get(0) === 0 && t.reply(IDENTITY), // DA1
  ">c": (_, p, t) => p.get(0) === 0 && t.reply("\x1b[>1;10;0c"), // DA2
  "=c": (_, p, t) => p.get(0) === 0 && t.reply("\x1bP!|00000000\x1b\\"), // DA3
  "d": (s, p) => s.moveTo(s.place, p.get(0, 1) - 1), // VPA
  "e": (s, p) => s.moveTo(s.place, s.line + p.get(0, 1)), // VPR
  "f": (s, p) => s.moveTo(p.get(1, 1) - 1, p.get(0, 1) - 1), // HVP
  "g": (s, p) => p.get(0) === 3 ? s.tabs.fill(false) : p.get(0) || (s.tabs[s.column] = false), // TBC
  "h": setAnsiModes(true), // SM
  "l": setAnsiModes(false), // RM
  "?h": setPrivateModes(true), // DECSET
  "?l": setPrivateModes(false), // DECRST
  ">m": (_, p, t) => p.get(0, 4) === 4 && (t.otherKeys = Math.min(p.get(1), 2)), // XTMODKEYS
  "?m": (_, p, t) => t.reply(`\x1b[>${p.get(0)};${p.get(0) === 4 ? t.otherKeys : 0}m`), // XTQMODKEYS
  ">n": (_, p, t) => p.get(0) === 4 && (t.otherKeys = 0), // XTMODKEYS off
  "n": (_, p, t) => reportStatus(t, "", p), // DSR
  "?n": (_, p, t) => reportStatus(t, "?", p), // DECDSR
  "?s": saveModes, // XTSAVE
  "?r": setPrivateModes(), // XTRESTORE
  " @": (s, p) => deleteColumns(s, s.left, p.get(0, 1)), // SL
  " A": (s, p) => deleteColumns(s, s.left, -p.get(0, 1)), // SR
  "'}": (s, p) => deleteColumns(s, s.column, -p.get(0, 1)), // DECIC
  "'~": (s, p) => deleteColumns(s, s.column, p.get(0, 1)), // DECDC
  "$r": (s, p) => restyleArea(s, p.all, false), // DECCARA
  "$t": (s, p) => restyleArea(s, p.all, true), // DECRARA
  "$v": (s, p) => copyArea(s, p.all), // DECCRA
  "$x": (s, p) => fillArea(s, p.all), // DECFRA
  "$z": (s, p) => eraseArea(s, p.all, false), // DECERA
  "${": (s, p) => eraseArea(s, p.all, true), // DECSERA
  "*x": (s, p) => s.modes = s.modes & ~EXACT_RECTANGLES | (p.get(0) === 2 ? EXACT_RECTANGLES : 0), // DECSACE
  "*y": (_, p, t) => refuseChecksum(t, p.get(0)), // DECRQCRA
  "$w": (_, __, t) => t.reply("\x1bP0$u\x1b\\"), // DECRQPSR
  "$u": (_, __, t) => t.reply("\x1bP0$s\x1b\\"), // DECRQTSR
  "&u": (_, __, t) => t.reply("\x1bP1!uA\x1b\\"), // DECRQUPSS
  "'|": (_, __, t) => t.reply("\x1b[0&w"), // DECRQLP
  '"v': (s, _, t) => t.reply(`\x1b[${s.rows};${s.cols};1;1;1"w`), // DECRQDE
  "x": (_, p, t) => p.get(0) < 2 && t.reply(`\x1b[${p.get(0) + 2};1;1;128;128;1;0x`), // DECREQTPARM
  "?S": (_, p, t) => reportGraphics(t, p.get(0)), // XTSMGRAPHICS
  "!p": softReset, // DECSTR
  "$p": (_, p, t) => reportMode(t, "", p.get(0)), // DECRQM
  "?$p": (_, p, t) => reportMode(t, "?", p.get(0)), // DECRQM
  " q": (_, p, t) => p.get(0) < 7 && (t.cursorShape = p.get(0)), // DECSCUSR
  '"q': (s, p) => s.pen.bg = p.get(0) === 1 ? s.pen.bg | PROTECTED : s.pen.bg & ~PROTECTED, // DECSCA
  ">q": (_, __, t) => t.reply("\x1bP>|mux\x1b\\"), // XTVERSION
  "r": (s, p) => s.setRegion(p.get(0, 1) - 1, p.get(1, s.rows)), // DECSTBM
  "s": setSidesOrSave, // DECSLRM, SCOSC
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
