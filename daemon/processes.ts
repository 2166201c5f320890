/** What the system knows about a session's processes. */

import { toText } from "../term/bytes.ts";

/** The working directory of `pid`, if it can be found. */
export function folderOfProcess(pid: number): string | undefined {
  try {
    if (Deno.build.os === "linux") return Deno.realPathSync(`/proc/${pid}/cwd`);
    const args = ["-a", "-d", "cwd", "-Fn", "-p", `${pid}`];
    return /^n(.*)$/m.exec(toText(new Deno.Command("lsof", { args }).outputSync().stdout))?.[1];
  } catch {
    return undefined;
  }
}

/** The name of the program that `pid` runs. */
export function nameOfProcess(pid: number): string {
  try {
    if (Deno.build.os === "linux") return Deno.readTextFileSync(`/proc/${pid}/comm`).trim();
    const { stdout } = new Deno.Command("ps", { args: ["-o", "comm=", "-p", `${pid}`] })
      .outputSync();
    return toText(stdout).trim().replace(/^-|^.*\//, "");
  } catch {
    return "a job that is finishing";
  }
}
