/** `workspaces.json`: what the wall needs to reopen its backend panes. */

import * as v from "valibot";
import { BAD_INPUT, messageOf, MuxError } from "../system/errors.ts";
import { readBytes, replaceFile, withLock } from "./files.ts";
import { ON_CONNECT, TRANSPORT_NAMES } from "./preferences.ts";

const FORMAT_VERSION = 1;
const WALL = "default";

const Text = v.pipe(v.string(), v.nonEmpty());

// Loose objects, so that a save keeps the fields which a later release adds.
const Reference = v.looseObject({
  version: v.number(),
  backend: Text,
  /** Only ever compared with what a fresh listing says. */
  identity: v.looseObject({ version: v.number(), key: v.string() }),
  hostId: Text,
  endpoint: Text,
  user: Text,
  /** Only for a session that mux created. */
  token: v.optional(Text),
});
export type Reference = v.InferOutput<typeof Reference>;

const Descriptor = v.looseObject({
  id: v.pipe(v.string(), v.regex(/^[\w.-]{1,48}$/)),
  host: Text,
  /** Any text, so that a backend which this release lacks fails only its own pane. */
  backend: v.optional(Text),
  onConnect: v.optional(v.picklist(ON_CONNECT), "ask"),
  transport: v.optional(v.picklist(TRANSPORT_NAMES), "ssh"),
  shellIntegration: v.optional(v.boolean(), false),
  /** For display. */
  name: v.optional(v.string()),
  reference: v.optional(Reference),
  /** A creation whose outcome is not known. Until the time `busyUntil`, a wall is at work on it. */
  creation: v.optional(v.looseObject({ request: Text, token: Text, busyUntil: v.number() })),
  detached: v.optional(v.boolean()),
  /** Its session has gone, so the next one is the user's choice whatever the policy. */
  mustChoose: v.optional(v.boolean()),
  /** Its command was started in an attach process that outlives the wall, and must never run again. */
  carried: v.optional(v.boolean()),
});
export type Descriptor = v.InferOutput<typeof Descriptor>;

/** By way of a map, because valibot's own record drops keys such as `constructor`. */
function record<S extends v.GenericSchema>(
  item: S,
): v.GenericSchema<unknown, Record<string, v.InferOutput<S>>> {
  return v.pipe(
    v.custom<object>(
      (value) => value instanceof Object && !Array.isArray(value),
      "expected an object",
    ),
    v.transform((object) => new Map(Object.entries(object))),
    v.map(Text, item),
    v.transform((map) => Object.fromEntries(map)),
  );
}

const Snapshot = v.pipe(
  v.looseObject({
    version: v.literal(FORMAT_VERSION, (issue) => `unknown version ${issue.received}`),
    /** A UUID for each hosts-file line. */
    hosts: v.optional(record(Text), {}),
    workspaces: record(v.array(Descriptor)),
  }),
  v.check(({ workspaces }) => {
    const ids = Object.values(workspaces).flat().map(({ id }) => id);
    return new Set(ids).size === ids.length;
  }, "two descriptors have one id"),
);
type Snapshot = v.InferOutput<typeof Snapshot>;

/** The snapshot in `text`. Throws, naming the place, if any of it is wrong. */
function parseStore(text: string): Snapshot {
  const result = v.safeParse(Snapshot, JSON.parse(text), { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues, place = v.getDotPath(issue);
  throw new Error(place ? `${place}: ${issue.message}` : issue.message);
}

/** Reads the file afresh each time. After one failed load, every call throws and nothing is saved. */
export class BackendStore {
  readonly path: string;
  #failure: MuxError | undefined;

  constructor(readonly folder: string) {
    this.path = `${folder}/workspaces.json`;
  }

  /** The wall's descriptors, oldest first. */
  descriptors(): Descriptor[] {
    return this.#load().workspaces[WALL] ?? [];
  }

  find(id: string): Descriptor | undefined {
    return this.descriptors().find((descriptor) => descriptor.id === id);
  }

  /** Adds `descriptor`, or replaces the one with its id. */
  put(descriptor: Descriptor): void {
    this.#editWall((list) => {
      const index = list.findIndex(({ id }) => id === descriptor.id);
      return index < 0 ? [...list, descriptor] : list.with(index, descriptor);
    });
  }

  /** Changes some fields of the descriptor `id`, if it is still there. */
  update(id: string, changes: Partial<Descriptor>): void {
    this.#editWall((list) => list.map((old) => old.id === id ? { ...old, ...changes } : old));
  }

  remove(unwanted: (descriptor: Descriptor) => boolean): void {
    this.#editWall((list) => list.filter((descriptor) => !unwanted(descriptor)));
  }

  /** The UUID of a hosts-file line, if it has one. */
  knownHostId(line: string): string | undefined {
    const { hosts } = this.#load();
    return Object.hasOwn(hosts, line) ? hosts[line] : undefined;
  }

  /** The UUID of a hosts-file line, minted now if need be. */
  hostId(line: string): string {
    return withLock(this.folder, () => {
      const id = this.knownHostId(line) ?? crypto.randomUUID();
      this.#edit((snapshot) => ({ ...snapshot, hosts: { ...snapshot.hosts, [line]: id } }));
      return id;
    });
  }

  /** Drops a host's UUID. Its descriptors stay, but will never again be taken for its own. */
  forgetHost(line: string): void {
    this.#edit(({ hosts: { [line]: _, ...hosts }, ...rest }) => ({ ...rest, hosts }));
  }

  #load(): Snapshot {
    if (this.#failure) throw this.#failure;
    try {
      const bytes = readBytes(this.path);
      if (!bytes) return { version: FORMAT_VERSION, hosts: {}, workspaces: {} };
      return parseStore(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
    } catch (error) {
      // Only the decoder throws a TypeError. The JSON parser quotes the text, line breaks and all.
      const said = error instanceof TypeError ? "it is not UTF-8 text" : messageOf(error);
      const reason = said.replace(/\p{Cc}+/gu, " ");
      throw this.#failure = new MuxError(`${this.path} is not used: ${reason}`, {
        status: BAD_INPUT,
        hint: "it is left as it is; mend it or move it away, then start mux again",
      });
    }
  }

  #editWall(change: (list: Descriptor[]) => Descriptor[]): void {
    this.#edit(({ workspaces, ...rest }) => ({
      ...rest,
      workspaces: { ...workspaces, [WALL]: change(workspaces[WALL] ?? []) },
    }));
  }

  #edit(change: (snapshot: Snapshot) => Snapshot): void {
    const format = ({ version, hosts, ...rest }: Snapshot): string =>
      `${JSON.stringify({ version, hosts, ...rest }, null, 2)}\n`;
    withLock(this.folder, () => {
      const before = this.#load(), after = format(change(before));
      if (after !== format(before)) replaceFile(this.path, after);
    });
  }
}
