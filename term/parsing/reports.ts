/** Answers to a program's questions. What cannot be told gets a refusal, so that nothing waits. */

import { ANSI_MODES, PRIVATE_MODES, SIZE_REPORTS } from "../screen/modes.ts";
import type { TerminalState } from "../screen/terminal_state.ts";
import { reportScheme } from "./colours.ts";
import type { Params } from "./parser.ts";

/** The mode that asks whether emoji sequences take one cell group; here they always do. */
const CLUSTER_MODE = 2027;

/** A VT420 with sixel, colour and rectangles. */
export const IDENTITY = "\x1b[?64;4;22;28c";

/** DECDSR: no printer, locked keys, a US keyboard, no locator, no macros, no faults, one session. */
const DEVICE_STATUS: Record<number, string | undefined> = {
  15: "?13n",
  25: "?21n",
  26: "?27;1;0;0n",
  53: "?53n",
  55: "?53n",
  56: "?57;0n",
  62: "0*{",
  75: "?70n",
  85: "?83n",
};

/** DECRQM. */
export function reportMode(terminal: TerminalState, mark: "" | "?", mode: number): void {
  const bit = (mark ? PRIVATE_MODES : ANSI_MODES).get(mode);
  const unlisted = mark === "?" && mode === CLUSTER_MODE ? 3 : 0;
  terminal.reply(`\x1b[${mark}${mode};${bit ? (terminal.modes & bit ? 1 : 2) : unlisted}$y`);
}

/** DSR, DECDSR. */
export function reportStatus(terminal: TerminalState, mark: "" | "?", params: Params): void {
  const { line, place } = terminal.screen, question = params.get(0);
  if (question === 6) terminal.reply(`\x1b[${mark}${line + 1};${place + 1}R`);
  else if (mark === "") question === 5 && terminal.reply("\x1b[0n");
  else if (question === 996) reportScheme(terminal);
  else if (question === 63) refuseChecksum(terminal, params.get(1));
  else if (DEVICE_STATUS[question]) terminal.reply(`\x1b[${DEVICE_STATUS[question]}`);
}

/** A checksum of one cell would let a program read what others have printed. */
export function refuseChecksum(terminal: TerminalState, id: number): void {
  terminal.reply(`\x1bP${id}!~0000\x1b\\`);
}

/** XTWINOPS. A title is reported as empty, since a program may have set it to a command. */
export function reportWindow(terminal: TerminalState, question: number): void {
  const { screen: { cols, rows }, cellSize: { width, height } } = terminal;
  const answer = {
    11: "[1t",
    13: "[3;0;0t",
    14: `[4;${rows * height};${cols * width}t`,
    15: `[5;${rows * height};${cols * width}t`,
    16: `[6;${height};${width}t`,
    18: `[8;${rows};${cols}t`,
    19: `[9;${rows};${cols}t`,
    20: "]L\x1b\\",
    21: "]l\x1b\\",
  }[question];
  if (answer) terminal.reply(`\x1b${answer}`);
}

/** XTSMGRAPHICS. Nothing can be set, so each action is answered with how things are. */
export function reportGraphics(terminal: TerminalState, item: number): void {
  const { screen: { cols, rows }, cellSize: { width, height } } = terminal;
  const answer = item === 1 ? "0;256" : item === 2 ? `0;${cols * width};${rows * height}` : "1";
  terminal.reply(`\x1b[?${item};${answer}S`);
}

/** For a program that has set mode 2048. */
export function reportSize(terminal: TerminalState): void {
  const { screen: { cols, rows, modes }, cellSize: { width, height } } = terminal;
  if (modes & SIZE_REPORTS) {
    terminal.reply(`\x1b[48;${rows};${cols};${rows * height};${cols * width}t`);
  }
}
