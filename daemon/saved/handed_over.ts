/** What saved sessions that are in memory alone hand over in an upgrade. */

import * as v from "valibot";
import { ImageStoreFields } from "../../term/images/schema.ts";
import { Integer } from "../../term/numbers.ts";
import { LaunchOutcome } from "../../wire/protocol.ts";
import { Facts, type Output } from "./format.ts";

export const MemoryRecordFields = v.object({
  name: v.string(),
  uid: v.string(),
  hasEnded: v.boolean(),
  facts: Facts,
  savedAt: Integer,
  /** Only one that is not in the file of outcomes. */
  outcome: v.optional(LaunchOutcome),
  /** Its rows, its blocks and the bytes of its images follow. */
  output: v.optional(v.object({
    size: Facts.entries.size,
    cursor: v.object({ x: Integer, y: Integer }),
    images: v.optional(ImageStoreFields),
    imageParts: Integer,
  })),
});

export type SavedMemoryRecord = Omit<v.InferOutput<typeof MemoryRecordFields>, "output"> & {
  output?: Output;
};
