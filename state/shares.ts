/** Which tabs the running hubs show to guests. Every wall reads it, to say so and to keep other things out of them. */

import * as v from "valibot";
import { removeQuietly } from "../system/paths.ts";
import { isRunning } from "../system/rendezvous.ts";
import { readText, replaceFile, withLock } from "./files.ts";

const Share = v.object({ hub: v.number(), tab: v.string(), guests: v.number() });
type Share = v.InferOutput<typeof Share>;

export function sharesPath(folder: string): string {
  return `${folder}/shares.json`;
}

function liveShares(folder: string): Share[] {
  const read = v.safeParse(
    v.pipe(v.string(), v.parseJson(), v.array(Share)),
    readText(sharesPath(folder)) || "[]",
  );
  return read.success ? read.output.filter(({ hub }) => isRunning(hub)) : [];
}

/** How many guests watch each shared tab, by its id. */
export function readShares(folder: string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { tab, guests } of liveShares(folder)) {
    counts.set(tab, (counts.get(tab) ?? 0) + guests);
  }
  return counts;
}

/** Records what this process shares. */
export function writeShares(folder: string, own: ReadonlyMap<string, number>): Promise<void> {
  return withLock(folder, async () => {
    const all = [
      ...liveShares(folder).filter(({ hub }) => hub !== Deno.pid),
      ...own.entries().map(([tab, guests]) => ({ hub: Deno.pid, tab, guests })),
    ];
    if (all.length > 0) await replaceFile(sharesPath(folder), JSON.stringify(all));
    else removeQuietly(sharesPath(folder));
  });
}
