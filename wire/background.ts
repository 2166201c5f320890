/** Running a user's command on this machine, with no terminal. */

import { MuxError } from "../system/errors.ts";
import { toText } from "../term/bytes.ts";
import { lastLine } from "./child.ts";

/** Rejects with the last thing that it said, if it fails. */
export async function runInBackground(
  words: readonly string[],
  { patienceMs, ...options }: { cwd?: string; env?: Record<string, string>; patienceMs?: number },
): Promise<void> {
  const args = ["-c", 'exec "$@"', "sh", ...words];
  const child = new Deno.Command("/bin/sh", {
    ...options,
    args,
    stdin: "null",
    stdout: "null",
    stderr: "piped",
    detached: true,
  }).spawn();
  const end = (): void => {
    try {
      Deno.kill(-child.pid, "SIGKILL");
    } catch { /* It ended just now. */ }
  };
  const timer = patienceMs === undefined ? undefined : setTimeout(end, patienceMs);
  let stderr = "";
  for await (const chunk of child.stderr) stderr = (stderr + toText(chunk)).slice(-1024);
  const { success, code } = await child.status;
  clearTimeout(timer);
  if (!success) throw new MuxError(`${words.at(-1)}: ${lastLine(stderr) ?? `status ${code}`}`);
}
