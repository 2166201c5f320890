/** Text as one word of a POSIX shell. */

/** Always quoted, because zsh and others expand characters that sh leaves alone. */
export function quoteWord(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}
