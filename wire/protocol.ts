/** Every frame of the protocol. Control frames carry JSON that is checked against the schemas here. */

import * as v from "valibot";
import { MAX_WORKSPACES } from "../state/layout/document.ts";
import { HomeDocument } from "../state/layout/home_document.ts";
import { RESTORE_LEVELS } from "../state/preferences.ts";
import { ID_PATTERN } from "../system/ids.ts";
import { toBytes, toText } from "../term/bytes.ts";
import { PictureFields } from "../term/images/schema.ts";
import { between, Count } from "../term/numbers.ts";
import { MAX_CELL_SIZE, MAX_SIZE } from "../term/screen/cell.ts";
import { SESSION_STATES } from "../term/screen/terminal_state.ts";
import { printable } from "../term/screen/unicode.ts";

/** Raised for any change that both ends have to know of. */
export const PROTOCOL_VERSION = 2;

/** With the greeting, these never change: they work between any two releases. */
export const LASTING_REQUESTS: readonly RequestName[] = ["count", "status", "upgrade", "stop"];

/** The frames whose bodies are not JSON. */
export const Binary = {
  /** Either way: the sender is still there. */
  alive: 0x02,
  /** Typing: it also makes the attachment the one that sets the size. */
  input: 0x05,
  /** Input that nobody typed, such as a focus report. */
  report: 0x06,
  /** Either way: part of an ssh-agent conversation. These channels are numbered by the daemon. */
  agent: 0x0d,
  /** The start of the body of the next frame, which would be too large for one. */
  part: 0x8a,
  /** A screen update. */
  screen: 0x85,
  /** Raw output. */
  output: 0x86,
} as const;

/** Starts the key of a buffer in the notebook. With no name after it, the daemon gives one. */
export const BUFFER_NOTE = "buffer ";

/** How a hook's message starts when it names a tool. */
export const WANTS_TOOL = "wants to use ";

export const MAX_ADDRESS_LENGTH = 8192;

/** `text` as an address that a browser may be given. */
export function webAddress(text: string): URL | undefined {
  const url = URL.parse(text);
  return url && /^https?:$/.test(url.protocol) && url.href.length <= MAX_ADDRESS_LENGTH
    ? url
    : undefined;
}

/** A list cuts a longer command line. */
export const MAX_COMMAND_LENGTH = 4096;
/** Text that will be shown to a person; the peer may be hostile. */
const Shown = v.pipe(v.string(), v.transform((text) => printable(text.slice(0, 4096))));
export const SizeFields = v.object({
  cols: between(1, MAX_SIZE.cols),
  rows: between(1, MAX_SIZE.rows),
  cell: v.optional(
    v.object({ width: between(1, MAX_CELL_SIZE.width), height: between(1, MAX_CELL_SIZE.height) }),
  ),
});
const Flag = v.optional(v.boolean(), false);
const Variables = v.record(v.string(), v.string());
const Address = v.object({ name: Shown, port: between(0, 65535) });
const Nothing = v.object({});

const Id = v.pipe(v.string(), v.regex(ID_PATTERN));

/** Names a session. With a `uid`, the name is only for messages, and for a session that is to be made. */
const SessionRef = v.object({ name: v.string(), uid: v.optional(Id) });
export type SessionRef = v.InferOutput<typeof SessionRef>;

/** A session that does not run, under the name that it last had. */
const PastSession = v.object({ name: Shown, uid: Id });
export type PastSession = v.InferOutput<typeof PastSession>;

/** Where a session's work stands in git. `changes` are the lines added and removed since it branched. */
const Work = v.object({ branch: v.optional(Shown), changes: v.optional(v.tuple([Count, Count])) });
export type Work = v.InferOutput<typeof Work>;

/** How a launch command has ended, until someone dismisses that. */
export const LaunchOutcome = v.object({
  state: v.picklist(["done", "error"]),
  status: between(0, 255),
  message: Shown,
  since: Count,
  ...Work.entries,
});
export type LaunchOutcome = v.InferOutput<typeof LaunchOutcome>;

