/** Pointing at the line of a mistake in `config.toml`. */

import { closest, distance } from "fastest-levenshtein";
import { splitLines } from "./files.ts";

/** A mistake at a path of keys. */
export class Mistake extends Error {
  constructor(readonly path: readonly string[], message: string) {
    super(message);
  }
}

/** What to say of a name that does not exist, with the nearest one that does. */
export function didYouMean(what: string, word: string, valid: readonly string[]): string {
  if (valid.length <= 4 && distance(word, closest(word, valid)) > 2) {
    return `${what} \`${word}\`; choose from ${valid.join(", ")}`;
  }
  // By edits alone, `split` is nearer to `paste` than to `split_beside`.
  const longer = valid.filter((name) => name.includes(word));
  return `${what} \`${word}\`; did you mean \`${
    closest(word, longer.length > 0 ? longer : valid)
  }\`?`;
}

function keysIn(dotted: string): string[] {
  return [...dotted.matchAll(/"([^"]*)"|'([^']*)'|([\w-]+)/g)].map((m) => m[1] ?? m[2] ?? m[3]);
}

/** The number of the line that best matches `path`. The parser keeps no positions. */
export function lineNumberOf(text: string, path: readonly string[]): number {
  let table: string[] = [], best = 1, bestDepth = 0;
  splitLines(text).forEach((line, index) => {
    // No two alternatives start alike, so that a line that does not match fails quickly.
    const header = /^\s*\[\[?((?:"[^"]*"|'[^']*'|[^\]"'])*)\]/.exec(line)?.[1];
    const key = /^((?:"[^"]*"|'[^']*'|[^=#"'])+)=/.exec(line)?.[1];
    if (header !== undefined) table = keysIn(header);
    const here = header !== undefined ? table : key !== undefined ? [...table, ...keysIn(key)] : [];
    const depth = path.findIndex((name, i) => here[i] !== name);
    const shared = depth < 0 ? path.length : depth;
    if (shared > bestDepth) [best, bestDepth] = [index + 1, shared];
  });
  return best;
}
