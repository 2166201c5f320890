/**
 * Running a command in a session's own shell. The command goes in a file that the shell sources,
 * so that neither its length nor its characters ever meet the line editor.
 */

import { MuxError } from "../state/errors.ts";
import { quoteWord } from "../wire/shell_words.ts";

interface Dialect {
  quote(word: string): string;
  source: string;
  /** An `eval` whose syntax errors do not abandon the rest of the file. */
  evaluate: string;
  status: string;
}

const POSIX: Dialect = { quote: quoteWord, source: ".", evaluate: "command eval", status: "$?" };

const DIALECTS = new Map<string, Dialect>([
  ...["sh", "dash", "ash", "ksh", "mksh", "bash", "busybox"].map((name) => [name, POSIX] as const),
  ["zsh", { ...POSIX, evaluate: "eval" }],
  ["fish", {
    quote: (word) => `'${word.replace(/['\\]/g, "\\$&")}'`,
    source: "source",
    evaluate: "eval",
    status: "$status",
  }],
]);

/** What to store at `path`, and what to type. One word is a command line; several are quoted. */
export function planRun(
  program: string,
  words: readonly string[],
  token: string,
  path: string,
): { script: string; typed: string } {
  const dialect = DIALECTS.get(program);
  if (!dialect) {
    throw new MuxError(`the session is running ${program}, not a shell`, { code: "busy" });
  }
  const { quote, source, evaluate, status } = dialect;
  const line = words.length === 1 ? words[0] : words.map(quote).join(" ");
  const mark = `printf '\\033]7770;${token};%s\\007'`;
  return {
    script: `${mark} start\n${evaluate} ${quote(line)}\n${mark} ${status}\n`,
    // Ctrl-U clears whatever was half typed, and the space keeps it out of most histories.
    typed: `\x15 ${source} ${quote(path)}\r`,
  };
}
