/** Running a user's command on this machine, with no terminal. */

import { MuxError } from "../../system/errors.ts";
import { toText } from "../../term/bytes.ts";
import { lastLine } from "../../wire/child.ts";

/** Rejects with the last thing that it said, if it fails. */
export async function runInBackground(
  words: readonly string[],
  options: { cwd?: string; env?: Record<string, string> },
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
  let stderr = "";
  for await (const chunk of child.stderr) stderr = (stderr + toText(chunk)).slice(-1024);
  const { success, code } = await child.status;
  if (!success) throw new MuxError(`${words.at(-1)}: ${lastLine(stderr) ?? `status ${code}`}`);
}
