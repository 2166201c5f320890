/** How the last viewer was left, so that the next one opens the same. Losing it loses nothing else. */

import * as v from "valibot";
import { readText, replaceFile, withLock } from "./files.ts";
import type { TabLayout } from "./layout/layout.ts";

/** Tabs go by their ids. */
const Memory = v.object({
  tab: v.string(),
  zoomed: v.array(v.string()),
  /** The keys of workspaces, the last used last. */
  workspaces: v.optional(v.array(v.string())),
});
export type ViewerMemory = v.InferOutput<typeof Memory>;

/** The one of `tabs` that a memory means by `text`. One from before tabs had ids has its name. */
export function recalledTab<T extends TabLayout>(
  tabs: readonly T[],
  text: string | undefined,
): T | undefined {
  return tabs.find(({ id }) => id === text) ?? tabs.find(({ name }) => name === text);
}

/** Undefined if there is none, or it cannot be read. */
export function recallViewer(folder: string): ViewerMemory | undefined {
  try {
    return v.parse(Memory, JSON.parse(readText(`${folder}/viewer.json`)));
  } catch {
    return undefined;
  }
}

export async function rememberViewer(folder: string, memory: ViewerMemory): Promise<void> {
  const text = `${JSON.stringify(memory)}\n`;
  if (JSON.stringify(recallViewer(folder) ?? {}) === text.trim()) return;
  await withLock(folder, () => replaceFile(`${folder}/viewer.json`, text));
}
