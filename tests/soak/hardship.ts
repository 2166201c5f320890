/** What the soak does to make life hard for the daemon. */

import { toBytes } from "../../term/bytes.ts";
import type { Desk } from "../support/desk.ts";
import { until } from "../support/laptop.ts";
import type { Dice } from "./dice.ts";

/** Output that asks for much work or memory in few bytes, and noise. */
export function hostileOutput(dice: Dice): Uint8Array {
  const link = `\x1b]8;;a:${"b".repeat(4000)}\x07`;
  const kinds = [
    () => "\x1b#8".repeat(300),
    () => "\x1b[?1049h\x1b[41m\x1b[2J\x1b[?1049l".repeat(100),
    () => "x\x1b[65535b".repeat(50),
    () => link + Array.from({ length: 5000 }, (_, i) => `\x1b[58;5;${i & 255}mu`).join(""),
    () => "e\u0301\u0302".repeat(30_000),
    () => `\x1b]2;${"t".repeat(3_000_000)}`,
    () => "\x1b[6n\x1b[c".repeat(20_000),
    () => String.fromCharCode(...Array.from({ length: 30_000 }, () => dice.below(256))),
  ];
  return toBytes(dice.pick(kinds)());
}

/** Prints `bytes` in a large session of its own, which then exits. */
export async function printInPassing(desk: Desk, bytes: Uint8Array, name: string): Promise<void> {
  desk.write(`${desk.home}/hostile`, bytes);
  await desk.mux("a", "new", name, "--size", "400x200", "--", "cat", `${desk.home}/hostile`);
}

/** Runs `meanwhile` with a script that watches `session` suspended. */
export async function withSuspendedReader(
  desk: Desk,
  session: string,
  meanwhile: () => Promise<unknown>,
): Promise<void> {
  const before = (await desk.gauges()).attachments;
  const reader = desk.spawn(["a", "wait", session, "--idle", "600000"]);
  await until(async () => (await desk.gauges()).attachments > before, "the reader");
  reader.kill("SIGSTOP");
  await meanwhile().finally(() => reader.kill("SIGKILL"));
  await Promise.all([reader.stdin.close(), reader.output()]);
}

/** Runs `meanwhile` while the daemon can start no process or thread. The limit does not bind root. */
export async function atProcessLimit(desk: Desk, meanwhile: () => Promise<unknown>): Promise<void> {
  const pid = `--pid=${await desk.daemonPid()}`;
  const limit = (...args: string[]) => desk.run([pid, ...args], { program: "prlimit" });
  const before = (await limit("--nproc", "--raw", "--noheadings", "--output=SOFT")).stdout.trim();
  await limit("--nproc=1:");
  await meanwhile().finally(() => limit(`--nproc=${before}:`));
}
