/** A workspace as it crosses the wire, between its home and those who keep copies. */

import * as v from "valibot";
import { MuxError } from "../../system/errors.ts";
import { isWorkspaceName } from "./document.ts";

/** A copy has to fit in a state file, with the edits that wait. */
export const MAX_DOCUMENT_LENGTH = 512 * 1024;

/** A workspace as its home gives it. */
export const HomeDocument = v.object({
  name: v.pipe(v.string(), v.check(isWorkspaceName)),
  /** Empty if the home does not have it. */
  text: v.string(),
  revision: v.string(),
  /** It is another if the home has lost the file, and a new one has been begun. */
  birth: v.string(),
  /** When the home read it. */
  time: v.number(),
  /** The ids of the hosts that it spells in the home's own way. */
  hosts: v.array(v.tuple([v.string(), v.string()])),
  /** The ids of the last steps that have been put. */
  applied: v.array(v.string()),
  /** Why the home cannot give it. */
  trouble: v.optional(v.string()),
});
export type HomeDocument = v.InferOutput<typeof HomeDocument>;

export function checkDocumentLength(text: string): void {
  if (text.length > MAX_DOCUMENT_LENGTH) {
    throw new MuxError("it is larger than the limit of 512 KB");
  }
}

export function missingDocument(name: string, time: number): HomeDocument {
  return { name, text: "", revision: "", birth: "", time, hosts: [], applied: [] };
}
