/** The folder in the cache that the single-file executable has unpacked this program into. */

import { Timer } from "./clock.ts";
import { folderOf } from "./paths.ts";
import { executablePath, isLaunched } from "./program.ts";

/** How often a long run looks for versions that are no longer used. The first look comes sooner. */
const PRUNE_MS = 10 * 60_000;
const FIRST_PRUNE_MS = 2000;
/** A version this new, or this lately marked, may be about to start. */
const GRACE_MS = 60_000;
/** An unpacking that has not finished by now was killed. */
const ABANDONED_MS = 3600_000;

const home = isLaunched ? import.meta.dirname : undefined;
let held: Deno.FsFile | undefined;
/** The executable stays open, since by the time it is needed its path may hold another version. */
let source: Deno.FsFile | undefined;
let restoring: Promise<void> | undefined;

/** Every process holds a shared lock on its version's entry point. */
function hold(): void {
  try {
    const entry = Deno.openSync(`${home}/main.js`);
    held?.close();
    (held = entry).lockSync();
  } catch { /* Where there are no locks, nothing can be pruned either. */ }
}

/** Removes what `cache` holds of versions that no process uses. */
export function prune(cache: string, now: number = Date.now()): void {
  for (const { name } of [...Deno.readDirSync(cache)]) {
    const folder = `${cache}/${name}`, isDraft = name.startsWith("draft.");
    if (!isDraft && !/^[0-9a-f]{16}$/.test(name)) continue;
    try {
      if (now - Deno.statSync(folder).mtime!.getTime() < (isDraft ? ABANDONED_MS : GRACE_MS)) {
        continue;
      }
      using entry = isDraft ? undefined : Deno.openSync(`${folder}/main.js`, { write: true });
      if (entry && !entry.tryLockSync(true)) continue;
      // A removal that is cut short must not leave what the launcher takes for a whole version.
      const doomed = isDraft ? folder : `${cache}/draft.${crypto.randomUUID()}`;
      if (!isDraft) Deno.renameSync(folder, doomed);
      Deno.removeSync(doomed, { recursive: true });
    } catch { /* Another process has got there first. */ }
  }
}

/** Keeps this version from being pruned, and prunes the others if the process lasts. */
export function keepUnpacked(): void {
  if (!home) return;
  hold();
  try {
    source = Deno.openSync(executablePath());
  } catch { /* Then only an upgrade can make up for a deleted cache. */ }
  const pruning = new Timer(() => {
    pruning.set(PRUNE_MS);
    try {
      prune(folderOf(home));
    } catch { /* The cache has been deleted. */ }
  });
  pruning.set(FIRST_PRUNE_MS);
}

/** Keeps this version for a moment after the process has gone. */
export function markUnpacked(): void {
  try {
    if (home) Deno.utimeSync(home, new Date(), new Date());
  } catch { /* Nothing is pruned from a cache that cannot be written. */ }
}

async function unpackFrom(executable: Deno.FsFile): Promise<void> {
  const path = await Deno.makeTempFile({ dir: "/tmp", prefix: "mux-copy-" });
  try {
    using copy = await Deno.open(path, { write: true });
    const buffer = new Uint8Array(1024 * 1024);
    await executable.seek(0, Deno.SeekMode.Start);
    for (let count; (count = await executable.read(buffer));) {
      for (let at = 0; at < count;) at += await copy.write(buffer.subarray(at, count));
    }
    await new Deno.Command("/bin/sh", { args: [path, "--version"], cwd: "/" }).output();
  } finally {
    await Deno.remove(path);
  }
  hold();
}

/** Unpacks the program again if the cache has been emptied. Call it before starting another process from there. */
export async function restoreUnpacked(): Promise<void> {
  if (!source || held?.statSync().nlink !== 0) return;
  // If that fails, the code that is wanted may be loaded already.
  await (restoring ??= unpackFrom(source).catch(() => {}).finally(() => restoring = undefined));
}

/** The way to `import()` in a process that may have outlived its cache. */
export async function loadCode<T>(load: () => Promise<T>): Promise<T> {
  await restoreUnpacked();
  return await load();
}
