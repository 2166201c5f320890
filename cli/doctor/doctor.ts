/** `mux doctor`: what is wrong, and what to do about it. */

import { FAILED } from "../../system/errors.ts";
import { printable } from "../../term/screen/unicode.ts";
import { print, printResult } from "../report.ts";
import { checkDaemon, checkHosts } from "./daemons.ts";
import { checkFiles } from "./files.ts";
import type { Finding } from "./finding.ts";
import { checkTerminal } from "./terminal.ts";

const STATUS_WIDTH = "problem  ".length;

function describe(finding: Finding): string[] {
  const line = `${finding.status.padEnd(STATUS_WIDTH)}${finding.subject}: ${finding.message}`;
  const advice = finding.status === "ok" ? [] : [" ".repeat(STATUS_WIDTH) + finding.advice];
  return [line, ...advice].map(printable);
}

/** Prints each finding as soon as those before it are in, so a dark host hides nothing above it. */
export async function doctor({ json }: { json?: boolean }): Promise<number> {
  const checks: Finding[] = [];
  for await (const found of [checkTerminal(), checkDaemon(), checkFiles(), ...checkHosts()]) {
    const findings = [found].flat();
    checks.push(...findings);
    if (!json) print(findings.flatMap(describe));
  }
  const problems = checks.filter(({ status }) => status === "problem").length;
  printResult(json, { ok: problems === 0, checks }, [`${problems} problem(s)`]);
  return problems === 0 ? 0 : FAILED;
}
