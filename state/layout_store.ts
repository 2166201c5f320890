/** The layout and hosts files as one wall sees them: loaded once, then changed and followed. */

import { messageOf, MuxError } from "../system/errors.ts";
import { BackendStore } from "./backend_store.ts";
import { readBytes, readText, replaceFile, withLock } from "./files.ts";
import type { Host } from "./host.ts";
import { HostsFile } from "./hosts_file.ts";
import {
  EMPTY_LAYOUT,
  formatLayout,
  type Layout,
  LayoutError,
  parseLayout,
} from "./layout_text.ts";
import { leavesOf, MAX_PANES, removePanes, type Tree } from "./tree.ts";

/** One change. It is applied to whatever the file holds at the time, so it names panes by key. */
export type Edit = (tree: Tree) => Tree;

/** `tree`, if the loader would take that many panes. */
export function checkRoom(tree: Tree): Tree {
  if (leavesOf(tree).length <= MAX_PANES) return tree;
  throw new MuxError(`the wall is full: the limit is ${MAX_PANES} panes`, { code: "WallFull" });
}

function apply(tree: Tree, edits: readonly Edit[]): Tree {
  return checkRoom(edits.reduce((edited, edit) => edit(edited), tree));
}

/** Keeps a wall's tree and the files in step, without undoing what others write. */
export class LayoutStore {
  readonly hostsFile: HostsFile;
  readonly path: string;
  hosts: Host[];
  /** The file's layout, with this wall's unsaved edits applied. */
  layout: Layout = EMPTY_LAYOUT;
  /** There was a layout to load. */
  readonly existed: boolean = false;
  /** Why the file, as last read, is refused. */
  refusal: LayoutError | undefined;
  /** Why this run saves nothing; it then follows nothing either. */
  savingOff: string | undefined;
  /** Why the file lacks some of this wall's edits, for as long as it does. */
  saveFailure: string | undefined;
  /** Told of each refusal and each save that does not happen. */
  onNotice: (text: string) => void = () => {};
  /** The last layout that the file held, and the edits not yet in it. */
  #base: Layout = EMPTY_LAYOUT;
  #unsaved: Edit[] = [];
  /** The text that was refused at the start: the only invalid text that a save may replace. */
  #replaceable: string | undefined;
  #isRejectedKept = false;
  #seen = "";

  /** Throws if the hosts file is bad. A bad layout only sets {@link refusal}. */
  constructor(readonly folder: string) {
    this.hostsFile = new HostsFile(folder);
    this.path = `${folder}/layout`;
    this.hosts = this.hostsFile.load();
    try {
      const text = readText(this.path);
      this.existed = this.#read(text);
      if (this.refusal?.isNewer) this.savingOff = "a newer mux wrote the file";
      else if (this.refusal) this.#replaceable = text;
    } catch (error) {
      this.refusal = new LayoutError(messageOf(error), "the file is left as it is");
      this.savingOff = "the file cannot be read";
    }
    this.layout = this.#base;
  }

  /** The refusal, as the two lines that are shown for it. */
  describeRefusal(): string[] {
    const { refusal, path } = this;
    return refusal ? [`layout ignored (${path}): ${refusal.line}`, refusal.message] : [];
  }

