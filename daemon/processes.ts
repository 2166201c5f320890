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
