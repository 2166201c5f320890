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

/** Whether the shell `pid` was started on a script or a command line, rather than for a person. */
export function runsScript(pid: number): boolean {
  try {
    const words = Deno.build.os === "linux"
      ? Deno.readTextFileSync(`/proc/${pid}/cmdline`).replace(/\0$/, "").split("\0")
      : toText(
        new Deno.Command("ps", { args: ["-o", "args=", "-p", `${pid}`] }).outputSync().stdout,
      ).trim().split(" ");
    const [, first] = words;
    // Busybox takes the shell's name as its first word.
    return words.some((word, i) => i > 0 && /^-[a-z]*c[a-z]*$/.test(word)) ||
      (first !== undefined && !/^([-+]|a?sh$)/.test(first));
  } catch {
    return false;
  }
}