const SavedSession = v.object({ ...PastSession.entries, outcome: v.optional(LaunchOutcome) });
export type ListedSaved = v.InferOutput<typeof SavedSession>;

const Place = v.object({ row: Count, offset: Count });
/** A terminal's answers to colour queries, by question. They are repeated to programs. */
const Colours = v.pipe(
  v.record(
    v.pipe(v.string(), v.maxLength(8)),
    v.pipe(v.string(), v.regex(/^rgb:[0-9a-f/]{5,14}$/i)),
  ),
  v.maxEntries(300),
);

/** Why a session wants attention: `bell`, `notify` or `done`. */
const Mark = v.object({ kind: v.pipe(Shown, v.maxLength(16)), text: Shown });
export type Mark = v.InferOutput<typeof Mark>;

const State = v.picklist(SESSION_STATES);

/** What a session is doing. */
const Status = v.object({
  state: State,
  message: Shown,
  /** When that state began, in milliseconds since 1970. */
  since: Count,
  progress: v.optional(between(0, 100)),
  /** Its question is read with the echo off. */
  isSecret: v.optional(v.boolean()),
  /** The program has said so itself. */
  isTold: v.optional(v.boolean()),
});
export type Status = v.InferOutput<typeof Status>;

const EventBody = v.object({
  /** `created`, `exited`, `renamed`, `state`, `bell` or `notify`. */
  event: v.pipe(Shown, v.maxLength(32)),
  state: v.optional(State),
  /** With `exited`, this and `state` are its outcome's, if it has one. */
  message: v.optional(Shown),
  status: v.optional(between(0, 255)),
  /** The name before a rename. */
  from: v.optional(Shown),
});
export type EventBody = v.InferOutput<typeof EventBody>;
const SessionEvent = v.object({
  ...EventBody.entries,
  session: Shown,
  uid: Id,
  time: Count,
  /** From 1, in one run of the daemon's program. */
  number: Count,
  /** No wall was attached, and the daemon has run `on_attention` for it. */
  isAnnounced: v.optional(v.boolean()),
});

/** The last event that a client has had. */
const EventPlace = v.object({ instance: v.string(), run: v.string(), number: Count });
export type EventPlace = v.InferOutput<typeof EventPlace>;
export type SessionEvent = v.InferOutput<typeof SessionEvent>;

/** The pty's path, the cursor, the modes, the rows that scroll, and the history's lines and bytes. */
const TerminalFacts = v.object({
  device: Shown,
  x: Count,
  y: Count,
  modes: Count,
  top: Count,
  bottom: Count,
  lines: Count,
  limit: Count,
  bytes: Count,
});
export type TerminalFacts = v.InferOutput<typeof TerminalFacts>;

const SessionInfo = v.object({
  name: Shown,
  ...Status.entries,
  /** It lasts through a rename, an upgrade and a restore. */
  uid: Id,
  /** Tells this run of it from any other of the same daemon instance. */
  id: Count,
  /** Nobody chose its name. */
  isAutomatic: v.optional(v.boolean()),
  pid: Count,
  clients: v.optional(Count),
  cols: Count,
  rows: Count,
  title: Shown,
  mark: v.optional(Mark),
  ...Work.entries,
  /** Only in a detailed list. */
  terminal: v.optional(TerminalFacts),
  /** When it got that mark, by the clock of `since`. */
  markedAt: v.optional(Count),
  /** Only if it began before sessions had ids: the names that files and its own variables know it by. */
  former: v.optional(v.array(Shown)),
  /** Where the job in front is working. */
  cwd: v.optional(Shown),
  /** That folder for people, with `~` for the home. */
  folder: v.optional(Shown),
  /** The command line of the job in front; absent while that is the session's own shell. */
  command: v.optional(Shown),
  /** That job, as it was typed if that is known. Absent if it had a space in front, which keeps it private. */
  line: v.optional(Shown),
  /** The title was set while that job was in front. */
  isTitleFresh: v.optional(v.boolean()),
  /** Why its last save failed. */
  unsaved: v.optional(Shown),
  /** About when it was last typed in, in seconds since 1970. */
  usedAt: v.optional(Count),
});
export type SessionInfo = v.InferOutput<typeof SessionInfo>;

