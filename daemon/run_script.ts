/**
 * Running a command in a session's own shell. The command goes in a file that the shell sources,
 * so that neither its length nor its characters ever meet the line editor.
 */

import { MuxError } from "../state/errors.ts";
import { quoteWord } from "../wire/shell_words.ts";

/**
 * Ctrl-E, a space, Ctrl-U. Readline erases only what is before the cursor, and rings the bell if that
 * is nothing.
 */
const CLEAR_LINE = "\x05 \x15";

interface Dialect {
  quote(word: string): string;
  source: string;
  /** An `eval` whose syntax errors do not abandon the rest of the file. */
  evaluate: string;
  status: string;
  /**
   * Ctrl-C, `return` and some errors make a shell abandon the file. This runs `body`, and gives the
   * status to the command `report` if that happens.
   */
  guard(body: string, report: string): string;
}

const POSIX: Dialect = {
  quote: quoteWord,
  source: ".",
  evaluate: "command eval",
  status: "$?",
  guard(body, report): string {
    const trap = `trap ${quoteWord(`trap - INT; ${report} 130; kill -INT $$`)} INT`;
    // With a trap, bash would carry on after the interrupted command; its next prompt reports.
    const call = quoteWord('eval "$__mux_run";');
    const once = quoteWord(
      `${report} $?; PROMPT_COMMAND=\${PROMPT_COMMAND/${call}}; unset __mux_run`,
    );
    const hook = `__mux_run=${once} PROMPT_COMMAND=${call}\${PROMPT_COMMAND-}`;
    const isBash = '[ "${BASH_VERSION-}" ]';
    return `if ${isBash}; then ${hook}; else ${trap}; fi\n${body}\n${isBash} || trap - INT`;
  },
};

const DIALECTS = new Map<string, Dialect>([
  ...["sh", "dash", "ash", "ksh", "mksh", "bash", "busybox"].map((name) => [name, POSIX] as const),
  ["zsh", {
    ...POSIX,
    evaluate: "eval",
    guard: (body, report) => `{\n${body}\n} always { ${report} $? }`,
  }],
  ["fish", {
    quote: (word) => `'${word.replace(/['\\]/g, "\\$&")}'`,
    source: "source",
    evaluate: "eval",
    status: "$status",
    guard: (body, report) =>
      `function __mux_run --on-event fish_postexec; ${report} $status; functions -e __mux_run; end\n${body}`,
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
  const { quote, source, evaluate, status, guard } = dialect;
  const line = words.length === 1 ? words[0] : words.map(quote).join(" ");
  const mark = `printf '\\033]7770;${token};%s\\007'`;
  const body = `${mark} start\n${evaluate} ${quote(line)}\n${mark} ${status}`;
  return {
    // Only the first closing mark counts.
    script: `${guard(body, mark)}\n`,
    // The space keeps it out of most histories.
    typed: `${CLEAR_LINE} ${source} ${quote(path)}\r`,
  };
}
