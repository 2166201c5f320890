/** Deciding how a saved session starts again. */

import { folderOf } from "../../system/paths.ts";
import { toBytes } from "../../term/bytes.ts";
import { MAX_TOLD_LENGTH } from "../../term/parsing/shell_marks.ts";
import type { Creation } from "../../wire/protocol.ts";
import type { Contents } from "./record.ts";
import { draftOf } from "./saved_sessions.ts";

/** What a creation comes to, given what was saved. */
export interface RestorePlan {
  folder?: string;
  command?: string[];
  /** To be typed at the prompt, and not run. */
  draft?: string;
  /** To be shown under the dividing line. */
  remarks: string[];
}

function nearestFolder(path: string, exists: (path: string) => boolean): string {
  while (path !== "/" && !exists(path)) path = folderOf(path);
  return path;
}

/** `create` may have a folder and a line of its own. Only with `history` do they come first. */
export function planRestore(
  { restore, cwd, typed, draft: fallback }: Creation,
  { facts, troubles }: Contents,
  exists: (path: string) => boolean,
): RestorePlan {
  const wanted = restore === "history" && cwd !== undefined ? undefined : facts.cwd;
  const folder = wanted?.startsWith("/") ? nearestFolder(wanted, exists) : undefined;
  const remarks = [
    ...troubles.map((text) => `mux: ${text}`),
    ...folder && folder !== wanted ? [`mux: ${wanted} no longer exists`] : [],
  ];
  if (restore === "run" && facts.launch) return { folder, command: facts.launch, remarks };
  const draft = typed ? undefined : draftOf(facts) ?? fallback;
  if (draft === undefined || isTypable(draft)) return { folder, draft, remarks };
  return {
    folder,
    remarks: [
      ...remarks,
      `mux: it was running: ${draft.slice(0, MAX_TOLD_LENGTH).replace(/[\n\x7f]/g, "␊")}`,
    ],
  };
}

/** A control character is a key, and could be Enter. A terminal takes no longer line. */
export function isTypable(line: string): boolean {
  return !/[\0-\x1f\x7f-\x9f]/.test(line) && toBytes(line).length < MAX_TOLD_LENGTH;
}