  /** Applies and saves `edit`. If it throws, or would make too many panes, nothing changes. */
  change(edit: Edit, focus: string = this.layout.focus): void {
    const edited = { ...this.layout, tree: apply(this.layout.tree, [edit]), focus };
    if (this.savingOff !== undefined) {
      this.layout = edited;
      return;
    }
    try {
      withLock(this.folder, () => this.#save([...this.#unsaved, edit], focus));
    } catch (error) {
      if (error instanceof MuxError && error.code === "WallFull") throw error;
      this.layout = edited;
      this.#unsaved.push(edit);
      this.saveFailure = `layout not saved: ${messageOf(error)}`;
      this.onNotice(this.saveFailure);
    }
  }

  /** Runs `action` while no other wall can save. If there is no lock to be had, its save says so. */
  exclusively<T>(action: () => T): T {
    let began = false;
    try {
      return withLock(this.folder, () => (began = true, action()));
    } catch (error) {
      if (began) throw error;
      return action();
    }
  }

  /** Drops a host's panes, then its line, so that the layout never names a missing host. */
  forget(line: string): void {
    withLock(this.folder, () => {
      this.change((tree) => removePanes(tree, (leaf) => leaf.host === line));
      // A wall that saves nothing must still not orphan the file's panes.
      forgetHost(this.folder, line);
    });
    this.hosts = this.hostsFile.load();
  }

  /** Takes in what others have written, and retries a failed save. False if nothing has changed. */
  refresh(): boolean {
    const stamp = [this.path, this.hostsFile.path].map(stampOf).join();
    if (stamp === this.#seen) return this.#saveAgain();
    this.#seen = stamp;
    try {
      // The layout first: a host is recorded before its leaf.
      const text = readText(this.path);
      this.hosts = this.hostsFile.load();
      if (this.savingOff !== undefined) return true;
      this.#read(text);
      if (!this.refusal) {
        const { focus } = this.#unsaved.length > 0 ? this.layout : this.#base;
        this.layout = { ...this.#base, tree: apply(this.#base.tree, this.#unsaved), focus };
        this.#saveAgain();
      } else if (text !== this.#replaceable) this.onNotice(this.describeRefusal().join(" - "));
    } catch (error) {
      this.onNotice(messageOf(error));
    }
    return true;
  }

  /** It has no notice and never waits for the lock, since it comes round again and again. */
  #saveAgain(): boolean {
    if (this.#unsaved.length === 0 || this.savingOff !== undefined) return false;
    try {
      withLock(this.folder, () => this.#save(this.#unsaved, this.layout.focus), 0);
      return true;
    } catch {
      return false;
    }
  }

  /** Parses `text` into the base. A missing file leaves the base, so deleting it empties no wall. */
  #read(text: string): boolean {
    this.refusal = undefined;
    try {
      const layout = parseLayout(text, new Set(this.hostsFile.lines()));
      if (layout) this.#base = layout;
      return layout !== undefined;
    } catch (error) {
      if (!(error instanceof LayoutError)) throw error;
      this.refusal = error;
      return false;
    }
  }

  #save(edits: Edit[], focus: string): void {
    const text = readText(this.path);
    this.#read(text);
    if (this.refusal && text !== this.#replaceable) {
      throw new MuxError(`the file is now invalid, at: ${this.refusal.line}`);
    }
    const layout = { ...this.#base, tree: apply(this.#base.tree, edits), focus };
    if (layout.tree || this.#base.tree) {
      if (this.refusal && !this.#isRejectedKept) this.#keepRejected();
      this.hostsFile.record(leavesOf(layout.tree).map((leaf) => leaf.host));
      const formatted = formatLayout(layout);
      // A hand-written file keeps its own spelling until something in it changes.
      const unchanged = !this.refusal && text.trim() !== "" &&
        formatted === formatLayout(this.#base);
      if (!unchanged) replaceFile(this.path, formatted);
      this.refusal = this.#replaceable = undefined;
      this.#seen = "";
    }
    this.layout = this.#base = layout;
    this.#unsaved = [];
    this.saveFailure = undefined;
  }

  #keepRejected(): void {
    const bytes = readBytes(this.path)!;
    let copy = `${this.path}.rejected`;
    for (let number = 1; stampOf(copy) !== ""; number++) copy = `${this.path}.rejected.${number}`;
    replaceFile(copy, bytes);
    this.#isRejectedKept = true;
  }
}

function stampOf(path: string): string {
  try {
    const { ino, size, mtime, ctime } = Deno.statSync(path);
    return `${ino} ${size} ${mtime?.getTime()} ${ctime?.getTime()}`;
  } catch {
    return "";
  }
}

/** Removes a line, good or bad, from the hosts file, and its panes from a readable layout. */
export function forgetHost(folder: string, line: string): void {
  const hostsFile = new HostsFile(folder), path = `${folder}/layout`;
  withLock(folder, () => {
    let layout: Layout | undefined;
    try {
      layout = parseLayout(readText(path), new Set(hostsFile.lines()));
    } catch { /* An unreadable layout is left for its owner to mend. */ }
    if (layout && leavesOf(layout.tree).some((leaf) => leaf.host === line)) {
      const tree = removePanes(layout.tree, (leaf) => leaf.host === line);
      replaceFile(path, formatLayout({ ...layout, tree }));
    }
    hostsFile.remove(line);
    try {
      new BackendStore(folder).forgetHost(line);
    } catch { /* So is an unreadable workspaces.json. */ }
  });
}
