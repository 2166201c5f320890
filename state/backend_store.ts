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
  etPort: v.optional(v.pipe(v.number(), v.integer())),
  /** For display: the host may have renamed the session since. */
  name: v.optional(v.string()),
  /** The name that a command line gave while the host could not be asked whether it still holds. */
  askedFor: v.optional(v.string()),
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

type Change = (snapshot: Snapshot) => Snapshot;

function formatStore({ version, hosts, ...rest }: Snapshot): string {
  return `${JSON.stringify({ version, hosts, ...rest }, null, 2)}\n`;
}

function ofWall(change: (list: Descriptor[]) => Descriptor[]): Change {
  return ({ workspaces, ...rest }) => ({
    ...rest,
    workspaces: { ...workspaces, [WALL]: change(workspaces[WALL] ?? []) },
  });
}

function updating(id: string, changes: Partial<Descriptor>): Change {
  return ofWall((list) => list.map((old) => old.id === id ? { ...old, ...changes } : old));
}

/**
 * Reads the file afresh each time. An edit shows at once, and its promise tells when it is saved. Once
 * the file has been found bad, every call throws and nothing is saved.
 */
export class BackendStore {
  readonly path: string;
  /** Told of each edit that could not be saved, whether or not anyone waits for it. */
  onFailure: (error: unknown) => void = () => {};
  #failure: MuxError | undefined;
  /** Each gives the same result however often it is applied, since the file may already have it. */
  readonly #unsaved = new Set<Change>();
  #lastSave: Promise<unknown> = Promise.resolve();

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
  put(descriptor: Descriptor): Promise<void> {
    return this.#edit(ofWall((list) => {
      const index = list.findIndex(({ id }) => id === descriptor.id);
      return index < 0 ? [...list, descriptor] : list.with(index, descriptor);
    }));
  }

  /** Changes some fields of the descriptor `id`, if it is still there. */
  update(id: string, changes: Partial<Descriptor>): Promise<void> {
    return this.#edit(updating(id, changes));
  }

  /** As {@link update}, with changes that `decide` makes while no other process can write. */
  decide(
    id: string,
    decide: (saved: Descriptor | undefined) => Partial<Descriptor>,
  ): Promise<void> {
    return withLock(this.folder, () => this.#write(updating(id, decide(this.find(id)))));
  }

  remove(unwanted: (descriptor: Descriptor) => boolean): Promise<void> {
    return this.#edit(ofWall((list) => list.filter((descriptor) => !unwanted(descriptor))));
  }

  /** The UUID of a hosts-file line, if it has one. */
  knownHostId(line: string): string | undefined {
    const { hosts } = this.#load();
    return Object.hasOwn(hosts, line) ? hosts[line] : undefined;
  }

  /** The UUID of a hosts-file line, minted now if need be. */
  async hostId(line: string): Promise<string> {
    const minted = crypto.randomUUID();
    if (this.knownHostId(line) === undefined) {
      await this.#edit((snapshot) => ({
        ...snapshot,
        hosts: { [line]: minted, ...snapshot.hosts },
      }));
    } else await this.saved();
    return this.knownHostId(line) ?? minted;
  }

  /** Drops a host's UUID. Its descriptors stay, but will never again be taken for its own. */
  forgetHost(line: string): Promise<void> {
    return this.#edit(({ hosts: { [line]: _, ...hosts }, ...rest }) => ({ ...rest, hosts }));
  }

  /** Resolves when every edit so far has been saved, or has failed. */
  async saved(): Promise<void> {
    await this.#lastSave;
  }

  #load(): Snapshot {
    return this.#unsaved.values().reduce((snapshot, change) => change(snapshot), this.#read());
  }

  #read(): Snapshot {
    if (this.#failure) throw this.#failure;
    // A file that cannot be read now may be readable next time; one that is bad stays so.
    const bytes = readBytes(this.path);
    if (!bytes) return { version: FORMAT_VERSION, hosts: {}, workspaces: {} };
    try {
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

  #edit(change: Change): Promise<void> {
    this.#read();
    this.#unsaved.add(change);
    const saving = withLock(this.folder, () => this.#write(change))
      .finally(() => this.#unsaved.delete(change));
    this.#lastSave = saving.catch((error) => this.onFailure(error));
    return saving;
  }

  async #write(change: Change): Promise<void> {
    const before = this.#read(), after = formatStore(change(before));
    if (after !== formatStore(before)) await replaceFile(this.path, after);
  }
}
