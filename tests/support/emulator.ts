/** For tests of the emulator: terminals to feed, dumps to compare, and output to feed them. */

import * as fc from "fast-check";
import { concatBytes, toBytes } from "../../term/bytes.ts";
import { unpackRows } from "../../term/history/row_codec.ts";
import { plainText } from "../../term/painting/dump.ts";
import { formatExtra, type Size } from "../../term/screen/cell.ts";
import type { Row } from "../../term/screen/row.ts";
import type { TerminalEvent } from "../../term/screen/terminal_state.ts";
import { Terminal } from "../../term/terminal.ts";
import { between, listOf, soupOf } from "./fuzz.ts";

/** A terminal that keeps what it tells its host. */
export class Probe extends Terminal {
  readonly said: (string | TerminalEvent)[] = [];

  constructor(size: Size = { cols: 6, rows: 4 }, historyLines = 100) {
    super(size, historyLines);
    this.host = { reply: (text) => this.said.push(text), event: (event) => this.said.push(event) };
  }

  feed(output: string | Uint8Array): this {
    this.write(typeof output === "string" ? toBytes(output) : output);
    return this;
  }
}

/** The rows' text, each ended by `|`, or by `\` where the line wraps; without blank rows at the end. */
export function dump(rows: readonly Row[]): string {
  return rows.map((row) => plainText(row) + (row.wrapped ? "\\" : "|")).join("").replace(
    /\|+$/,
    "",
  );
}

/** The history's rows at the screen's width, then the screen's. */
export function allRows(terminal: Terminal): Row[] {
  const transcript = terminal.transcript(true);
  return unpackRows(
    concatBytes([...transcript.packedRows(0, Infinity)]),
    transcript.cols,
    Infinity,
  );
}

/** Everything in each cell of each row, in a form that compares and prints well. */
export function cellsOf(rows: readonly Row[]): string[] {
  return rows.map((row) =>
    Array.from({ length: row.cols }, (_, x) => {
      const { fg, bg } = row.penAt(x), extra = formatExtra(row.extraAt(x));
      const style = fg || bg || extra ? `<${fg.toString(16)} ${bg.toString(16)} ${extra}>` : "";
      return (row.isTail(x) ? "~" : row.textAt(x)) + style;
    }).join(",") + (row.wrapped ? "\\" : "")
  );
}

/** All of a terminal's state that is not in its parser. */
export function stateOf(terminal: Terminal): unknown {
  const { lines, covered, history, ...screen } = terminal.screen;
  const { title, titleStack, cursorShape, otherKeys, keyboardStacks } = terminal;
  return {
    ...{ screen, title, titleStack, cursorShape, otherKeys, keyboardStacks },
    rows: [lines, covered].map(cellsOf),
    history: concatBytes(history.blocks().map(({ content }) => content.bytes)),
    pushed: history.pushed,
  };
}

/** Small screens, where every edge is near. */
export const sizes: fc.Arbitrary<Size> = fc.record({ cols: between(1, 12), rows: between(1, 7) });

/** `CSI n FINAL` for each of `finals`, with a small number or none. */
export function counted(finals: string): fc.Arbitrary<string> {
  const count = fc.oneof(fc.constant(""), fc.nat(4), fc.nat(14));
  return fc.tuple(count, fc.constantFrom(...finals)).map(([n, final]) => `\x1b[${n}${final}`);
}

/** `CSI n ; m FINAL`. */
export function paired(final: string): fc.Arbitrary<string> {
  return fc.tuple(fc.nat(8), fc.nat(13)).map(([n, m]) => `\x1b[${n};${m}${final}`);
}

/** Sets or resets one of `modes`, each spelled as in `?7`. */
export function switched(...modes: string[]): fc.Arbitrary<string> {
  return fc.constantFrom(...modes.flatMap((mode) => [`\x1b[${mode}h`, `\x1b[${mode}l`]));
}

export const words: fc.Arbitrary<string> = fc.string({
  unit: fc.constantFrom(..."abcqx# "),
  minLength: 1,
  maxLength: 14,
  size: "max",
});

