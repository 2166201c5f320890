/** What the string sequences (OSC and DCS) do. */

import { makeExtra, plainPen } from "../screen/cell.ts";
import { paletteColour } from "../screen/colours.ts";
import type { TerminalState } from "../screen/terminal_state.ts";
import { printable } from "../screen/unicode.ts";
import { formatPenChange, FULL_SUPPORT } from "./sgr.ts";

/** Characters kept of a title or a notification: more than any rail can show. */
export const MAX_TITLE_LENGTH = 512;
/** Browsers and VTE stop at about 2,083 characters; longer links lose the link, not the text. */
export const MAX_LINK_LENGTH = 4096;

function label(text: string): string {
  return printable(text.slice(0, MAX_TITLE_LENGTH).toWellFormed());
}

function formatRgb(rgb: number): string {
  const parts = [rgb >> 16, rgb >> 8 & 255, rgb & 255];
  return `rgb:${parts.map((part) => (part * 0x101).toString(16).padStart(4, "0")).join("/")}`;
}

/** Answers each `?` in OSC 4, 10, 11 or 12. Setting a colour would repaint other panes, so is ignored. */
function answerColours(
  terminal: TerminalState,
  command: number,
  args: string[],
  end: string,
): void {
  args.forEach((arg, i) => {
    if (arg !== "?") return;
    const index = Number(args[i - 1]), slot = command + i;
    const valid = command === 4 ? Number.isInteger(index) && index >= 0 && index < 256 : slot <= 12;
    if (!valid) return;
    const key = command === 4 ? `4;${index}` : `${slot}`;
    const standard = paletteColour(command === 4 ? index : slot === 11 ? 0 : 7);
    terminal.reply(`\x1b]${key};${terminal.colours[key] ?? formatRgb(standard)}${end}`);
  });
}

function setLink(terminal: TerminalState, body: string): void {
  const pen = terminal.screen.pen;
  const opens = /^[^;]*;./.test(body) && body.length <= MAX_LINK_LENGTH;
  pen.extra = makeExtra(pen.extra.underline, opens ? printable(body) : "");
}

/** Carries out `OSC text`. */
export function runOsc(terminal: TerminalState, text: string, endedByBell: boolean): void {
  const [number] = text.split(";", 1);
  const body = text.slice(number.length + 1);
  switch (number) {
    case "0":
    case "2":
      terminal.title = label(body);
      break;
    case "4":
    case "10":
    case "11":
    case "12":
      answerColours(
        terminal,
        Number(number),
        body.split(";", 512),
        endedByBell ? "\x07" : "\x1b\\",
      );
      break;
    case "8":
      setLink(terminal, body);
      break;
    case "9":
      // With a leading number it is one of ConEmu's commands, such as a progress bar.
      if (!/^\d+(;|$)/.test(body)) terminal.host.event({ kind: "notify", text: label(body) });
      break;
    case "52": {
      // A `?` asks for the clipboard, which a program never gets.
      const base64 = /^[^;]*;([A-Za-z0-9+/=]+)$/.exec(body.replace(/\s/g, ""))?.[1];
      if (base64) terminal.host.event({ kind: "clipboard", base64 });
      break;
    }
    case "133":
      if (body[0] === "C") terminal.host.event({ kind: "commandStart" });
      if (body[0] === "D") terminal.host.event({ kind: "commandEnd" });
      break;
    case "7770": {
      const [token, word] = body.split(";", 2);
      terminal.host.event({ kind: "runMark", token, isStart: word === "start" });
      break;
    }
    case "777":
      if (body.startsWith("notify;")) {
        terminal.host.event({ kind: "notify", text: label(body.slice(7).replace(";", ": ")) });
      }
      break;
  }
}

/** XTGETTCAP answers: how programs learn what `xterm-256color` leaves out. */
const CAPABILITIES = new Map([
  ["TN", "xterm-256color"],
  ["Co", "256"],
  ["colors", "256"],
  ["RGB", "8/8/8"],
  ["Tc", ""],
  ["Smulx", "\x1b[4:%p1%dm"],
  ["Ms", "\x1b]52;%p1%s;%p2%s\x07"],
]);

function hex(text: string): string {
  return new TextEncoder().encode(text).toHex().toUpperCase();
}

function reportCapability(terminal: TerminalState, name: string): void {
  if (!/^[0-9a-f]{0,64}$/i.test(name)) return;
  const value = [...CAPABILITIES].find(([known]) => hex(known) === name.toUpperCase())?.[1];
  const answer = value === undefined ? `0+r${name}` : `1+r${name}${value && `=${hex(value)}`}`;
  terminal.reply(`\x1bP${answer}\x1b\\`);
}

function describeSetting({ screen, cursorShape }: TerminalState, name: string): string | undefined {
  if (name === "r") return `${screen.top + 1};${screen.bottom}r`;
  if (name === " q") return `${cursorShape} q`;
  if (name !== "m") return undefined;
  const pen = { ...screen.pen, extra: makeExtra(screen.pen.extra.underline, "") };
  const change = formatPenChange(plainPen(), pen, FULL_SUPPORT);
  return change === "" ? "0m" : `0;${change.slice(2)}`;
}

/** Carries out `DCS text`: DECRQSS and XTGETTCAP. Images and the rest are swallowed. */
export function runDcs(terminal: TerminalState, text: string): void {
  if (text.startsWith("$q")) {
    const setting = describeSetting(terminal, text.slice(2));
    terminal.reply(`\x1bP${setting === undefined ? "0$r" : `1$r${setting}`}\x1b\\`);
  } else if (text.startsWith("+q")) {
    for (const name of text.slice(2).split(";", 32)) reportCapability(terminal, name);
  }
}
