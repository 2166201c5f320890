/** bash leaves quoting to the completer, and cuts words at `:`, `=` and `@`; this undoes both. */

/** A command line up to the cursor. */
export interface Typed {
  /** Unquoted. The last is the one being typed, and may be empty. */
  words: string[];
  /** The quotation mark that is still open, if any. */
  quote: string;
}

/** Splits `line` as bash would, expanding nothing. */
export function splitLine(line: string): Typed {
  const words = [""];
  let quote = "", escaped = false, inWord = false;
  for (const char of line) {
    const separates = !escaped && !quote && /\s/.test(char);
    if (separates) inWord && words.push("");
    else if (!escaped && char === "\\" && quote !== "'") escaped = true;
    else if (!escaped && (quote ? char === quote : /['"]/.test(char))) quote = quote ? "" : char;
    else {
      words[words.length - 1] += char;
      escaped = false;
    }
    inWord = !separates;
  }
  return { words, quote };
}

/** The text that turns `piece`, which ends `line` and is all that bash replaces, into `word`. */
export function replacementFor(word: string, line: string, piece: string): string {
  const { words, quote } = splitLine(line.slice(0, line.length - piece.length));
  const rest = word.slice(words.at(-1)!.length);
  if (quote === "'") return rest.replaceAll("'", "'\\''");
  if (quote === '"') return rest.replace(/["$`\\]/g, "\\$&").replaceAll("!", '"\\!"');
  return rest.replace(/[^\p{L}\p{N}_.,:@%+=#/-]/gu, "\\$&");
}
