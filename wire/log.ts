/** The log of what happens in the background. */

import { makeFolder } from "../state/files.ts";
import { stateFolder } from "../state/paths.ts";
import { printable } from "../term/unicode.ts";

/** The log and one older part are kept, each up to this size. */
const MAX_LOG_BYTES = 512 * 1024;

/** Where this user's daemons, and closes that outlive their panes, log. */
function logPath(): string {
  return `${stateFolder()}/daemon.log`;
}

/** Appends one entry. It opens the file each time, so a deleted folder or a full disk is harmless. */
export function log(message: string, error?: unknown): void {
  const detail = error === undefined ? "" : `: ${error instanceof Error ? error.stack : error}`;
  const text = (message + detail).slice(0, 4096).split("\n").map(printable).join("\n  ");
  const path = logPath();
  try {
    makeFolder(stateFolder());
    const entry = `${new Date().toISOString()} [${Deno.pid}] ${text}\n`;
    Deno.writeTextFileSync(path, entry, { append: true, mode: 0o600 });
    if (Deno.statSync(path).size > MAX_LOG_BYTES) Deno.renameSync(path, `${path}.1`);
  } catch { /* There is nowhere left to say so. */ }
}

/** Runs `work`. If it throws, that is logged after `message` and goes no further. */
export function contain(message: string, work: () => void): void {
  try {
    work();
  } catch (error) {
    log(message, error);
  }
}
