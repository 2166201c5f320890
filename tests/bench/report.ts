/** The benchmark's Markdown. */

import { cpus, release, totalmem } from "node:os";
import { toText } from "../../term/bytes.ts";
import type { Bench } from "./bench.ts";
import { SIZE } from "./client.ts";
import { HISTORY_LINES } from "./rig.ts";
import type { Figures } from "./samples.ts";
import type { Target } from "./targets.ts";

export interface Row {
  /** With its unit. */
  measure: string;
  figures: Figures;
  targets?: readonly Target[];
}

function format(value: number | undefined): string {
  if (value === undefined || Number.isNaN(value)) return "-";
  return Math.abs(value) >= 100 ? value.toFixed(0) : value.toPrecision(3);
}

function judge(target: Target, figures: Figures): string[] {
  const limit = target.limit(figures);
  if (Number.isNaN(limit - figures.mux)) return [target.text, "-", "not judged"];
  return [target.text, format(limit), figures.mux <= limit ? "met" : "**missed**"];
}

/** A column for each subject that has a figure, and a line for each target. */
export function table(rows: readonly Row[]): string {
  const subjects = [...new Set(rows.flatMap(({ figures }) => Object.keys(figures)))];
  const head = ["Measure", ...subjects, "Target", "Limit", "Result"];
  const body = rows.flatMap(({ measure, figures, targets = [] }) => {
    const cells = [measure, ...subjects.map((name) => format(figures[name]))];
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
export function heading({ multiplexers, folder, quick }: Bench): string {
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
    ...quick ? ["- **A quick run: its sizes are too small to judge by**"] : [],
  ].join("\n");
}
