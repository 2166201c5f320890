/** `mux d complete`: what the completion scripts run at each Tab. */

import { printable } from "../../term/screen/unicode.ts";
import type { CommandSpec } from "../command_spec.ts";
import { print } from "../report.ts";
import { replacementFor, splitLine } from "./bash_words.ts";
import { namesFor } from "./names.ts";
import { type Candidate, positionOf } from "./position.ts";
import { checkShell, type Shell, WANTS_FILES } from "./scripts.ts";

function format(shell: Shell, { word, help }: Candidate, [line, piece = ""]: string[]): string {
  switch (shell) {
    case "bash":
      return replacementFor(word, line, piece);
    case "zsh":
      return word.replace(/[\\:]/g, "\\$&") + (help ? `:${help}` : "");
    case "fish":
      return word + (help ? `\t${help}` : "");
  }
}

/**
 * Prints one candidate a line, as `shell` wants it. zsh and fish pass the words up to the cursor;
 * bash passes the line up to the cursor, then the piece of it that it will replace.
 */
export async function complete(root: CommandSpec, [name, ...typed]: string[]): Promise<number> {
  const shell = checkShell(name);
  const words = (shell === "bash" ? splitLine(typed[0] ?? "").words : typed).slice(1);
  const current = words.pop() ?? "";
  const position = await positionOf(root, words, current), { lead, argument } = position;
  if (argument?.kind === "file" || argument?.kind === "folder") return WANTS_FILES;
  const names = new Set(await namesFor(position, current.slice(lead.length)));
  const candidates = [...position.fixed, ...[...names].map((name) => ({ word: lead + name }))]
    .filter(({ word }) => word.startsWith(current) && word === printable(word));
  print(candidates.map((candidate) => format(shell, candidate, typed)));
  return 0;
}
