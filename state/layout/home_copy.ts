/**
 * This machine's copy of a workspace whose home is another host: the text that the home last gave, and
 * the edits that it has not had yet. Walls and scripts share it as they do a layout file.
 */

import * as v from "valibot";
import { MuxError } from "../../system/errors.ts";
import { hashOf, newId } from "../../system/ids.ts";
import { namesIn } from "../../system/paths.ts";
import { printable } from "../../term/screen/unicode.ts";
import { readText, replaceFile, withLock } from "../files.ts";
import { isAway, sessionNameFrom } from "../host.ts";
import { HostIds } from "../host_ids.ts";
import { HostNames, LOCAL } from "../host_names.ts";
import { HostsFile } from "../hosts_file.ts";
import { type LayoutDocument, type LayoutStep, type Reading, saltOf } from "./document.ts";
import { applyEdits, type Edit } from "./edits.ts";
import { formatLayout } from "./format.ts";
import { checkDocumentLength, HomeDocument, missingDocument } from "./home_document.ts";
import {
  EMPTY_LAYOUT,
  type Forward,
  hostsIn,
  type Layout,
  leavesAndFloats,
  mapHosts,
  type TabLayout,
} from "./layout.ts";
import { type HostReader, parseLayout } from "./text.ts";
import type { PaneNode } from "./tree.ts";

/** A word from the home that is this much older than the copy means that its clock has been set back. */
const STALE_MS = 5000;

const Copy = v.object({
  version: v.literal(1),
  base: HomeDocument,

  waiting: v.array(
    v.object({ id: v.string(), edits: v.array(v.custom<Edit>(() => true)), isSilent: v.boolean() }),
  ),
  /** The commands and forwards that this user has made or agreed to. */
  allowed: v.array(v.string()),
});
type Copy = v.InferOutput<typeof Copy>;

/** What the home is to be sent. */
export interface Outgoing {
  name: string;
  revision: string;
  text: string;
  steps: string[];
  isSilent: boolean;
}

/** It turns no line into `local`. */
const AS_THEY_ARE = new HostNames([LOCAL], "");

export function homesFolder(folder: string): string {
  return `${folder}/homes`;
}

/** The copies of the workspaces that have been opened here, of those hosts that are still among `lines`. */
export function homeCopies(folder: string, lines: readonly string[]): HomeCopy[] {
  const files = namesIn(homesFolder(folder)).sort();
  const homes = new Map(files.length > 0 ? lines.map((line) => [hashOf(line), line]) : []);
  return files.flatMap((file) => {
    const [, hash, name] = /^(\w+)\.(.+)\.json$/.exec(file) ?? [];
    return homes.has(hash) ? new HomeCopy(folder, name, homes.get(hash)!) : [];
  });
}

/** Each thing that `tabs` would do on a machine that opens them, in words that say all of it. */
export function effectsOf(tabs: readonly TabLayout[]): string[] {
  return tabs.flatMap((tab) => [
    ...leavesAndFloats(tab).filter(({ run }) => run !== undefined).map(runEffect),
    ...tab.forwards.map(forwardEffect),
  ]);
}

export function runEffect({ host, cwd, run }: PaneNode): string {
  return `run on ${host}${cwd === undefined ? "" : ` in ${JSON.stringify(cwd)}`}: ${run}`;
}

export function forwardEffect({ host, port, localPort }: Forward): string {
  return `forward localhost:${localPort} to port ${port} of ${host}`;
}

export class HomeCopy implements LayoutDocument {
  readonly path: string;
  /** As of the last reading. */
  allowed: ReadonlySet<string> = new Set();
  hasWaiting = false;
  /** Undo is the home's to do, and so needs whoever has its connection. */
  goBack: LayoutDocument["goBack"] = () =>
    Promise.reject(new MuxError("nothing undone - its home is unreachable"));

  constructor(readonly folder: string, readonly name: string, readonly home: string) {
    this.path = `${homesFolder(folder)}/${hashOf(home)}.${name}.json`;
  }