/** How far an input stream has got, in bytes. */
const Receipt = v.object({
  received: Count,
  /** The program has had time to answer this much. */
  settled: Count,
  /** Up to here, some of it met a terminal that did the echoing itself. */
  doubted: Count,
  /** Who echoes now: the session's `shell` at its prompt, a known `editor`, perhaps some other `program`, or the `terminal`. */
  echo: v.fallback(v.picklist(["shell", "editor", "program", "terminal"]), "terminal"),
  /** The column at which the shell's line starts. */
  start: v.optional(Count),
});
export type Receipt = v.InferOutput<typeof Receipt>;

/** A session that is saved and not running. Of a record that cannot be read, little is known. */
const SavedInfo = v.object({
  ...SavedSession.entries,
  /** In milliseconds since 1970. */
  savedAt: Count,
  cols: v.optional(Count),
  rows: v.optional(Count),
  cwd: v.optional(Shown),
  folder: v.optional(Shown),
  /** What a restore types. */
  command: v.optional(Shown),
  /** What it was started with, in place of a shell. */
  launch: v.optional(Shown),
  /** Set if its program exited while the daemon ran. */
  status: v.optional(between(0, 255)),
  /** Only when its screen has been read. */
  hasOutput: v.optional(v.boolean()),
  /** What is damaged. */
  trouble: v.optional(Shown),
});
export type SavedInfo = v.InferOutput<typeof SavedInfo>;

const Listing = v.object({
  /** The saved sessions that are not running. */
  saved: v.array(SavedSession),
  revision: Count,
  sessions: v.array(SessionInfo),
  /** Recent sessions that exited by themselves or were ended. */
  ended: v.array(PastSession),
  /** Only in a detailed list: how the last sessions exited, oldest first. */
  exits: v.optional(v.array(v.object({ name: Shown, status: between(0, 255) }))),
});
export type Listing = v.InferOutput<typeof Listing>;

/** See `system/inheritance.ts`. */
export const Inheritance = v.object({
  umask: between(0, 0o777),
  niceness: between(-20, 20),
  /** The soft and the hard limit of each resource, by its number on that machine. */
  limits: v.pipe(
    v.array(v.pipe(v.array(v.pipe(v.string(), v.regex(/^\d{1,20}$/))), v.length(2))),
    v.maxLength(32),
  ),
  processors: v.optional(v.pipe(v.string(), v.regex(/^([0-9a-f]{2}){0,128}$/))),
});

const Creation = v.object({
  inheritance: v.optional(Inheritance),
  size: SizeFields,
  /** If another session has the name. One that has the `uid` is always joined, so a create can be sent twice. */
  ifTaken: v.optional(v.picklist(["fail", "join", "rename"]), "fail"),
  /** Nobody chose the name. */
  isAutomatic: Flag,
  command: v.optional(v.pipe(v.array(v.string()), v.minLength(1))),
  env: v.optional(Variables),
  /** Added to the others. */
  variables: v.optional(Variables),
  cwd: v.optional(v.string()),
  /** Start where the session of this uid is working, if that can be found. */
  cwdOf: v.optional(Id),
  /** A line to type at the shell's first prompt, and run. */
  typed: v.optional(v.string()),
  /** As `typed`, but not run. A saved command comes first. */
  draft: v.optional(v.string()),
  /**
   * Carry on from its saved session, if there is one: in its folder and with its command
   * typed; with its launch command `run`; with its `history`, in the folder given; or, to `undo` an
   * end of the last minute, as `type` or not at all.
   */
  restore: v.optional(v.picklist(["type", "run", "history", "undo"])),
  /** The most that is to be saved of it. */
  keep: v.optional(v.picklist(RESTORE_LEVELS)),
  /** Its pane stays however it exits. */
  remains: v.optional(v.boolean()),
  /** It gets the `tmux` that is mux. */
  hasTmuxTools: v.optional(v.boolean()),
  /** It is never saved, and a failure does not keep its pane. */
  isFleeting: v.optional(v.boolean()),
  /** It is a backend pane's attach process, and is not listed. A brief one ends when its last holder leaves. */
  attachProcess: v.optional(v.picklist(["brief", "lasting"])),
});
export type Creation = v.InferInput<typeof Creation>;

