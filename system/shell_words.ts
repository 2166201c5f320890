/** Text as one word of a POSIX shell. */

/** Always quoted, because zsh and others expand characters that sh leaves alone. */
export function quoteWord(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

/** The same for fish, in whose quotes a backslash escapes. */
export function quoteFishWord(word: string): string {
  return `'${word.replace(/['\\]/g, "\\$&")}'`;
}

/** `words` as a person would type them: quoted only where a shell needs that. */
export function commandLine(words: readonly string[]): string {
  return words.map((word) =>
    /^[\p{L}\p{N}_./:@%+,-][\p{L}\p{N}_./:@%+=,-]*$/u.test(word) ? word : quoteWord(word)
  ).join(" ");
}

/** The words of a line that a person has written, with simple quotes. Nothing is expanded. */
export function splitWords(line: string): string[] {
  return [...line.matchAll(/"([^"]*)"|'([^']*)'|(\S+)/g)].map(([, ...forms]) => forms.join(""));
}
