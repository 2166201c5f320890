/** tmux's command language: statements, their words, and a command's flags. */

import { MuxError } from "../../system/errors.ts";

const MAX_BLOCK_DEPTH = 32;
const ESCAPES: Record<string, string | undefined> = { e: "\x1b", n: "\n", r: "\r", t: "\t" };

/** The commands of one line. A `{ … }` block is one word, which holds its text. */
export interface Statement {
  /** Where it starts, from 1, and all of its text. */
  line: number;
  text: string;
  commands: string[][];
}

/** A word that ends in `;` ends a command, unless that is escaped. */
export function splitCommands(words: readonly string[]): string[][] {
  const commands: string[][] = [[]];
  for (const word of words) {
    const ends = word.endsWith(";") && !word.endsWith("\\;");
    if (word !== ";") commands.at(-1)!.push(ends ? word.slice(0, -1) : word.replace(/\\;$/, ";"));
    if (ends) commands.push([]);
  }
  return commands.filter(({ length }) => length > 0);
}

/** Throws at a quote or a block that is left open. `variable` gives the value of `$NAME`, and `HOME` is `~`. */
export function parseStatements(
  source: string,
  variable: (name: string) => string | undefined,
): Statement[] {
  const text = source.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n"), statements: Statement[] = [];
  const read = (pattern: RegExp): string | undefined => {
    pattern.lastIndex = at;
    const found = pattern.exec(text)?.[0];
    at += found?.length ?? 0;
    return found;
  };
  const expanded = (piece: string): string =>
    piece.replace(
      /\\(u[0-9a-fA-F]{4}|[0-3][0-7]{2}|.)|\$\{(\w+)\}|\$([A-Za-z_]\w*)/gs,
      (_, escaped, braced, bare) =>
        escaped === undefined
          ? variable(braced ?? bare) ?? ""
          : escaped.length > 1
          ? String.fromCharCode(
            escaped[0] === "u" ? parseInt(escaped.slice(1), 16) : parseInt(escaped, 8),
          )
          : escaped === "\n"
          ? ""
          : ESCAPES[escaped] ?? escaped,
    );
  const word = (): string => {
    let value = "";
    for (
      let piece;
      (piece = read(/'[^']*'|"(?:\\.|[^"\\])*"|(?:\\.|[^\s;'"\\])+/sy)) !== undefined;
    ) {
      const inner = /^['"]/.test(piece) ? piece.slice(1, -1) : piece;
      const home = value === "" && piece[0] !== "'" && /^~(\/|$)/.test(inner)
        ? variable("HOME")
        : undefined;
      value += piece[0] === "'"
        ? inner.replaceAll("\\\n", "")
        : (home ?? "") + expanded(inner.slice(+(home !== undefined)));
    }
    if (/['"\\]/.test(text[at] ?? "")) {
      throw new MuxError("syntax error: a quote is left open", { code: `${line}` });
    }
    return value;
  };
  const block = (): string => {
    const start = at;
    for (let depth = 1; depth > 0;) {
      const piece = read(
        /\s+|#\{[^\s]*\}|#[^\n]*|[{};]|(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s;'"\\}])+/sy,
      );
      if (piece === undefined || depth > MAX_BLOCK_DEPTH) {
        throw new MuxError("syntax error: a block is left open", { code: `${line}` });
      }
      depth += +(piece === "{") - +(piece === "}");
    }
    return text.slice(start, at - 1).trim();
  };
  let at = 0, line = 1;
  while (at < text.length) {
    const start = at, commands: string[][] = [[]];
    while (read(/(?:[^\S\n]|\\\n)*/y), at < text.length && !read(/\n/y)) {
      if (read(/;/y)) commands.push([]);
      else if (read(/#(?!\{)[^\n]*/y) === undefined) {
        commands.at(-1)!.push(read(/\{(?=\s|[a-z]+[\s-])/y) ? block() : word());
      }
    }
    const all = text.slice(start, at), filled = commands.filter(({ length }) => length > 0);
    if (filled.length > 0) statements.push({ line, text: all.trim(), commands: filled });
    line += all.split("\n").length - 1;
  }
  return statements;
}

/** A command's flags, and the words after them. */
export class Flags {
  readonly #given = new Map<string, string[]>();
  readonly words: string[];

  /** `known` has each letter, with `:` after one that takes a value. */
  constructor(name: string, known: string, given: readonly string[]) {
    const words = this.words = [...given];
    while (/^-./s.test(words[0] ?? "")) {
      const word = words.shift()!;
      if (word === "--") break;
      for (let at = 1; at < word.length; at++) {
        const letter = word[at], place = letter === ":" ? -1 : known.indexOf(letter);
        if (place < 0) throw new MuxError(`command ${name}: unknown flag -${letter}`);
        const value = known[place + 1] !== ":"
          ? ""
          : word.slice(at + 1, at = word.length) || words.shift();
        if (value === undefined) {
          throw new MuxError(`command ${name}: -${letter} expects an argument`);
        }
        this.#given.getOrInsert(letter, []).push(value);
      }
    }
  }

  /** Whether any of `letters` has been given. */
  has(letters: string): boolean {
    return [...letters].some((letter) => this.#given.has(letter));
  }

  get(letter: string): string | undefined {
    return this.all(letter).at(-1);
  }

  all(letter: string): string[] {
    return this.#given.get(letter) ?? [];
  }
}

/** `word` as tmux writes it, so that it reads back the same. */
export function quoteArgument(word: string): string {
  if (word === "") return "''";
  const escaped = word.replace(/["\\]|\$(?=[\w{])/g, "\\$&").replaceAll("\n", "\\n").replaceAll(
    "\t",
    "\\t",
  );
  if (word.length === 1 && /[#';${}%"~]/.test(word)) return `\\${word}`;
  if (/[ #';${}%]/.test(word)) return `"${escaped.replace(/^~/, "\\~")}"`;
  return word.includes('"') && !/[\n\t\\]/.test(word) ? `'${word}'` : escaped.replace(/^~/, "\\~");
}
