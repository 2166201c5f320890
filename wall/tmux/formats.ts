/** tmux's format language. It does no I/O, and a variable's value is text that is never expanded again. */

import { MuxError } from "../../system/errors.ts";
import { folderOf, nameOf } from "../../system/paths.ts";

import { toBytes } from "../../term/bytes.ts";
import { widthOf } from "../../term/painting/text.ts";
import { asArgument, ShellValues } from "./shell_values.ts";
import { formatTime } from "./time.ts";

export const MAX_FORMAT_DEPTH = 100;
export const MAX_FORMAT_LENGTH = 1024 * 1024;
/** Options can name each other, so depth alone does not bound the work. */
const MAX_STEPS = 200_000;
/** A pattern is tried on no more of a text than this, since a title may be hostile. */
const MAX_MATCHED_LENGTH = 1024;

/** What a format is expanded against. */
export interface FormatScope {
  variable(name: string): string | undefined;
  /** Only an option's value may be expanded again, with `E:` or `T:`. */
  option(name: string): string | undefined;
  /** The sessions, windows or panes that a loop goes through. */
  each(kind: "S" | "W" | "P"): { scope: FormatScope; isCurrent: boolean }[];
}

export interface FormatTerms {
  /** Where the result goes. In `styled`, a value's `#` is doubled, and in a line for `shell` or `tmux` a value is one word. */
  into?: "text" | "styled" | "shell" | "tmux";
  /** Set if `%H` and the like stand for the time. */
  now?: Date;
  /** The last output of `#(line)`. */
  command?(line: string): string;
}

const SHORT_NAMES: Record<string, string | undefined> = {
  D: "pane_id",
  F: "window_flags",
  H: "host",
  h: "host_short",
  I: "window_index",
  P: "pane_index",
  S: "session_name",
  T: "pane_title",
  W: "window_name",
};

export function isTrue(text: string): boolean {
  return text !== "" && text !== "0";
}

/** The index of the first of `ends` in `text`, from `at`, that is outside every inner `#{…}`. */
function skipTo(text: string, at: number, ends: string): number {
  for (let depth = 0; at < text.length; at++) {
    if (text[at] === "#" && ",#{}:".includes(text[at + 1] ?? " ")) depth += +(text[++at] === "{");
    else if (text[at] === "}" && depth > 0) depth--;
    else if (depth === 0 && ends.includes(text[at])) return at;
  }
  return -1;
}

function splitAtCommas(text: string, most = Infinity): string[] {
  const parts: string[] = [];
  let from = 0;
  for (let at; parts.length + 1 < most && (at = skipTo(text, from, ",")) >= 0; from = at + 1) {
    parts.push(text.slice(from, at));
  }
  return [...parts, text.slice(from)];
}