  read(): Reading {
    const copy = this.#load(), names = new HostsFile(this.folder).names();
    this.allowed = new Set(copy.allowed);
    this.hasWaiting = copy.waiting.length > 0;
    const isBlank = copy.base.text === "" && !this.hasWaiting;
    return { text: "", names, layout: isBlank ? undefined : this.#layoutOf(copy, names) };
  }

  async write({ layout = EMPTY_LAYOUT }: Reading, steps: readonly LayoutStep[]): Promise<void> {
    const copy = this.#load(), edited = steps.at(-1)!.layout, before = effectsOf(layout.tabs);
    await new HostsFile(this.folder).record([this.home, ...hostsIn(edited)]);
    const added = steps.map(({ edits = [], isSilent = false }) => ({
      id: newId(),
      edits: [...edits],
      isSilent,
    }));
    const allowed = effectsOf(edited.tabs).filter((one) =>
      copy.allowed.includes(one) || !before.includes(one)
    );
    await this.#save({ ...copy, waiting: [...copy.waiting, ...added], allowed });
  }

  keepRejected(): Promise<void> {
    return Promise.resolve();
  }

  allow(effects: readonly string[]): Promise<void> {
    return withLock(this.folder, () => {
      const copy = this.#load();
      return this.#save({ ...copy, allowed: [...copy.allowed, ...effects] });
    });
  }

  /** The layout in `document`, with this machine's hosts. Throws the cause if it will not do. */
  parse({ text, hosts, trouble }: HomeDocument, names: HostNames): Layout {
    if (trouble !== undefined) throw new MuxError(printable(trouble.slice(0, 400)));
    checkDocumentLength(text);
    const salt = saltOf(this.name);
    return parseLayout(text, this.#readerFor(hosts, new HostIds(this.folder, names)), salt) ??
      EMPTY_LAYOUT;
  }

  /** Takes in the home's word. If that is refused it throws, and the copy stays as it is. */
  receive(document: HomeDocument): Promise<void> {
    return withLock(this.folder, () => {
      const copy = this.#load(), { base } = copy, names = new HostsFile(this.folder).names();
      const age = base.time - document.time;
      const waiting = copy.waiting.filter(({ id }) => !document.applied.includes(id));
      const isKnown = base.time > 0 && base.revision === document.revision &&
        `${base.hosts}` === `${document.hosts}` && waiting.length === copy.waiting.length;
      if (isKnown || (age > 0 && age < STALE_MS)) return;
      this.parse(document, names);
      // A home that has lost the workspace takes nothing from those who have it.
      const isLost = document.text.trim() === "" || document.birth !== base.birth;
      const edits = (isLost ? this.parse(base, names).tabs : []).map((whole): Edit => ({
        do: "addTab",
        whole,
      }));
      const offer = edits.length > 0 ? [{ id: newId(), edits, isSilent: true }] : [];
      return this.#save({ ...copy, base: document, waiting: [...offer, ...waiting] });
    });
  }

  outgoing(): Outgoing | undefined {
    const copy = this.#load(),
      { base, waiting } = copy,
      names = new HostsFile(this.folder).names();
    if (waiting.length === 0) return undefined;
    return {
      name: this.name,
      revision: base.revision,
      text: this.#format(this.#layoutOf(copy, names), base, names),
      steps: waiting.map(({ id }) => id),
      isSilent: waiting.every(({ isSilent }) => isSilent),
    };
  }

  #readerFor(hosts: HomeDocument["hosts"], ids: HostIds): HostReader {
    const table = new Map(hosts);
    return (name) => {
      if (name === LOCAL) return this.home;
      if (isAway(name)) return ids.resolve(name);
      if (!table.has(name)) throw new Error(`the home has no host \`${name}\``);
      return ids.resolve(
        `@${table.get(name)}:${name.startsWith("--") ? `~${sessionNameFrom(this.home)}` : name}`,
      );
    };
  }

  #format(layout: Layout, { hosts }: HomeDocument, names: HostNames): string {
    const ids = new HostIds(this.folder, names), read = this.#readerFor(hosts, ids);
    const spellings = new Map(
      [...hosts.map(([name]) => name), LOCAL].map((name) => [read(name), name]),
    );
    return formatLayout(
      mapHosts(layout, (line) => spellings.get(line) ?? ids.tokenFor(line)),
      AS_THEY_ARE,
    );
  }

  #layoutOf({ base, waiting }: Copy, names: HostNames): Layout {
    return waiting.reduce((layout, { edits }) => {
      try {
        return applyEdits(layout, edits);
      } catch {
        // Others have taken the last of the room.
        return layout;
      }
    }, this.parse(base, names));
  }

  /** One that is damaged is fetched again. */
  #load(): Copy {
    const read = v.safeParse(v.pipe(v.string(), v.parseJson(), Copy), readText(this.path));
    return read.success
      ? read.output
      : { version: 1, base: missingDocument(this.name, 0), waiting: [], allowed: [] };
  }

  #save(copy: Copy): Promise<void> {
    return replaceFile(this.path, JSON.stringify(copy));
  }
}
