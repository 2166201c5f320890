/** All the workspaces that this machine has, as one wall or script sees them. */

import * as v from "valibot";
import { BAD_INPUT, MuxError } from "../../system/errors.ts";
import { removeQuietly, statOf } from "../../system/paths.ts";
import { readText, stampOf } from "../files.ts";
import { LOCAL } from "../host_names.ts";
import { checkWorkspaceName, MAX_WORKSPACES, workspaceKey } from "./document.ts";
import { LayoutFile, layoutFiles, workspacesFolder } from "./file.ts";
import { homeCopies, HomeCopy, homesFolder } from "./home_copy.ts";
import { LayoutStore } from "./store.ts";

/** Where a workspace is, as `NAME` or `HOST:NAME` says. With no `home` it may be anywhere, and `LOCAL` is here. */
export interface WorkspaceName {
  name: string;
  home?: string;
}

export class Workspaces {
  /** This machine's come first. */
  all: LayoutStore[];
  onNotice: (text: string) => void = () => {};
  onReload: () => void = () => {};
  #savingOff: string | undefined;
  #seen = "";
  #isRefreshing = false;
  #hasNews = false;

  /** `main` is the default one, which also speaks for the hosts file. */
  constructor(readonly main: LayoutStore) {
    this.all = [];
    this.#keep(main);
    this.#findNew();
  }

  /** Those that have tabs. */
  get inUse(): LayoutStore[] {
    return this.all.filter(({ layout }) => layout.tabs.length > 0);
  }

  /** Why some edits are not saved, if they are not. */
  get saveFailure(): string | undefined {
    return this.all.find(({ saveFailure }) => saveFailure)?.saveFailure;
  }

  /** A change to any of them shows in a folder of one of these. */
  get watchedPaths(): string[] {
    const { folder, file } = this.main;
    return [file.path, `${workspacesFolder(folder)}/any`, `${homesFolder(folder)}/any`];
  }

  /** This run is to save nothing. Returns the first reason that there has been. */
  stopSaving(reason: string): string {
    this.#savingOff ??= reason;
    for (const store of this.all) store.savingOff ??= reason;
    return this.main.savingOff!;
  }

  parse(text: string): WorkspaceName {
    const cut = text.lastIndexOf(":"), name = checkWorkspaceName(text.slice(cut + 1).trim());
    return cut < 0 ? { name } : { name, home: this.homeFor(text.slice(0, cut)) };
  }

  /** The daemons of one machine share its workspaces. */
  homeFor(host: string): string {
    const { kind, line } = this.main.names.parse(host);
    return kind === "sock" ? LOCAL : line;
  }

  withKey(key: string | undefined): LayoutStore | undefined {
    return this.all.find((store) => store.key === key);
  }

  /** One that is empty does not exist. */
  find({ name, home }: WorkspaceName): LayoutStore | undefined {
    return this.inUse.find((store) =>
      store.name === name && (home ?? store.file.home ?? LOCAL) === (store.file.home ?? LOCAL)
    );
  }

  /** The workspace of that name and home. Its file is made by its first edit. */
  open({ name, home = LOCAL }: WorkspaceName): LayoutStore {
    const { folder, clock } = this.main;
    const file = home === LOCAL ? new LayoutFile(folder, name) : new HomeCopy(folder, name, home);
    const known = this.withKey(workspaceKey(file));
    if (!known?.layout.tabs.length && this.inUse.length >= MAX_WORKSPACES) {
      throw new MuxError(`the limit is ${MAX_WORKSPACES} workspaces`);
    }
    const store = known ?? this.#keep(new LayoutStore(folder, clock, file));
    if (!store.refusal || store === this.main || store.layout.tabs.length > 0) return store;
    const [what, cause] = store.describeRefusal();
    throw new MuxError(what, { status: BAD_INPUT, hint: cause });
  }

  /** Its name, with its home only where that is needed to tell which is meant. */
  labelOf(store: LayoutStore): string {
    const first = this.inUse.find(({ name }) => name === store.name) ?? store;
    return first === store ? store.name : store.key;
  }

  /** Takes in what others have written. */
  refresh(): void {
    this.#isRefreshing = true;
    try {
      for (const store of this.all) store.refresh();
      this.#findNew();
    } finally {
      this.#isRefreshing = false;
    }
    if (!this.#hasNews) return;
    this.#hasNews = false;
    this.onReload();
  }

  async saved(): Promise<void> {
    await Promise.all(this.all.map((store) => store.saved()));
  }

  close(): void {
    for (const store of this.all) store.close();
  }

  #findNew(): void {
    const { folder, clock, names, hostsFile } = this.main;
    const stamp = [workspacesFolder(folder), homesFolder(folder), hostsFile.path].map(stampOf)
      .join();
    if (this.#seen === (this.#seen = stamp)) return;
    this.all = this.all.filter(({ file: { home, path } }) =>
      !home || names.lines.includes(home) || !statOf(path)
    );
    for (const file of [...layoutFiles(folder), ...homeCopies(folder, names.lines)]) {
      if (this.withKey(workspaceKey(file))) continue;
      const store = this.#keep(new LayoutStore(folder, clock, file));
      if (store.refusal) this.onNotice(store.describeRefusal().join(" - "));
    }
    this.#hasNews = true;
  }

  #keep(store: LayoutStore): LayoutStore {
    store.savingOff ??= this.#savingOff;
    store.onNotice = (text) => this.onNotice(text);
    store.onReload = () => this.#isRefreshing ? this.#hasNews = true : this.onReload();
    this.all = [...this.all, store].sort((a, b) => +!!a.file.home - +!!b.file.home);
    return store;
  }
}

/** The last edit, if it has taken tabs out of a workspace, which is then not the one that undo is asked in. */
const Departure = v.object({ from: v.string(), movedTab: v.optional(v.string()) });
type Departure = v.InferOutput<typeof Departure>;

export function rememberDeparture(folder: string, departure: Departure): void {
  Deno.writeTextFileSync(`${folder}/departure.json`, JSON.stringify(departure), { mode: 0o600 });
}

export function takeDeparture(folder: string): Departure | undefined {
  const path = `${folder}/departure.json`;
  if (!statOf(path)) return undefined;
  const read = v.safeParse(v.pipe(v.string(), v.parseJson(), Departure), readText(path));
  removeQuietly(path);
  return read.success ? read.output : undefined;
}
