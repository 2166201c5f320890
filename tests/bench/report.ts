/** The benchmark's Markdown. */

import { cpus, release, totalmem } from "node:os";
import { toText } from "../../term/bytes.ts";
import type { Bench } from "./bench.ts";
import { SIZE } from "./client.ts";
import { HISTORY_LINES } from "./rig.ts";
import { type Outcome, valuesOf } from "./samples.ts";
import { OLDER } from "./subjects.ts";
import { type Target, timesPeer } from "./targets.ts";

export interface Row {
  /** With its unit. */
  measure: string;
  figures: Outcome;
  targets?: readonly Target[];
}

function format(value: number | undefined): string {
  if (value === undefined || Number.isNaN(value)) return "-";
  return Math.abs(value) >= 100 ? value.toFixed(0) : value.toPrecision(3);
}

/** All but the lowest and highest sixth of `values`, which one bad moment of the machine's can spoil. */
function middleOf(values: readonly number[]): [low: number, high: number] {
  const sorted = values.toSorted((a, b) => a - b), spared = Math.floor((values.length + 1) / 6);
  return [sorted[spared], sorted[sorted.length - 1 - spared]];
}

function cellOf({ figures, rounds }: Outcome, subject: string): string {
  const values = valuesOf(rounds, subject);
  return format(figures[subject]) +
    (values.length > 1 ? ` (${middleOf(values).map(format).join("-")})` : "");
}

/** Each round is judged on its own figures. Unless the middle rounds agree, the run cannot tell. */
function judge(target: Target, { figures, rounds }: Outcome): string[] {
  const excesses = rounds.map((round) => round.mux - target.limit(round)).filter(Number.isFinite);
  if (excesses.length === 0) return [target.text, "-", "not judged"];
  const [low, high] = middleOf(excesses);
  return [
    target.text,
    format(target.limit(figures)),
    high <= 0 ? "met" : low > 0 ? "**missed**" : "too close",
  ];
}

/** A column for each subject that has a figure, and a line for each target. */
export function table(rows: readonly Row[]): string {
  const subjects = [...new Set(rows.flatMap(({ figures: { figures } }) => Object.keys(figures)))];
  const head = ["Measure", ...subjects, "Target", "Limit", "Result"];
  const body = rows.flatMap(({ measure, figures, targets: own = [] }) => {
    const cells = [measure, ...subjects.map((name) => cellOf(figures, name))];
    const targets = OLDER in figures.figures ? [...own, timesPeer(1.1, OLDER)] : own;
    if (targets.length === 0) return [[...cells, "", "", ""]];
    return targets.map((target, i) => [
      ...cells.map((cell) => i === 0 ? cell : ""),
      ...judge(target, figures),
    ]);
  });
  const widths = head.map((_, i) => Math.max(...[head, ...body].map((cells) => cells[i].length)));
  return [head, widths.map((width) => "-".repeat(width)), ...body]
    .map((cells) => `| ${cells.map((cell, i) => cell.padEnd(widths[i])).join(" | ")} |`).join("\n");
}

/** The machine, the versions and the terms of the race. */
export function heading({ multiplexers, folder, quick, rounds }: Bench): string {
  const versions = multiplexers.map(({ name, command: [program] }) => {
    const args = [name === "tmux" ? "-V" : "--version"];
    const env = { XDG_CACHE_HOME: `${folder}/cache` };
    const said = toText(new Deno.Command(program, { args, env }).outputSync().stdout);
    return `${name} ${said.trim().split(" ").at(-1)}`;
  });
  return [
    `- Hardware: ${cpus()[0].model}, ${navigator.hardwareConcurrency} cores, ` +
    `${(totalmem() / 2 ** 30).toFixed(0)} GiB; Linux ${release()} ${Deno.build.arch}`,
    `- Versions: ${versions.join(", ")}, Deno ${Deno.version.deno}`,
    `- A ${SIZE.cols}x${SIZE.rows} terminal, ${HISTORY_LINES} lines of history and medians, ` +
    "unless a row says otherwise",
    `- Up to ${rounds} rounds; in brackets, their range without the extremes`,
    ...quick ? ["- **A quick run: its sizes are too small to judge by**"] : [],
  ].join("\n");
}
