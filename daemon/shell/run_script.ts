/**
 * Running a command in a session's own shell. The command goes in a file that the shell sources,
 * so that neither its length nor its characters ever meet the line editor.
 */

import { MuxError } from "../../system/errors.ts";
import { quoteFishWord, quoteWord } from "../../system/shell_words.ts";

/**
 * `S`, Ctrl-K, Ctrl-U. In vi's command mode `S` starts the line afresh. Elsewhere it gives Ctrl-U
 * something to erase, without which readline rings the bell.
 */
export const CLEAR_LINE = "S\x0b\x15";

interface Dialect {
  quote(word: string): string;
  source: string;
  /** `printf`, whatever the user has given that name to. */
  print: string;
  /** An `eval` whose syntax errors do not abandon the rest of the file. */
  evaluate: string;
  status: string;
  /**
   * Ctrl-C, `return` and some errors make a shell abandon the file. This runs `body`, and gives the
   * status to the command `report` if that happens.
   */
  guard(body: string, report: string): string;
  /** Takes the typed line, which holds `token`, out of a history that has kept it. */
  unrecord?(token: string): string;
}

const IS_BASH = '[ "${BASH_VERSION-}" ]';

/** Assigning to a variable that is read-only would abandon the file. */
const IS_UNLOCKED = "declare -g PROMPT_COMMAND+= 2>/dev/null";

const POSIX: Dialect = {
  quote: quoteWord,
  source: ".",
  print: "\\command printf",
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
    return `if ${IS_BASH} && ${IS_UNLOCKED}; then ${hook}; else ${trap}; fi\n${body}\n[ "\${__mux_run-}" ] || trap - INT`;
  },
  unrecord: (token) =>
    `if ${IS_BASH}; then case $(history 1) in *${token}*) history -d -1 2>/dev/null || :; esac; fi\n`,
};

const DIALECTS = new Map<string, Dialect>([
  ...["sh", "dash", "ash", "ksh", "mksh", "bash", "busybox"].map((name) => [name, POSIX] as const),
  ["zsh", {
    ...POSIX,
    print: "builtin printf",
    evaluate: "eval",
    guard: (body, report) => `{\n${body}\n} always { ${report} $? }`,
  }],
  ["fish", {
    quote: quoteFishWord,
    source: "source",
    print: "builtin printf",
    evaluate: "eval",
    status: "$status",
    guard: (body, report) =>
      `function __mux_run --on-event fish_postexec; ${report} $status; functions -e __mux_run; end\n${body}`,
  }],
]);

export function takesRuns(program: string): boolean {
  return DIALECTS.has(program);
}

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
  const { quote, source, print, evaluate, status, guard, unrecord } = dialect;
  const line = words.length === 1 ? words[0] : words.map(quote).join(" ");
  const mark = `${print} '\\033]7770;${token};%s\\007'`;
  const body = `${mark} start\n${evaluate} ${quote(line)}\n${mark} ${status}`;
  return {
    // Only the first closing mark counts.
    script: `${unrecord?.(token) ?? ""}${guard(body, mark)}\n`,
    // The space keeps it out of most histories.
    typed: `${CLEAR_LINE} ${source} ${quote(path)}\r`,
  };
}
