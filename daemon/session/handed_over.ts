/** What sessions hand over in an upgrade. The spellings are stored ones, and stay. */

import * as v from "valibot";
import { RESTORE_LEVELS } from "../../state/preferences.ts";
import type { Transcript } from "../../term/history/transcript.ts";
import { ImageStoreFields } from "../../term/images/schema.ts";
import { Integer } from "../../term/numbers.ts";
import { SESSION_STATES } from "../../term/screen/terminal_state.ts";
import type { Terminal } from "../../term/terminal.ts";
import { AttentionFacts } from "../activity/attention.ts";
import { PromptFields } from "../shell/prompt.ts";

const Size = v.object({ cols: Integer, rows: Integer });
const Texts = v.record(v.string(), v.string());

export const RegistryFields = v.object({
  instance: v.string(),
  revision: Integer,
  lastId: Integer,
  endedSessions: v.optional(v.array(v.object({ name: v.string(), uid: v.string() })), []),
  exits: v.array(v.object({ name: v.string(), status: Integer })),
  colours: Texts,
  historyMemory: v.optional(Integer),
});
export type SavedRegistry = v.InferOutput<typeof RegistryFields>;

const AttachmentFields = v.object({
  /** Its client's descriptor. */
  client: Integer,
  channel: Integer,
  output: v.picklist(["screen", "raw", "none"]),
  holder: v.boolean(),
  passive: v.boolean(),
  hidden: v.optional(v.boolean(), false),
  isAttended: v.optional(v.boolean(), false),
  size: v.optional(Size),
  inFlight: Integer,
  scripts: v.array(v.string()),
  isDropped: v.optional(v.boolean()),
  typist: v.optional(v.object({ id: v.string(), offset: Integer })),
  frozen: v.optional(v.object({ size: Size, cursor: v.object({ x: Integer, y: Integer }) })),
});

export const SessionFields = v.object({
  id: Integer,
  name: v.string(),
  /** Since version 3. */
  uid: v.optional(v.string()),
  isAutomatic: v.optional(v.boolean()),
  former: v.array(v.string()),
  fd: Integer,
  pid: Integer,
  carrier: v.optional(v.picklist(["brief", "lasting"])),
  mark: v.optional(v.object({ kind: v.string(), text: v.string() })),
  /** Only from a daemon that has no `attention`. */
  commandStart: v.optional(Integer),
  attention: v.fallback(v.optional(AttentionFacts), undefined),
  typists: v.optional(v.array(v.tuple([v.string(), Integer]))),
  titleRules: v.optional(v.record(v.string(), v.picklist(SESSION_STATES))),
  home: v.optional(v.string()),
  usedAt: v.optional(Integer),
  titledBy: v.optional(Integer),
  line: v.optional(v.string()),
  spelled: v.optional(v.string()),
  launch: v.optional(v.array(v.string())),
  keep: v.optional(v.picklist(RESTORE_LEVELS)),
  isFleeting: v.optional(v.boolean()),
  remains: v.optional(v.boolean()),
  /** How often its history has been erased. */
  clears: v.optional(Integer),
  /** The id of its record, and whether that is up to date. */
  record: v.optional(v.string()),
  isSaved: v.optional(v.boolean()),
  run: v.optional(v.object({ token: v.string(), hasStarted: v.boolean() })),
  prompt: v.optional(PromptFields),
  /** The bytes of its images end the record. */
  gallery: v.optional(ImageStoreFields),
  /** In the order in which they last claimed the size. */
  views: v.array(AttachmentFields),
});

export type SavedAttachment = v.InferOutput<typeof AttachmentFields> & { transcript?: Transcript };
export type SavedSession = Omit<v.InferOutput<typeof SessionFields>, "views"> & {
  views: SavedAttachment[];
  input: Uint8Array;
  unparsed: Uint8Array;
  terminal: Terminal;
};
