/** Questions about colours, and changes to them: OSC 4, 10 to 19, and their resets. */

import { paletteColour } from "../screen/colours.ts";
import { formatRgb, isDark, parseColour } from "../screen/palette.ts";
import type { TerminalState } from "../screen/terminal_state.ts";

/** The colour of `key` as its program sees it. */
export function colourOf({ palette, colours }: TerminalState, key: string): number {
  const index = key.startsWith("4;") ? Number(key.slice(2)) : /^1[1468]|17/.test(key) ? 0 : 7;
  return palette[key] ?? parseColour(colours[key] ?? "") ?? paletteColour(index);
}

export function reportScheme(terminal: TerminalState): void {
  terminal.reply(`\x1b[?997;${isDark(colourOf(terminal, "11")) ? 1 : 2}n`);
}

function keyOf(command: number, index: string | undefined, position: number): string | undefined {
  if (command >= 10) return command + position < 20 ? `${command + position}` : undefined;
  return /^\d{1,3}$/.test(index ?? "") && Number(index) < 256
    ? `${command};${Number(index)}`
    : undefined;
}

/** Answers each `?` among `args`, and takes each colour. */
export function runColours(
  terminal: TerminalState,
  command: number,
  args: string[],
  end: string,
): void {
  args.forEach((arg, i) => {
    const key = keyOf(command, args[i - 1], i), rgb = parseColour(arg);
    if (key === undefined) return;
    if (rgb !== undefined && command !== 5 && terminal.palette[key] !== rgb) {
      terminal.palette = { ...terminal.palette, [key]: rgb };
    }
    if (arg !== "?") return;
    const real = key in terminal.palette ? undefined : terminal.colours[key];
    terminal.reply(`\x1b]${key};${real ?? formatRgb(colourOf(terminal, key))}${end}`);
  });
}

/** OSC 104, and 110 to 119. */
export function resetColours(terminal: TerminalState, command: number, body: string): void {
  const named = body.split(";").map((index) => `4;${Number(index)}`);
  const isReset = (key: string): boolean =>
    command > 104
      ? key === `${command - 100}`
      : body === ""
      ? key.startsWith("4;")
      : named.includes(key);
  const entries = Object.entries(terminal.palette), kept = entries.filter(([key]) => !isReset(key));
  if (kept.length < entries.length) terminal.palette = Object.fromEntries(kept);
}