export const styles: fc.Arbitrary<string> = fc.array(
  fc.oneof(
    fc.constantFrom("", 0, 1, 2, 3, 4, 5, 7, 8, 9, 21, 22, 23, 24, 25, 27, 28, 29, 39, 49, 53, 55),
    fc.constantFrom(30, 31, 37, 40, 42, 47, 90, 97, 100, 107, "4:0", "4:3", "4:5"),
    fc.tuple(fc.constantFrom(38, 48), fc.nat(255), fc.nat(255)).chain(([code, a, b]) =>
      fc.constantFrom(
        `${code};5;${a}`,
        `${code}:5:${a}`,
        `${code};2;${a};${b};7`,
        `${code}:2::${a}:${b}:7`,
      )
    ),
  ),
  { maxLength: 3 },
).map((codes) => `\x1b[${codes.join(";")}m`);

// deno-fmt-ignore
export const clusters: fc.Arbitrary<string> = fc.constantFrom(
  "é", "─", "漢", "漢字", "\u0301", "e\u0301", "😀", "👍🏽", "\u{1f3fd}", "❤", "\ufe0f", "❤\ufe0f",
  "\u200d", "👩\u200d💻", "🇳🇴", "🇳", "\u1112\u1161\u11ab", "\u202e", "\u2028", "\ufeff", "\xad",
);

// deno-fmt-ignore
const RARE_SEQUENCES = [
  "\x1b7", "\x1b8", "\x1bD", "\x1bE", "\x1bH", "\x1bM", "\x1bc", "\x1b#8", "\x1b(0", "\x1b(B", "\x1b)0",
  "\x0e", "\x0f", "\x07", "\x1b[!p", '\x1b[1"q', '\x1b[0"q', "\x1b[?J", "\x1b[?2K", "\x1b[3 q",
  "\x1b[>5u", "\x1b[<u", "\x1b[?u", "\x1b[>4;2m", "\x1b[6n", "\x1b[22t", "\x1b[23t", "\x1b]2;é\x07",
  "\x1b]8;;a:b\x1b\\", "\x1b]8;id=1;c:d\x07", "\x1b]8;;\x07", "\x1b[58;5;9m", "\x1b[59m",
  "\x1b]11;?\x07", "\x1bP$qm\x1b\\", "\x1b_Gi=1\x1b\\",
];

/** Whole sequences of every kind that the emulator knows, and text. */
export const sequences: fc.Arbitrary<string> = fc.oneof(
  { weight: 4, arbitrary: words },
  { weight: 4, arbitrary: clusters },
  { weight: 3, arbitrary: fc.constantFrom("\r\n", "\n", "\r", "\b", "\t") },
  { weight: 4, arbitrary: counted("@ABCDEFGIJKLMPSTXZ`abdeg") },
  { weight: 2, arbitrary: fc.constantFrom(...RARE_SEQUENCES) },
  styles,
  paired("H"),
  paired("r"),
  switched("4", "20", "?1", "?3", "?6", "?7", "?45", "?47", "?1048", "?1049", "?1002", "?1006"),
);

const noise = fc.oneof(
  fc.uint8Array({ maxLength: 6 }),
  soupOf(["\x1b[", "\x1b]", "\x1bP", "\x1b", "\x18", "99999", ..."0148;:?>$ mhHbr\x07\\"], 8)
    .map(toBytes),
);

/** What a program might print, broken sequences and invalid UTF-8 included. */
export const output: fc.Arbitrary<Uint8Array> = listOf(
  fc.oneof({ weight: 12, arbitrary: sequences.map(toBytes) }, noise),
  40,
).map(concatBytes);

/** Output and resizes. */
export const steps: fc.Arbitrary<(Uint8Array | Size)[]> = listOf(
  fc.oneof(output, sequences.map(toBytes), sizes),
  10,
);

/** Applies one of {@link steps}. */
export function take(terminal: Terminal, step: Uint8Array | Size): void {
  if (step instanceof Uint8Array) terminal.write(step);
  else terminal.resize(step);
}
