/**
 * Runs dist/mux through seeded steps, or kills that many processes while they save state files.
 * A seed fixes the steps, but not their timing.
 *
 *     deno task soak [--minutes N] [--seed N]
 *     deno task soak --saves N [--seed N]
 */

import { parseArgs } from "node:util";
import { killDuringSaves } from "./saves.ts";
import { soak } from "./soak.ts";

function usage(): never {
  console.error("usage, on Linux: deno task soak [--minutes N | --saves N] [--seed N]");
  Deno.exit(2);
}

function readFlags(): Record<string, number | undefined> {
  const flag = { type: "string" } as const, options = { minutes: flag, seed: flag, saves: flag };
  try {
    const { values } = parseArgs({ args: Deno.args, options });
    return Object.fromEntries(Object.entries(values).map(([name, text]) => [name, Number(text)]));
  } catch {
    usage();
  }
}

const { minutes = 10, seed = Math.floor(Math.random() * 2 ** 31), saves } = readFlags();
const isValid = minutes > 0 && Number.isInteger(seed) && seed >= 0 && (saves ?? 1) >= 1;
if (!isValid || Deno.build.os !== "linux") usage();

console.log(`seed ${seed}`);
if (saves === undefined) console.log((await soak(minutes, seed)).join("\n"));
else {
  const caught = await killDuringSaves(saves, seed);
  console.log(`${saves} kills left no unreadable file; a draft lay there after ${caught}`);
}
Deno.exit();
