/** The outcomes that nobody has dismissed, by their sessions' ids. They are beside the records, so a list reads one file. */

import * as v from "valibot";
import { writeDurably } from "../../system/durable_file.ts";
import { messageOf } from "../../system/errors.ts";
import { log } from "../../system/log.ts";
import { folderOf, makeFolder, removeQuietly, statOf } from "../../system/paths.ts";
import { encodeBody, LaunchOutcome } from "../../wire/protocol.ts";

/** Past this, the oldest leaves the inbox, and is only a saved session. */
export const MAX_OUTCOMES = 512;

const Stored = v.pipe(v.string(), v.parseJson(), v.array(v.tuple([v.string(), LaunchOutcome])));

export class Outcomes {
  #all: Map<string, LaunchOutcome> | undefined;
  /** Those of sessions of which nothing is to be on disk. */
  readonly #unwritten = new Set<string>();
  /** Resolves once the file is as it should be. */
  settled: Promise<unknown> = Promise.resolve();

  constructor(readonly path: string) {}

  get(uid: string): LaunchOutcome | undefined {
    return this.#loaded.get(uid);
  }

  /** Undefined if it is in the file. */
  unwritten(uid: string): LaunchOutcome | undefined {
    return this.#unwritten.has(uid) ? this.get(uid) : undefined;
  }

  set(uid: string, outcome: LaunchOutcome, isWritten = !this.#unwritten.has(uid)): void {
    const all = this.#loaded.set(uid, outcome);
    if (!isWritten) this.#unwritten.add(uid);
    if (all.size > MAX_OUTCOMES) this.delete(all.keys().next().value!);
    if (isWritten) this.#write();
  }

  delete(uid: string): void {
    if (this.#loaded.delete(uid) && !this.#unwritten.delete(uid)) this.#write();
  }

  get #loaded(): Map<string, LaunchOutcome> {
    const read = this.#all
      ? undefined
      : v.safeParse(Stored, statOf(this.path)?.isFile ? Deno.readTextFileSync(this.path) : "[]");
    return this.#all ??= new Map(read!.success ? read!.output : []);
  }

  #write(): void {
    this.settled = this.settled.then(() => {
      const kept = [...this.#loaded].filter(([uid]) => !this.#unwritten.has(uid));
      makeFolder(folderOf(this.path));
      return kept.length > 0 ? writeDurably(this.path, encodeBody(kept)) : removeQuietly(this.path);
    }).catch((error) => log(`outcomes were not saved: ${messageOf(error)}`));
  }
}
