/** How the last viewer was left, so that the next one opens the same. Losing it loses nothing else. */

import * as v from "valibot";
import { readText, replaceFile, withLock } from "./files.ts";
import { MAIN_TAB } from "./layout/layout.ts";

const Memory = v.object({ tab: v.string(), zoomed: v.array(v.string()) });
export type ViewerMemory = v.InferOutput<typeof Memory>;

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
  if (JSON.stringify(recallViewer(folder) ?? { tab: MAIN_TAB, zoomed: [] }) === text.trim()) return;
  await withLock(folder, () => replaceFile(`${folder}/viewer.json`, text));
}
