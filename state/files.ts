/** Reading and replacing state files so that no crash or second writer can tear one. */

import { type Clock, delay, realClock } from "../system/clock.ts";
import { writeDurably } from "../system/durable_file.ts";
import { BAD_INPUT, codeOf, messageOf, MuxError } from "../system/errors.ts";
import { folderOf, linkTarget, makeFolder, statOf } from "../system/paths.ts";
import { toBytes } from "../term/bytes.ts";

/** 64 tabs of 64 panes take about 200 KB, and a thousand hosts under 100 KB. */
export const MAX_FILE_BYTES = 1024 * 1024;
/** A save holds the lock for milliseconds; a holder this slow has been suspended. */
const LOCK_PATIENCE_MS = 3000;
const LONGEST_LOCK_RETRY_MS = 50;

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

/** Differs whenever the file may have changed; empty when there is no file. */
export function stampOf(path: string): string {
  const info = statOf(path);
  return info ? `${info.ino} ${info.size} ${info.mtime?.getTime()} ${info.ctime?.getTime()}` : "";
}

/**
 * Replaces the file's content in one step. Call it under {@link withLock}. An editor takes no lock,
 * so with `expected` it fails, with the code `changed`, unless that is still the file's text.
 */
export async function replaceFile(
  path: string,
  content: string | Uint8Array,
  expected?: string,
): Promise<void> {
  const target = linkTarget(path);

  makeFolder(folderOf(target));
  const bytes = typeof content === "string" ? toBytes(content) : content;
  if (bytes.length > MAX_FILE_BYTES) throw new MuxError(`${path} would pass the limit of 1 MB`);
  const confirm = (): void => {
    if (expected === undefined || readText(path) === expected) return;
    throw new MuxError("it has just been changed", { code: "changed" });
  };
  await writeDurably(target, bytes, confirm).catch((error) => {
    throw new MuxError(`cannot write ${path}: ${messageOf(error)}`, { code: codeOf(error) });
  });
}

async function takeLock(folder: string, clock: Clock): Promise<Deno.FsFile> {
  makeFolder(folder);
  const deadline = clock.now() + LOCK_PATIENCE_MS;
  for (let wait = 1;; wait = Math.min(2 * wait, LONGEST_LOCK_RETRY_MS)) {
    const file = Deno.openSync(`${folder}/lock`, { create: true, write: true, mode: 0o600 });
    if (file.tryLockSync(true)) return file;
    file.close();
    if (clock.now() >= deadline) throw new MuxError(`another mux holds ${folder}/lock`);
    // The holder is another process, whose time is real whatever `clock` says.
    await delay(wait);
  }
}

/** The last action that this process has queued for each folder. */
const queues = new Map<string, Promise<unknown>>();

/** Runs `action` while nothing else writes to `folder`, after earlier calls. Calls must not nest. */
export function withLock<T>(
  folder: string,
  action: () => T | Promise<T>,
  clock: Clock = realClock,
): Promise<T> {
  const outcome = Promise.resolve(queues.get(folder)).then(async () => {
    using _lock = await takeLock(folder, clock);
    return await action();
  });
  queues.set(folder, outcome.catch(() => {}));
  return outcome;
}
