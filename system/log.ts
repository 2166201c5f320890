/** The log of what happens in the background. */

import { printable } from "../term/screen/unicode.ts";
import { makeFolder } from "./paths.ts";

/** The log and one older part are kept, each up to this size. */
export const MAX_LOG_BYTES = 512 * 1024;

let folder: string | undefined;

/** Names the folder of the log. Until then nothing is logged. */
export function logTo(chosen: string): void {
  folder = chosen;
}

/** Appends one entry. It opens the file each time, so a deleted folder or a full disk is harmless. */
export function log(message: string, error?: unknown): void {
  if (folder === undefined) return;
  const detail = error === undefined ? "" : `: ${error instanceof Error ? error.stack : error}`;
  const text = (message + detail).slice(0, 4096).split("\n").map(printable).join("\n  ");
  const path = `${folder}/daemon.log`;
  try {
    makeFolder(folder);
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
