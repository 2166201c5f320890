/**
 * Kills daemons at random moments of output, and checks what their sessions come back with.
 *
 *     deno run -A tests/soak/kills.ts [KILLS [DAEMONS]]
 */

import { ok } from "node:assert";
import { delay } from "../../system/clock.ts";
import { Desk } from "../support/desk.ts";

const MOST_LOST_MS = 5000;
/** Numbered lines with their times, from the number given. It never leaves a line unfinished. */
const PRINTER = `n=$0; while :; do t=$(date +%s%3N); for i in 1 2 3 4 5 6 7 8 9 10; do
  echo "line $((n += 1)) at $t ${"-".repeat(40)}"; done; sleep 0.1; done`;

async function linesSaved(box: Desk): Promise<{ number: number; time: number }[]> {
  const { stdout, stderr } = await box.run(["a", "capture", "a", "--saved", "--scrollback"]);
  ok(!stderr.includes("damaged"), stderr);
  return [...stdout.matchAll(/^line (\d+) at (\d+) -{40}$/gm)].map((found) => ({
    number: +found[1],
    time: +found[2],
  }));
}

let left = Number(Deno.args[0] ?? 1000), oldest = 0;

async function killOverAndOver(): Promise<void> {
  await using box = new Desk();
  for (let last = 0; left-- > 0;) {
    await box.mux("d", "start");
    const connection = await box.connect(), { pid } = connection.hello;
    const create = {
      size: { cols: 80, rows: 24 },
      restore: "type" as const,
      command: ["sh", "-c", PRINTER, `${last}`],
      env: box.env,
    };
    await connection.request("attach", { name: "a", create, output: "none" });
    const startedAt = Date.now();
    // Half of the kills aim at the moment of a save.
    await delay(Math.random() < 0.5 ? 3490 + Math.random() * 40 : Math.random() * 7500);
    const killedAt = Date.now();
    Deno.kill(pid, "SIGKILL");
    await connection.closed;
    const lines = await linesSaved(box), newest = lines.at(-1);
    ok(
      lines.every(({ number }, i) => number === lines[0].number + i),
      "lines are missing, repeated or out of order",
    );
    ok(
      (newest?.number ?? 0) >= last && lines.length >= Math.min(last, 9000),
      "older lines are lost",
    );
    oldest = Math.max(oldest, killedAt - Math.max(newest?.time ?? 0, startedAt));
    ok(oldest < MOST_LOST_MS, `${oldest} ms of output are lost`);
    last = newest?.number ?? 0;
  }
}

const kills = left;
await Promise.all(Array.from({ length: Number(Deno.args[1] ?? 12) }, killOverAndOver));
console.log(`${kills} kills; at most the last ${oldest} ms of output were lost`);
Deno.exit();