/** The modifiers at the start of `body`, with their arguments, and what follows them. */
function readModifiers(body: string): [Map<string, string[][]>, string] {
  const found = new Map<string, string[][]>();
  const add = (name: string, args: string[]): number => found.getOrInsert(name, []).push(args);
  for (let at = 0; at < body.length;) {
    if (body[at] === ":" && found.size > 0) return [found, body.slice(at + 1)];
    if (body[at] === ";") at++;
    const bare = /^(\|\||&&|!!|!=|==|<=|>=|[labcdnwETSWPL!<>mCNst=peqR])(?=[:;])/.exec(
      body.slice(at, at + 3),
    )?.[0];
    if (bare) {
      add(bare, []);
      at += bare.length;
      continue;
    }
    const name = body[at], separator = body[at + 1] ?? "", args: string[] = [];
    if (!"mCNst=peq".includes(name ?? " ")) break;
    if (!/[!-,./:-@[-`{-~]/.test(separator)) {
      const end = skipTo(body, at + 1, ":;");
      if (end < 0) break;
      args.push(body.slice(at + 1, at = end));
    } else {
      for (at++; body[at] === separator;) {
        if (":;".includes(body[at + 1])) {
          at++;
          break;
        }
        const end = skipTo(body, at + 1, `${separator}:;`);
        if (end < 0) return [new Map(), body];
        args.push(body.slice(at + 1, at = end));
      }
    }
    add(name, args);
  }
  return [new Map(), body];
}

/** A shell's pattern as a regular expression. */
export function globPattern(glob: string, flags = ""): RegExp {
  const source = glob.replace(
    /\\(.)|\*+|\?|\[([!^]?)([^\]]+)\]|./gs,
    (all, escaped, not, set) =>
      all[0] === "*"
        ? ".*"
        : all === "?"
        ? "."
        : set
        ? `[${not && "^"}${set.replaceAll("\\", "\\\\")}]`
        : RegExp.escape(escaped ?? all),
  );
  return posixPattern(`^${source}$`, `s${flags}`);
}

/** One that is not valid matches nothing. */
function posixPattern(source: string, flags: string): RegExp {
  const classes: Record<string, string> = {
    alpha: "a-zA-Z",
    digit: "0-9",
    alnum: "a-zA-Z0-9",
    space: "\\s",
    upper: "A-Z",
    lower: "a-z",
  };
  try {
    return new RegExp(source.replace(/\[:(\w+):\]/g, (all, name) => classes[name] ?? all), flags);
  } catch {
    return /(?!)/;
  }
}

function comparisons<T extends string | number>(a: T, b: T): Record<string, boolean> {
  return { "==": a === b, "!=": a !== b, "<": a < b, ">": a > b, "<=": a <= b, ">=": a >= b };
}

function calculate([operator, flags = "", digits]: string[], left: string, right: string): string {
  const isWhole = !flags.includes("f"),
    [a, b] = [left, right].map((text) => isWhole ? Math.trunc(+text) : +text);
  const results: Record<string, number | boolean> = {
    "+": a + b,
    "-": a - b,
    "*": a * b,
    "/": a / b,
    "%": a % b,
    m: a % b,
    ...comparisons(a, b),
  };
  const result = Number(results[operator]);
  if (!Number.isFinite(result) || Number.isNaN(a + b)) return "";
  return (isWhole ? Math.trunc(result) + 0 : result).toFixed(
    Math.min(Number(digits ?? (isWhole ? 0 : 2)) || 0, 20),
  );
}

function trimTo(text: string, width: number, marker: string): string {
  const characters = width < 0 ? [...text].reverse() : [...text];
  let room = Math.abs(width);
  const kept = characters.filter((one) => (room -= widthOf(one)) >= 0);
  if (width === 0 || kept.length === characters.length) return text;
  return width < 0 ? marker + kept.reverse().join("") : kept.join("") + marker;
}

class Expansion {
  #steps = 0;
  #values = new ShellValues();

  constructor(readonly terms: FormatTerms) {}

  shellLine(format: string, scope: FormatScope, depth: number, own = new ShellValues()): string {
    const outer = this.#values;
    this.#values = own;
    const line = own.around(this.all(format, scope, "shell", depth));
    this.#values = outer;
    return line;
  }

  #word(value: string, into: FormatTerms["into"], before: string): string {
    return into === "shell"
      ? this.#values.word(value, before)
      : into === "tmux"
      ? asArgument(value, before)
      : value;
  }

  /** `before` is what has been put out already, in front of this. */
  all(
    format: string,
    scope: FormatScope,
    into: FormatTerms["into"],
    depth: number,
    before = "",
  ): string {
    if (depth > MAX_FORMAT_DEPTH) return "";
    let out = "";
    for (let at = 0; at < format.length;) {
      const mark = format.indexOf("#", at), next = format[mark + 1];
      if (mark < 0) return out + format.slice(at);
      out += format.slice(at, mark);
      at = mark + 2;
      if (++this.#steps > MAX_STEPS || out.length > MAX_FORMAT_LENGTH) {
        throw new MuxError("format too large");
      }
      if (next === "{" || SHORT_NAMES[next]) {
        const end = next === "{" ? skipTo(format, at, "}") : at - 1;
        if (end < 0) return out;
        out += this.#field(
          SHORT_NAMES[next] ?? format.slice(at, end),
          scope,
          into,
          depth + 1,
          before + out,
        );
        at = end + 1;
      } else if (next === "(") {
        let end = at;
        for (
          let open = 1;
          end < format.length && (open += +(format[end] === "(") - +(format[end] === ")")) > 0;
        ) end++;
        if (end === format.length) return out;
        const values = new ShellValues(),
          line = this.shellLine(format.slice(at, end), scope, depth + 1, values);
        const output = this.terms.command?.(line) ?? "";
        out += into === "styled" && values.mayStyle
          ? output.replaceAll("#", "##")
          : this.#word(output, into, before + out);
        at = end + 1;
      } else {
        const style = /^#+\[/.exec(format.slice(mark, mark + 64))?.[0];
        if (style) [out, at] = [out + style, mark + style.length];
        else {out += next === "#" && into === "styled"
            ? "##"
            : ",#}".includes(next ?? " ")
            ? next
            : `#${next ?? ""}`;}
      }
    }
    return out;
  }

  #field(
    body: string,
    scope: FormatScope,
    into: FormatTerms["into"],
    depth: number,
    before: string,
  ): string {
    const [modifiers, rest] = readModifiers(body),
      has = (name: string): boolean => modifiers.has(name);
    const plain = (format: string): string => this.all(format, scope, "text", depth);
    const argsOf = (name: string): string[] => modifiers.get(name)!.at(-1)!.map(plain);
    // What is cut or replaced has to be text first.
    const inner = [..."s=pnwbdq"].some(has) ? "text" : into;
    const made = (format: string, within = scope): string =>
      this.all(format, within, inner, depth, before);
    const loop = (["S", "W", "P"] as const).find(has),
      comparison = ["==", "!=", "<", ">", "<=", ">=", "m", "e", "R"].find(has);
    let value: string, isMade = true;
    if (has("l")) value = rest.replace(/#\{.*\}|#([,#{}:])/gs, (all, escaped) => escaped ?? all);
    else if (loop) {
      const [usual, current = usual] = splitAtCommas(rest, 2);
      value = scope.each(loop).map(({ scope, isCurrent }) =>
        made(isCurrent ? current : usual, scope)
      ).join("");
    } else if (has("||") || has("&&")) {
      value = `${+splitAtCommas(rest)[has("||") ? "some" : "every"]((one) => isTrue(plain(one)))}`;
    } else if (has("!") || has("!!")) value = `${+(isTrue(plain(rest)) === has("!!"))}`;
    else if (comparison) {
      [value, isMade] = [
        this.#compare(comparison, argsOf(comparison), splitAtCommas(rest, 2).map(plain)),
        false,
      ];
    } else if (has("a")) {
      value = /^\d+$/.test(plain(rest)) && +plain(rest) > 31 && +plain(rest) < 127
        ? String.fromCharCode(+plain(rest))
        : "";
    } else if (rest.startsWith("?")) {
      const parts = splitAtCommas(rest.slice(1));
      const holds = (test: string): boolean =>
        isTrue(
          scope.option(test) ?? scope.variable(test) ?? (test.includes("#") ? plain(test) : ""),
        );
      const at = parts.findIndex((part, i) =>
        i % 2 === 0 && (i === parts.length - 1 || holds(part))
      );
      value = at < 0 ? "" : made(parts[at + 1] ?? parts[at]);
    } else if (rest.includes("#{")) value = made(rest);
    else {
      const option = scope.option(rest);
      isMade = option !== undefined && (has("E") || has("T"));
      value = isMade
        ? made(has("T") ? formatTime(option!, this.terms.now ?? new Date()) : option!)
        : option ?? scope.variable(rest) ?? "";
      if (has("t")) {
        const [flags = "", form] = argsOf("t"), date = new Date(1000 * Number(value));
        value = Number(value) > 0
          ? formatTime(
            flags.includes("f") ? form : flags.includes("p") ? "%H:%M" : "%a %b %e %H:%M:%S %Y",
            date,
          )
          : "";
      }
      if (has("b")) {
        value = nameOf(value.replace(/(?<=.)\/+$/, "")) || (value === "/" ? "/" : value && ".");
      }
      if (has("d") && value !== "") {
        value = value.includes("/") ? folderOf(value.replace(/(?<=.)\/+$/, "")) : ".";
      }
      if (has("q") && into !== "shell") {
        value = /[eh]/.test(argsOf("q")[0] ?? "")
          ? value.replaceAll("#", "##")
          : value.replace(/[|&;<>()$`\\"'*?[# =%]/g, "\\$&");
      }
    }
    for (const args of modifiers.get("s") ?? []) {
      const [pattern, by, flags = ""] = args.map(plain);
      if (by === undefined) continue;
      const replacement = by.replaceAll("$", "$$$$").replace(
        /\\(\d)/g,
        (_, digit) => digit === "0" ? "$&" : `$${digit}`,
      );
      value = value.slice(0, MAX_MATCHED_LENGTH).replace(
        posixPattern(pattern, flags.includes("i") ? "gi" : "g"),
        replacement,
      );
    }
    if (has("=")) value = trimTo(value, Number(argsOf("=")[0]) || 0, argsOf("=")[1] ?? "");
    if (has("p")) {
      const width = Number(argsOf("p")[0]) || 0,
        padding = " ".repeat(Math.max(0, Math.min(Math.abs(width), 10_000) - widthOf(value)));
      value = width < 0 ? padding + value : value + padding;
    }
    if (has("n")) value = `${toBytes(value).length}`;
    if (has("w")) value = `${widthOf(value)}`;
    if (isMade && inner === into) return value;
    return into === "styled" ? value.replaceAll("#", "##") : this.#word(value, into, before);
  }

  #compare(name: string, args: string[], [a, b]: string[]): string {
    if (b === undefined) return "";
    if (name === "e") return calculate(args, a, b);
    if (name === "R") {
      return a.repeat(Math.max(0, Math.min(Number(b) || 0, MAX_FORMAT_LENGTH / (a.length || 1))));
    }
    if (name !== "m") return `${+comparisons(a, b)[name]}`;
    const [flags = ""] = args, folding = flags.includes("i") ? "i" : "";
    return `${+(flags.includes("r") ? posixPattern(a, folding) : globPattern(a, folding)).test(
      b.slice(0, MAX_MATCHED_LENGTH),
    )}`;
  }
}

/** Throws if `format`, or what it expands to, is past the limits. */
export function expandFormat(format: string, scope: FormatScope, terms: FormatTerms = {}): string {
  if (format.length > MAX_FORMAT_LENGTH) throw new MuxError("format too large");
  const expansion = new Expansion(terms),
    timed = terms.now ? formatTime(format, terms.now) : format;
  return terms.into === "shell"
    ? expansion.shellLine(timed, scope, 0)
    : expansion.all(timed, scope, terms.into, 0);
}
