/**
 * Runs the tests, or those that the arguments pick, and ends with their count. With `MUX_TEST_ALL`
 * set, a test that is skipped for want of a program fails the run.
 */

const report = await Deno.makeTempFile({ suffix: ".xml" });
const args = ["test", "-A", "--no-check", "--parallel", `--junit-path=${report}`, ...Deno.args];
// The tests mostly wait for other processes, so more of them can run than there are cores.
const env = { DENO_JOBS: Deno.env.get("DENO_JOBS") ?? `${navigator.hardwareConcurrency + 2}` };
const { success } = await new Deno.Command(Deno.execPath(), { args, env }).spawn().status;

const cases = (await Deno.readTextFile(report)).split("<testcase ").slice(1);
await Deno.remove(report);
const failed = cases.filter((text) => /<(failure|error)\b/.test(text));
const skipped = cases.filter((text) => text.includes("<skipped"));
for (const text of skipped) console.log(`skipped: ${/name="([^"]*)"/.exec(text)?.[1]}`);
const failures = failed.length + (Deno.env.has("MUX_TEST_ALL") ? skipped.length : 0);
console.log(`${cases.length - failed.length - skipped.length} passed, ${failures} failed`);
Deno.exit(success && failures === 0 ? 0 : 1);
