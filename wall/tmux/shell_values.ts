/** Putting values in a shell's line. They go in variables, so no quoting around them can make them code. */

import { quoteWord } from "../../system/shell_words.ts";

const PLAIN = /^[\w./:@%+=,-]*$/;

/** The quote that is open at the end of `line`, and whether it holds the script of another shell. */
function openQuote(line: string): { quote: string; isScript: boolean } {
  const open: { mark: string; at: number }[] = [];
  for (let at = 0; at < line.length; at++) {
    const mark = line[at], inside = open.at(-1)?.mark;
    if (mark === (inside === "(" ? ")" : inside)) open.pop();
    else if (inside === "'") continue;
    else if (mark === "\\") at++;
    else if (mark === "(" ? inside !== '"' || line[at - 1] === "$" : mark === "`") {
      open.push({ mark, at });
    } else if (inside !== '"' && (mark === '"' || mark === "'")) open.push({ mark, at });
  }
  const { mark = "", at = 0 } = open.at(-1) ?? {}, quote = /['"]/.test(mark) ? mark : "";
  return {
    quote,
    isScript: quote !== "" &&
      /(sh(\s+-\S+)*\s+-\w*c|\beval)\s+$/.test(line.slice(Math.max(0, at - 64), at)),
  };
}

/** The values of one line. */
export class ShellValues {
  readonly #values: string[] = [];

  /** Whether one of them would be taken for a style, if the command printed it. */
  get mayStyle(): boolean {
    return this.#values.some((value) => value.includes("#"));
  }

  /** What stands for `value`, as one word, after `before`. */
  word(value: string, before: string): string {
    if (PLAIN.test(value)) return value;
    const variable = `\${MUX_VALUE_${this.#values.push(value)}}`,
      { quote, isScript } = openQuote(before);
    if (isScript) return quote === "'" ? `"${variable}"` : `\\"\\${variable}\\"`;
    return quote === '"' ? variable : `${quote}"${variable}"${quote}`;
  }

  /** `line`, with its variables set. */
  around(line: string): string {
    return this.#values.map((value, i) => `export MUX_VALUE_${i + 1}=${quoteWord(value)}\n`).join(
      "",
    ) + line;
  }
}

/** `value` as one argument of a tmux command, after `before`. tmux's quotes do not nest. */
export function asArgument(value: string, before: string): string {
  if (PLAIN.test(value)) return value;
  const open = before.replace(/\\.|'[^']*'|"(?:\\.|[^"\\])*"/gs, "").match(/['"]/)?.[0] ?? "";
  return open + quoteWord(value) + open;
}
