/** What the string sequences (OSC and DCS) do. */

import { makeExtra, plainPen, PROTECTED } from "../screen/cell.ts";
import { EXACT_RECTANGLES } from "../screen/modes.ts";
import type { TerminalState } from "../screen/terminal_state.ts";
import { printable } from "../screen/unicode.ts";
import { resetColours, runColours } from "./colours.ts";
import { formatPenChange, FULL_SUPPORT } from "./sgr.ts";
import { runFolderMark, runShellMark } from "./shell_marks.ts";
import { label, runNotification, runProgress, runStatusReport } from "./status_reports.ts";

/** Browsers and VTE stop at about 2,083 characters; longer links lose the link, not the text. */
export const MAX_LINK_LENGTH = 4096;

function setLink(terminal: TerminalState, body: string): void {
  const pen = terminal.screen.pen;
  const opens = /^[^;]*;./.test(body) && body.length <= MAX_LINK_LENGTH;
  pen.extra = makeExtra(pen.extra.underline, opens ? printable(body) : "");
}

/** Carries out `OSC text`. */
export function runOsc(terminal: TerminalState, text: string, endedByBell: boolean): void {
  const [number] = text.split(";", 1);
  const body = text.slice(number.length + 1);
  const end = endedByBell ? "\x07" : "\x1b\\";
  if (/^(4|5|1\d)$/.test(number)) {
    return runColours(terminal, Number(number), body.split(";", 512), end);
  }
  if (/^(104|11\d)$/.test(number)) return resetColours(terminal, Number(number), body);
  switch (number) {
    case "0":
    case "2":
      terminal.title = label(body);
      break;
    case "7":
      runFolderMark(terminal, body);
      break;
    case "8":
      setLink(terminal, body);
      break;
    case "9":
      // With a leading number it is one of ConEmu's commands.
      if (/^4(;|$)/.test(body)) runProgress(terminal, body);
      else if (!/^\d+(;|$)/.test(body)) terminal.host.event({ kind: "notify", text: label(body) });
      break;
    case "21":
      // kitty's colours, of which none is known by that way of asking.
      if (/^[\w;=?]*\?[\w;=?]*$/.test(body)) {
        terminal.reply(`\x1b]21;${body.replaceAll("?", "")}${end}`);
      }
      break;
    case "22":
      if (body.startsWith("?")) terminal.reply(`\x1b]22;${body.split(",", 64).fill("0")}${end}`);
      break;
    case "52": {
      const [, target, data] =
        /^([cpqs0-7]{0,12});(\?|[A-Za-z0-9+/=]+)$/.exec(body.replace(/\s/g, "")) ?? [];
      const selection = target === "c" || target === "" ? {} : { selection: target };
      // A program never gets the clipboard.
      if (data === "?") terminal.reply(`\x1b]52;${target};${end}`);
      else if (data) terminal.host.event({ kind: "clipboard", base64: data, ...selection });
      break;
    }
    case "99":
      runNotification(terminal, body, end);
      break;
    case "7501":
      runStatusReport(terminal, body, end);
      break;
    case "133":
      runShellMark(terminal, body);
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
  if (name === "s") return `${screen.left + 1};${screen.right}s`;
  if (name === '"p') return '64;1"p';
  if (name === '"q') return `${screen.pen.bg & PROTECTED ? 1 : 0}"q`;
  if (name === "*x") return `${screen.modes & EXACT_RECTANGLES ? 2 : 0}*x`;
  if (name === "t" || name === "*|") return `${screen.rows}${name}`;
  if (name === "$|") return `${screen.cols}$|`;
  if (name !== "m") return undefined;
  const pen = { ...screen.pen, extra: makeExtra(screen.pen.extra.underline, "") };
  const change = formatPenChange(plainPen(), pen, FULL_SUPPORT);
  return change === "" ? "0m" : `0;${change.slice(2)}`;
}

/** Carries out `DCS text`: DECRQSS and XTGETTCAP. The rest are swallowed. */
export function runDcs(terminal: TerminalState, text: string): void {
  if (text.startsWith("$q")) {
    const setting = describeSetting(terminal, text.slice(2));
    terminal.reply(`\x1bP${setting === undefined ? "0$r" : `1$r${setting}`}\x1b\\`);
  } else if (/^\+Q[0-9a-f]{0,64}$/i.test(text) && text[1] === "Q") {
    terminal.reply(`\x1bP0+R${text.slice(2)}\x1b\\`);
  } else if (text.startsWith("+q")) {
    for (const name of text.slice(2).split(";", 32)) reportCapability(terminal, name);
  }
}