const WallCall = v.object({ uid: Id, name: Shown, args: v.record(v.string(), v.unknown()) });
export type WallCall = v.InferOutput<typeof WallCall>;

/** What comes of a script's command in an open wall. */
export const WallReply = v.object({
  answer: v.optional(v.object({ json: v.unknown(), lines: v.array(v.string()) })),
  error: v.optional(
    v.object({ message: v.string(), hint: v.optional(v.string()), status: v.number() }),
  ),
});
export type WallReply = v.InferOutput<typeof WallReply>;

/** Frames that are answered, on their own channel, by `reply` or an `error` note. */
export const REQUESTS = {
  /** Only the number of the sessions is read. Protocol 1 listed them in full this way, with `detailed`. */
  count: {
    type: 0x03,
    reply: 0x83,
    params: v.object({ detailed: Flag }),
    result: v.object({ listing: v.looseObject({ sessions: v.array(v.unknown()) }) }),
  },
  list: {
    type: 0x26,
    reply: 0xb4,
    params: v.object({ since: v.optional(Count), detailed: Flag }),
    /** No listing means that nothing has changed since the revision given. */
    result: v.object({ listing: v.optional(Listing) }),
  },
  /**
   * From now on, `listed` notes tell of the sessions. The answer follows those that bring the client
   * up to date, so asking again is a way to be sure of that.
   */
  watch: {
    type: 0x17,
    reply:
      0x9a, /** The events since `after` come first. A wall announces them, so while one watches the daemon does not. */
    params: v.object({ events: Flag, after: v.optional(EventPlace), isWall: Flag }),
    /** `missed` counts those that are no longer kept. */
    result: v.object({ place: EventPlace, missed: Count }),
  },
  /** Reports for a session. `pid` is the reporter's; `isSoft` is for a hook, which may miss the next change. */
  mark: {
    type: 0x1d,
    reply: 0xb0,
    params: v.object({
      ...SessionRef.entries,
      state: v.optional(v.picklist([...SESSION_STATES, "clear"])),
      message: v.optional(v.string()),
      resume: v.optional(v.pipe(v.string(), v.maxLength(MAX_COMMAND_LENGTH))),
      /** Set for that agent's hook. */
      agent: v.optional(
        v.object({ name: v.string(), id: v.optional(v.string()), folder: v.optional(v.string()) }),
      ),
      isSoft: Flag,
      pid: v.optional(Count),
    }),
    result: Nothing,
  },
  /** Its channel stays open until a `detach` or `exited` note. */
  attach: {
    type: 0x04,
    reply: 0x84,
    params: v.object({
      ...SessionRef.entries,
      create: v.optional(Creation),
      /** Read the saved session, at `size`. Its screen comes once, dimmed. */
      saved: Flag,
      output: v.picklist(["screen", "raw", "none"]),
      /** Count as one of the session's clients. */
      holder: Flag,
      size: v.optional(SizeFields),
      /** Its input goes on from byte `offset` of all that `id` has typed in the session. What has come before is skipped. */
      inputStream: v.optional(v.object({ id: v.pipe(v.string(), v.maxLength(64)), offset: Count })),
      /** Set the size only once someone types. */
      passive: Flag,
      /** Nobody sees it yet: see the `presence` note. */
      hidden: Flag,
      colours: v.optional(Colours),
      /** An ssh agent for sessions to use: a socket there, or with no path, a tunnel to here. */
      agent: v.optional(v.object({ path: v.optional(v.string()) })),
    }),
    result: v.object({ name: Shown, uid: Id, id: Count, pid: Count, saved: v.optional(SavedInfo) }),
  },
  saved: {
    type: 0x1b,
    reply: 0x9e,
    params: Nothing,
    result: v.object({ sessions: v.array(SavedInfo) }),
  },
  /** The TCP ports that a session's programs listen on. */
  ports: {
    type: 0x1e,
    reply: 0xb1,
    params: SessionRef,
    result: v.object({ ports: v.array(v.object({ port: between(1, 65535), program: Shown })) }),
  },
  /** What the cells that hold `id` show. There is none if it has been deleted or dropped. */
  picture: {
    type: 0x1f,
    reply: 0xb2,
    params: v.object({ attachment: Count, id: Count }),
    result: v.object({ picture: v.optional(PictureFields) }),
  },
  /** Part of an image's bytes, which come as raw output on the request's own channel, before the answer. */
  image: {
    type: 0x25,
    reply: 0xb3,
    params: v.object({
      attachment: Count,
      serial: Count,
      offset: Count,
      count: between(1, 1024 * 1024),
    }),
    result: Nothing,
  },
  /** Has a session's output saved, unless its host's config says otherwise. */
  keep: { type: 0x27, reply: 0xb5, params: SessionRef, result: v.object({ isKept: v.boolean() }) },
  /** How the terminal hands input to its program: by the line, key by key with an echo, or raw. */
  reading: {
    type: 0x28,
    reply: 0xb6,
    params: v.object({ attachment: Count }),
    result: v.object({ reads: v.picklist(["lines", "keys", "raw"]) }),
  },
  /** A `document` note for each workspace whose home is this host comes first, and again when it changes. */
  documents: {
    type: 0x29,
    reply: 0xb7,
    params: Nothing,
    result: v.object({
      folderId: Id,
      names: v.pipe(v.array(v.string()), v.maxLength(MAX_WORKSPACES + 1)),
    }),
  },
  /** Stores a workspace if it is still at `revision`. Either way, the answer is how it stands. */
  put: {
    type: 0x2a,
    reply: 0xb8,
    params: v.object({
      name: HomeDocument.entries.name,
      revision: v.string(),
      text: v.string(),
      steps: v.array(Id),
      isSilent: Flag,
    }),
    result: HomeDocument,
  },
  /** Takes a workspace back one step, or with `isTrial` only says what that would give. */
  undo: {
    type: 0x2b,
    reply: 0xb9,
    params: v.object({ name: HomeDocument.entries.name, isTrial: Flag }),
    result: HomeDocument,
  },
  /** Has the wall on another machine that shows a session run a command. With no such wall there is no `reply`. */
  wall: {
    type: 0x2c,
    reply: 0xba,
    params: WallCall,
    result: v.object({ reply: v.optional(WallReply) }),
  },
  /** What tmux's commands keep in the daemon's memory. A null deletes, and with `unlessSet` only what is new is taken. */
  notebook: {
    type: 0x2e,
    reply: 0xbb,
    params: v.object({
      changes: v.array(v.tuple([v.string(), v.nullable(v.string())])),
      unlessSet: Flag,
      withBuffers: Flag,
    }),
    result: v.object({ notes: v.array(v.tuple([v.string(), v.string()])), isChanged: v.boolean() }),
  },
  /** Has a session's terminal take `text` as if its program had printed it. */
  feed: {
    type: 0x2f,
    reply: 0xbc,
    params: v.object({ ...SessionRef.entries, text: v.string() }),
    result: Nothing,
  },
  remain: {
    type: 0x40,
    reply: 0xbd,
    params: v.object({ ...SessionRef.entries, remains: Flag }),
    result: Nothing,
  },
  /** Takes a saved session's outcome out of the inbox. After a success, its panes leave too. */
  dismiss: { type: 0x41, reply: 0xbe, params: SessionRef, result: Nothing },
  /** Makes or finds the worktree of `branch`, for the repository that `folder` is in. */
  worktree: {
    type: 0x42,
    reply: 0xbf,
    params: v.object({ folder: v.string(), branch: v.string() }),
    result: v.object({ path: v.string() }),
  },
  /** What to run on the host to show a session's work, running or saved. */
  review: {
    type: 0x43,
    reply: 0xc0,
    params: SessionRef,
    result: v.object({ cwd: v.string(), command: v.array(v.string()), variables: Variables }),
  },
  /** Offers an address to the walls that show a session. */
  offer: {
    type: 0x44,
    reply: 0xc1,
    params: v.object({ ...SessionRef.entries, address: v.string() }),
    result: Nothing,
  },
  /** Deletes a saved session. */
  forget: { type: 0x1c, reply: 0x9f, params: SessionRef, result: Nothing },
  /** Rows of the attachment's transcript; `freeze` takes a new one first. */
  rows: {
    type: 0x0b,
    reply: 0x8b,
    params: v.object({
      attachment: Count,
      freeze: v.optional(v.picklist(["screen", "all"])),
      from: Count,
      count: Count,
    }),
    /** `packed` is base64 and may hold fewer rows than were asked for. */
    result: v.object({
      length: Count,
      size: SizeFields,
      cursor: v.object({ x: Count, y: Count }),
      /** What the screen's count of scrolled rows was when the transcript was taken. */
      scrolled: v.optional(v.number()),
      packed: v.string(),
    }),
  },
  /** The text of the transcript's rows from `from` up to `next`, as a capture prints them. */
  text: {
    type: 0x18,
    reply: 0x9b,
    params: v.object({ attachment: Count, from: Count }),
    result: v.object({ text: v.string(), next: Count }),
  },
  /** The nearest rows on each side of `near` that a shell has marked; all that there are from `from` up to `to`. */
  notes: {
    type: 0x1a,
    reply: 0x9d,
    params: v.object({ attachment: Count, near: Count }),
    result: v.object({
      notes: v.array(v.object({ row: Count, note: Count })),
      from: Count,
      to: Count,
    }),
  },
  /** The daemon's gauges. `reset` starts that of the longest step again. */
  status: {
    type: 0x19,
    reply: 0x9c,
    params: v.object({ reset: Flag }),
    result: v.object({
      longestStepMs: v.number(),
      attachments: Count,
      historyBytes: Count,
      historyBudget: Count,
    }),
  },
  /** Answered when the attachment's input has arrived and its session can take more. */
  room: { type: 0x0c, reply: 0x8c, params: v.object({ attachment: Count }), result: Nothing },
  /** Listens for QUIC on `address`, or with none, changes the keys of a daemon that does. */
  quic: {
    type: 0x0e,
    reply: 0x8e,
    params: v.object({
      address: v.optional(Address),
      identity: v.object({ certificate: v.string(), key: v.string(), code: v.string() }),
    }),
    result: v.object({ address: v.optional(Address) }),
  },
  /** `matches` are those around match `index` of `total`; the first of them is number `first`. */
  search: {
    type: 0x12,
    reply: 0x95,
    params: v.object({
      attachment: Count,
      pattern: v.string(),
      ignoreCase: Flag,
      from: Place,
      backward: Flag,
    }),
    result: v.object({
      total: Count,
      index: Count,
      first: Count,
      matches: v.array(v.object({ start: Place, last: Place })),
    }),
  },
  /** Matching lines from row `from` on; `next` is where to go on if there are more. */
  grep: {
    type: 0x13,
    reply: 0x96,
    params: v.object({ attachment: Count, pattern: v.string(), from: Count }),
    result: v.object({
      lines: v.array(v.object({ row: Count, text: v.string() })),
      next: v.optional(Count),
    }),
  },
  /** Has the session's shell run `words`, between two marks that hold `token`. */
  run: {
    type: 0x14,
    reply: 0x97,
    params: v.object({
      attachment: Count,
      words: v.pipe(v.array(v.string()), v.minLength(1)),
      token: v.pipe(v.string(), v.regex(/^[0-9a-f]{16}$/)),
    }),
    result: Nothing,
  },
  rename: {
    type: 0x15,
    reply: 0x98,
    params: v.object({ ...SessionRef.entries, to: v.string() }),
    result: Nothing,
  },
  /** The answer comes from `executable`, after its hello. */
  upgrade: {
    type: 0x16,
    reply: 0x99,
    params: v.object({ executable: v.string() }),
    result: Nothing,
  },
  stop: {
    type: 0x10,
    reply: 0x93,
    params: v.object({ force: Flag }),
    /** What could not be saved, and why. */
    result: v.object({ unsaved: v.optional(v.array(Shown), []) }),
  },
  end: {
    type: 0x11,
    reply: 0x94,
    /** `own` is the asker's attachment, which is not counted among the others. */
    params: v.object({
      ...SessionRef.entries,
      confirmed: Flag,
      own: v.optional(Count),
      staysOnWall: Flag,
    }),
    result: v.object({ accepted: v.boolean(), others: Count }),
  },
} as const;

