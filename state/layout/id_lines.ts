/**
 * The lines by which a layout file knows its tabs, panes and sessions. People write files without
 * them, and copy and damage them, so whatever is wrong with one costs only the id.
 */

import { hashOf, ID_PATTERN } from "../../system/ids.ts";
import type { PaneNode } from "./tree.ts";

/** Ties a session's id to the leaf that it was written under, so that an edit of the leaf wins. */
function checkOf(key: string, uid: string, leaf: string): string {
  return hashOf(`${key} ${uid} ${leaf}`).slice(-4);
}

/** The line under the pane that is spelled `leaf`. */
export function paneIdLine({ key, uid }: PaneNode, leaf: string): string {
  return uid === undefined ? `id ${key}` : `id ${key} ${uid} ${checkOf(key, uid, leaf)}`;
}

/** The session's id in the `words` that follow `id` under the pane that is spelled `leaf`. */
export function uidIn([key, uid, check]: readonly string[], leaf: string): string | undefined {
  return ID_PATTERN.test(uid) && check === checkOf(key, uid, leaf) ? uid : undefined;
}

/** Gives out the ids of one file. Whoever reads the same text gets the same ones. */
export class IdSource {
  readonly #given = new Set<string>();

  /** `written` are all that the file has. */
  constructor(readonly written: ReadonlySet<string | undefined>) {}

  /** `wanted`, if that is an id and nothing else has it, or else one that is made from `seed`. */
  take(wanted: string | undefined, seed: string): string {
    let id = wanted ?? "";
    const isFree = (): boolean => !this.#given.has(id) && (id === wanted || !this.written.has(id));
    for (let number = 0; !ID_PATTERN.test(id) || !isFree(); number++) {
      id = hashOf(`${number} ${seed}`);
    }
    this.#given.add(id);
    return id;
  }
}
