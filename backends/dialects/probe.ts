/** Finding a backend's program on a host, and checking its version. */

import { NOT_FOUND } from "../../wire/ssh/client.ts";
import { backendError, type Probe, type Runner, stdoutOf } from "../contract.ts";

/** Whether the dotted `version` is `oldest` or later. */
export function isAtLeast(version: string, oldest: string): boolean {
  return version.localeCompare(oldest, "en", { numeric: true }) >= 0;
}

/** Runs `program` with `versionWord`. */
export async function probe(
  host: Runner,
  program: string,
  versionWord: string,
  oldest: string,
): Promise<Probe> {
  const outcome = await host.run(
    `command -v ${program} >/dev/null || exit ${NOT_FOUND}
    echo "$SHELL"; bounded ${program} ${versionWord}`,
  );
  if (outcome.status === NOT_FOUND) throw backendError(`${program} is not installed there`);
  const [shell, line = ""] = stdoutOf(program, outcome).split("\n");
  const version = new RegExp(`^${program}\\s+\\D*(\\d+(\\.\\d+)+[a-z]?)`).exec(line)?.[1];
  if (!version) throw backendError(`${program} gave no version, but: ${line}`);
  if (!isAtLeast(version, oldest)) {
    throw backendError(`${program} ${version} is too old; mux needs ${oldest} or later`);
  }
  return { version, integrates: /\/(bash|zsh|fish)$/.test(shell) };
}