/** Protocol 1 reads no hello without this list, and sends only the requests that it names. */
const Reserved = v.array(v.string());

/** A client's frames that have no answer. */
export const CLIENT_NOTES = {
  hello: {
    type: 0x01,
    body: v.object({
      protocol: Count,
      version: Shown,
      capabilities: Reserved,
      /** A proxy is to upgrade a daemon of an older protocol. */
      upgrades: Flag,
    }),
  },

  /** The attachment has dealt with this many more bytes of screen or output. */
  taken: { type: 0x08, body: v.object({ bytes: Count }) },
  detach: { type: 0x09, body: Nothing },
  /** The attachment no longer needs its frozen transcript. */
  thaw: { type: 0x20, body: Nothing },
  /** Someone is looking at the session, so its mark can go. */
  seen: { type: 0x21, body: Nothing },
  colours: { type: 0x22, body: v.object({ colours: Colours }) },

  /** Whether anyone sees the attachment. A hidden one is sent no screens, and sets no size. */
  presence: {
    type: 0x24,

    body: v.object({
      hidden: Flag,
      size: v.optional(SizeFields),
      passive: Flag,
      /** Though it is passive, the session is to take this size unless another client has set one. */
      fits: Flag,
    }),
  },
  /** Whether the attachment has someone's focus. */
  attended: { type: 0x45, body: v.object({ isAttended: Flag }) },
  /** The answer to a `called` note. */
  replied: { type: 0x2d, body: v.object({ number: Count, reply: WallReply }) },
  /** From the proxy: the login that sessions made on this connection start from. */
  login: { type: 0x0a, body: v.object({ env: Variables, inheritance: v.optional(Inheritance) }) },
} as const;

