/**
 * Runs every seeded property from a new seed, ten seconds each unless the environment says otherwise
 * (see tests/support/fuzz.ts), and ends with the number of cases. Arguments pick test files.
 */

import { PROPERTY_MARK } from "../tests/support/fuzz.ts";

const env = {
  MUX_FUZZ_SEED: Deno.env.get("MUX_FUZZ_SEED") ?? `${Math.floor(Math.random() * 2 ** 31)}`,
  MUX_FUZZ_RUNS: Deno.env.get("MUX_FUZZ_RUNS") ?? "1000000000",
  MUX_FUZZ_SECONDS: Deno.env.get("MUX_FUZZ_SECONDS") ?? "10",
};
const args = ["test", "-A", "--no-check", "--filter", PROPERTY_MARK, ...Deno.args];
const child = new Deno.Command(Deno.execPath(), { args, env, stdout: "piped" }).spawn();

const decoder = new TextDecoder();
let output = "";
for await (const chunk of child.stdout) {
  output += decoder.decode(chunk, { stream: true });
  for (let at = 0; at < chunk.length;) at += await Deno.stdout.write(chunk.subarray(at));
}
const cases = [...output.matchAll(/^(\d+) cases$/gm)].reduce((sum, [, count]) => sum + +count, 0);
console.log(`${cases} cases passed with MUX_FUZZ_SEED=${env.MUX_FUZZ_SEED}`);
Deno.exit((await child.status).code);
