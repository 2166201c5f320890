/** Text as one word of a POSIX shell. */

/** Always quoted, because zsh and others expand characters that sh leaves alone. */
export function quoteWord(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

/** `words` as a person would type them: quoted only where a shell needs that. */
export function commandLine(words: readonly string[]): string {
  return words.map((word) =>
    /^[\p{L}\p{N}_./:@%+,-][\p{L}\p{N}_./:@%+=,-]*$/u.test(word) ? word : quoteWord(word)
  ).join(" ");
}