/** A daemon's frames that answer nothing. */
export const DAEMON_NOTES = {
  /**
   * A second hello with the same instance follows an upgrade. With another, the daemon behind a
   * proxy has changed, and every channel is closed.
   */
  hello: {
    type: 0x81,
    body: v.object({
      protocol: Count,
      version: Shown,
      capabilities: Reserved,
      /** The host's time, in milliseconds since 1970. */
      time: v.optional(Count),
      /** It lasts for as long as the daemon's state folder does. */
      hostId: v.optional(Id),
      /** Empty when a proxy answers for a machine that runs no daemon. */
      instance: v.string(),
      pid: Count,
    }),
  },
  error: {
    type: 0x80,
    body: v.object({ code: v.string(), message: Shown, hint: v.optional(Shown) }),
  },
  label: {
    type: 0x87,
    body: v.object({ title: Shown, mark: v.optional(Mark), ...Status.entries }),
  },
  /** For numbered input, just before the screen that it belongs to. */
  typed: { type: 0xa4, body: Receipt },
  /** For those whose `watch` has asked for events. */
  event: { type: 0xa3, body: SessionEvent },
  bell: { type: 0xa0, body: Nothing },
  clipboard: {
    type: 0xa1,
    body: v.object({
      base64: v.pipe(v.string(), v.regex(/^[A-Za-z0-9+/=]*$/)),
      /** As OSC 52 names it; by default the clipboard. */
      selection: v.optional(v.pipe(v.string(), v.regex(/^[cpqs0-7]{1,12}$/))),
    }),
  },
  /** `ended` is false for a shell that was killed from outside. */
  exited: { type: 0x88, body: v.object({ status: between(0, 255), ended: v.boolean() }) },
  document: { type: 0xa6, body: HomeDocument },
  /** A script in a session that this client shows has a command for its wall. */
  called: { type: 0xa7, body: v.object({ number: Count, call: WallCall }) },
  offered: {
    type: 0xa8,
    body: v.object({ address: v.pipe(v.string(), v.maxLength(MAX_ADDRESS_LENGTH)) }),
  },
  /** Raw output has had a gap, as it was not being read. */
  missed: { type: 0xa5, body: v.object({ bytes: Count }) },
  notice: { type: 0x89, body: v.object({ text: Shown }) },
  /** The sessions that are new or have changed, and the ids of those that have left; or `whole`, all. */
  listed: {
    type: 0xa2,

    body: v.object({
      whole: Flag,
      revision: Count,
      sessions: v.array(SessionInfo),
      removed: v.array(Count),
      ended: v.optional(v.array(PastSession)),
      saved: v.optional(v.array(SavedSession)),
    }),
  },
} as const;

