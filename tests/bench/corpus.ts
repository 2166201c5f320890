/** Seeded text for programs to print. None of it holds a marker or a capital letter. */

import { Buffer } from "node:buffer";

/** A whole number below `limit`. */
export type Dice = (limit: number) => number;

const WORDS = "build link test fetch queue retry shard lock merge frame page route of to in".split(
  " ",
);
const WIDE_WORDS =
  "端末 画面の分割 接続しました 编译完成 服务器 세션 연결됨 カーソル 🔥 📦 ✨ 👋🏾 🧑‍🔧 🇰🇷 re\u0301sume\u0301"
    .split(" ");
/** Far more than a screen or a history, so that repeating them helps nobody. */
const DISTINCT_LINES = 30_000;

export function seededDice(): Dice {
  let state = 1;
  return (limit) => (state = state * 48271 % 0x7fffffff) % limit;
}

function phrase(dice: Dice, word: () => string): string {
  return Array.from({ length: 8 + dice(16) }, word).join(" ");
}

/** Plain text of exactly `cols` cells. */
export function plainLine(dice: Dice, cols: number): string {
  let line = `${dice(1e6)}`;
  while (line.length < cols) line += ` ${WORDS[dice(WORDS.length)]}`;
  return line.slice(0, cols);
}

/** One of the three ways to set a colour. */
export function anyColour(dice: Dice): string {
  const ways = [`1;${31 + dice(7)}`, `38;5;${dice(256)}`, `38;2;${dice(256)};${dice(256)};128`];
  return `\x1b[${ways[dice(3)]}m`;
}

export const LINES = {
  ASCII: (dice) => plainLine(dice, 40 + dice(100)),
  colour: (dice) => `${phrase(dice, () => anyColour(dice) + WORDS[dice(WORDS.length)])}\x1b[m`,
  CJK: (dice) => phrase(dice, () => dice(5) ? WIDE_WORDS[dice(WIDE_WORDS.length)] : `${dice(1e4)}`),
} satisfies Record<string, (dice: Dice) => string>;

/** About `megabytes` of whole lines. */
export function corpus(line: (dice: Dice) => string, megabytes: number): Uint8Array {
  const dice = seededDice();
  const lines = Array.from({ length: DISTINCT_LINES }, () => `${line(dice)}\n`);
  const bytes = Buffer.alloc(megabytes * 1e6, lines.join(""));
  return bytes.subarray(0, bytes.lastIndexOf("\n") + 1);
}

/** `count` plain lines of 80 cells. */
export function plainLines(count: number): string[] {
  const dice = seededDice();
  return Array.from({ length: count }, () => `${plainLine(dice, 80)}\n`);
}
