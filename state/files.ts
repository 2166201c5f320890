/** Reading and replacing state files so that no crash or second writer can tear one. */

import { BAD_INPUT, messageOf, MuxError } from "../system/errors.ts";
import { folderOf, makeFolder } from "../system/paths.ts";

/** A full layout is under 20 KB, and a thousand hosts under 100 KB. */
export const MAX_FILE_BYTES = 1024 * 1024;
/** A save holds the lock for milliseconds; a holder this slow has been suspended. */
const LOCK_PATIENCE_MS = 3000;

/** The file's bytes, or undefined when there is no file. */
export function readBytes(path: string): Uint8Array | undefined {
  try {
    const { size, isFile } = Deno.statSync(path);
    if (!isFile) throw new Error("it is not a regular file");
    if (size > MAX_FILE_BYTES) throw new Error("it is larger than the limit of 1 MB");
    return Deno.readFileSync(path);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory) return;
    throw new MuxError(`cannot read ${path}: ${messageOf(error)}`, { status: BAD_INPUT });
  }
}

/** The file's text without a BOM; empty when there is no file. */
export function readText(path: string): string {
  return new TextDecoder().decode(readBytes(path));
}

/** The lines of `text`, whichever line ends it has. */
export function splitLines(text: string): string[] {
  const lines = text.split(/\r\n|\r|\n/);
  return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
}

/** Why a line cannot be what its author typed, if that is so. */
export function encodingFault(line: string): string | undefined {
  return /[\0\ufffd]/.test(line) ? "the file is not UTF-8 text; save it as UTF-8" : undefined;
}

/** Where a chain of symlinks ends, even if nothing is there yet. */
function linkTarget(path: string): string {
  for (let hops = 0; hops < 40; hops++) {
    let target: string;
    try {
      target = Deno.readLinkSync(path);
    } catch {
      break;
    }
    path = target.startsWith("/") ? target : `${folderOf(path)}/${target}`;
  }
  return path;
}

/** Replaces the file's content in one step. Call it under {@link withLock}. */
export function replaceFile(path: string, content: string | Uint8Array): void {
  const target = linkTarget(path);
  const draft = `${target}.new`;
  makeFolder(folderOf(target));
  const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
  if (bytes.length > MAX_FILE_BYTES) throw new MuxError(`${path} would pass the limit of 1 MB`);
  using file = Deno.openSync(draft, { write: true, create: true, truncate: true, mode: 0o600 });
  try {
    Deno.writeFileSync(draft, bytes, { mode: 0o600 });
    file.syncDataSync();
    Deno.renameSync(draft, target);
  } catch (error) {
    Deno.removeSync(draft);
    throw new MuxError(`cannot write ${path}: ${messageOf(error)}`);
  }
}

/** Opens `path` and locks it until it is closed; undefined while another process holds it. */
function tryLock(path: string): Deno.FsFile | undefined {
  const file = Deno.openSync(path, { create: true, write: true, mode: 0o600 });
  if (file.tryLockSync(true)) return file;
  file.close();
}

const heldFolders = new Set<string>();

/** Runs `action` while no other process writes to `folder`. Calls may nest. */
export function withLock<T>(folder: string, action: () => T, patienceMs = LOCK_PATIENCE_MS): T {
  if (heldFolders.has(folder)) return action();
  makeFolder(folder);
  const deadline = performance.now() + patienceMs;
  let lock: Deno.FsFile | undefined;
  while (!(lock = tryLock(`${folder}/lock`))) {
    if (performance.now() >= deadline) throw new MuxError(`another mux holds ${folder}/lock`);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
  }
  heldFolders.add(folder);
  try {
    return action();
  } finally {
    heldFolders.delete(folder);
    lock.close();
  }
}