export type RequestName = keyof typeof REQUESTS;
export type Params<N extends RequestName> = v.InferInput<typeof REQUESTS[N]["params"]>;
export type CheckedParams<N extends RequestName> = v.InferOutput<typeof REQUESTS[N]["params"]>;
export type Result<N extends RequestName> = v.InferOutput<typeof REQUESTS[N]["result"]>;

/** A row of {@link CLIENT_NOTES} or {@link DAEMON_NOTES}. */
export interface NoteSpec {
  readonly type: number;
  readonly body: v.GenericSchema;
}
export type NoteBody<S extends NoteSpec> = v.InferInput<S["body"]>;
type NoteOf<T extends Record<string, NoteSpec>> = {
  [N in keyof T]: { kind: N } & v.InferOutput<T[N]["body"]>;
}[keyof T];
export type ClientNote = NoteOf<typeof CLIENT_NOTES>;
export type DaemonNote = NoteOf<typeof DAEMON_NOTES>;
export type ClientHello = v.InferOutput<typeof CLIENT_NOTES.hello.body>;
export type DaemonHello = Extract<DaemonNote, { kind: "hello" }>;

/** The body of a control frame. */
export function encodeBody(value: unknown): Uint8Array {
  return toBytes(JSON.stringify(value));
}

/** Checks the body of a control frame; throws if it does not fit `schema`. */
export function decodeBody<S extends v.GenericSchema>(
  schema: S,
  body: Uint8Array,
): v.InferOutput<S> {
  return v.parse(schema, JSON.parse(toText(body)), { abortEarly: true });
}

/** The note in a frame, or undefined if `table` has no such type. */
export function decodeNote<T extends Record<string, NoteSpec>>(
  table: T,
  type: number,
  body: Uint8Array,
): NoteOf<T> | undefined {
  for (const kind in table) {
    if (table[kind].type !== type) continue;
    return { ...decodeBody(table[kind].body, body) as object, kind } as NoteOf<T>;
  }
}

/** The request that frames of `type` make, if any. */
export function requestNamed(type: number): RequestName | undefined {
  return (Object.keys(REQUESTS) as RequestName[]).find((name) => REQUESTS[name].type === type);
}
