/** Outside programs that tests need. */

import { ok } from "node:assert";
import { existsSync, realpathSync } from "node:fs";

/** What `MUX_TEST_WITHOUT` lists is taken to be missing, which shows what another system would run. */
const WITHOUT = Deno.env.get("MUX_TEST_WITHOUT")?.split(",") ?? [];

/** Every distinct copy of `name` on the PATH. sshd lives in a folder that is seldom on it. */
export function everyCopyOf(name: string): string[] {
  const folders = [...(Deno.env.get("PATH") ?? "").split(":"), "/usr/sbin"];
  const found = folders.map((folder) => `${folder}/${name}`).filter((path) => existsSync(path));
  return [...new Map(found.toReversed().map((path) => [realpathSync(path), path])).values()]
    .toSorted((a, b) => found.indexOf(a) - found.indexOf(b));
}

type TestBody = () => void | Promise<void>;

/** A test that is skipped, under a name that says why, if anything that it needs is `absent`. */
export function testUnless(absent: string[], name: string, fn: TestBody): void {
  const ignore = absent.length > 0;
  Deno.test({ name: ignore ? `${name} (needs ${absent.join(", ")})` : name, ignore, fn });
}

/** A test that needs `programs`, among which `/proc` stands for Linux's. */
export function testWith(programs: string[], name: string, fn: TestBody): void {
  const has = (need: string) =>
    need === "/proc" ? existsSync("/proc/self/fd") : everyCopyOf(need).length > 0;
  testUnless(programs.filter((need) => WITHOUT.includes(need) || !has(need)), name, fn);
}

/** Copies in another process: a child that this one forked meanwhile would keep the copy busy. */
export function copyProgram(from: string, to: string): void {
  ok(new Deno.Command("cp", { args: [from, to] }).outputSync().success);
}
