/** One workspace and the hosts file, as one wall sees them. An edit shows at once, and is saved behind it. */

import { type Clock, realClock, Timer } from "../../system/clock.ts";
import { codeOf, messageOf, MuxError } from "../../system/errors.ts";
import { stampOf, withLock } from "../files.ts";
import type { Host } from "../host.ts";
import { hostIdsPath } from "../host_ids.ts";
import { HostNames } from "../host_names.ts";
import { HostsFile } from "../hosts_file.ts";
import { type LayoutDocument, type LayoutStep, type Reading, workspaceKey } from "./document.ts";
import { applyEdits, type Binding, bindingsSince, type Edit } from "./edits.ts";
import { forgetHost, LayoutFile } from "./file.ts";
import { EMPTY_LAYOUT, type Layout } from "./layout.ts";
import { LayoutError } from "./text.ts";

/** How long the steps of a drag are gathered before they are saved. */
const GATHER_MS = 300;
const RETRY_MS = 1000;

export interface ChangeOptions {
  /** More of its kind are likely to follow, so it is saved late, and undone with them. */
  isPartial?: boolean;
  /** Undo passes over it. */
  isSilent?: boolean;
}

/** Keeps a wall's layout and the files in step, without undoing what others write. */
export class LayoutStore {
  readonly hostsFile: HostsFile;
  hosts: Host[];
  names: HostNames;
  /** The file's layout, with this wall's unsaved edits applied. */
  layout: Layout;
  /** There was a layout to load. */
  readonly existed: boolean = false;
  /** Why the file, as last read, is refused. */
  refusal: LayoutError | undefined;
  /** Why this run saves nothing; it then follows nothing either. */
  savingOff: string | undefined;
  /** Why the file lacks some of this wall's edits, for as long as it does. */
  saveFailure: string | undefined;
  #toldFailure: string | undefined;
  /** Told of each refusal and each save that does not happen. */
  onNotice: (text: string) => void = () => {};
  /** Told when the files may have brought in something that another has written. */
  onReload: () => void = () => {};
  /** The last layout that the file held, and the edits not yet in it. */
  #base: Layout = EMPTY_LAYOUT;
  #unsaved: (ChangeOptions & { edits: readonly Edit[] })[] = [];
  /** The text that was refused at the start: the only invalid text that a save may replace. */
  #replaceable: string | undefined;
  #isRejectedKept = false;
  #seen = "";
  #saving: Promise<void> | undefined;
  /** The file is being replaced, and may or may not hold the unsaved edits. */
  #isWriting = false;
  readonly #timer: Timer;

  /** Throws if the hosts file is bad. A bad layout only sets {@link refusal}. */
  constructor(
    readonly folder: string,
    readonly clock: Clock = realClock,
    readonly file: LayoutDocument = new LayoutFile(folder),
  ) {
    this.hostsFile = new HostsFile(folder);
    this.#timer = new Timer(() => this.saved(), clock);
    this.#seen = this.#stamp();
    this.hosts = this.hostsFile.load();
    this.names = new HostNames(this.hosts.map(({ line }) => line));
    try {
      const { text, layout } = this.#read();
      this.existed = layout !== undefined;
      if (this.refusal?.isNewer) this.savingOff = "a newer mux wrote the file";
      else if (this.refusal) this.#replaceable = text;
    } catch (error) {
      this.refusal = new LayoutError(messageOf(error), "the file is left as it is");
      this.savingOff = "the file cannot be read";
    }
    this.layout = this.#base;
  }

  get name(): string {
    return this.file.name;
  }

  /** `NAME`, or `HOST:NAME` if its home is elsewhere. */
  get key(): string {
    return workspaceKey(this.file);
  }

  /** The refusal, as the two lines that are shown for it. */
  describeRefusal(): string[] {
    const { refusal, file: { path } } = this;
    return refusal ? [`layout ignored (${path}): ${refusal.line}`, refusal.message] : [];
  }

  /** Applies `edits` as one step, and starts saving them. If that passes a limit, nothing changes. */
  change(edits: readonly Edit[], options: ChangeOptions = {}): void {
    this.layout = applyEdits(this.layout, edits);
    if (this.savingOff !== undefined) return;
    this.#unsaved.push({ edits, ...options });
    // Whoever edits is told again if it is not saved.
    if (!options.isSilent) this.#toldFailure = undefined;
    if (options.isPartial) this.#timer.set(GATHER_MS);
    else this.saved();
  }

  /** Saves what is waiting. It resolves when that is in the file, or {@link saveFailure} says why not. */
  saved(): Promise<void> {
    this.#timer.clear();
    if (this.#unsaved.length === 0 || this.savingOff !== undefined) return Promise.resolve();
    return this.#saving ??= this.#saveAll();
  }

  /** Takes in what others have written. */
  refresh(): void {
    if (this.#isWriting || this.#seen === (this.#seen = this.#stamp())) return;
    try {
      const text = this.savingOff === undefined ? this.#read().text : undefined;
      this.#loadHosts();
      if (text !== undefined && !this.refusal) this.#rebase();
      else if (text !== undefined && text !== this.#replaceable) {
        this.onNotice(this.saveFailure ?? this.describeRefusal().join(" - "));
      }
    } catch (error) {
      this.onNotice(messageOf(error));
    }
    this.onReload();
  }

  async recordHosts(lines: readonly string[]): Promise<void> {
    await withLock(this.folder, () => this.hostsFile.record(lines), this.clock);
    this.refresh();
  }

  /** Drops a host's panes, then its line, so that the layout never names a missing host. */
  async forget(line: string): Promise<void> {
    await this.saved();
    await forgetHost(this.folder, line);
    this.#base = applyEdits(this.#base, [{ do: "removeHost", line }]);
    this.layout = applyEdits(this.layout, [{ do: "removeHost", line }]);
    this.refresh();
  }

  /** Goes back to the layout before the last change, whoever made that. `prepare` is given that first. */
  async undo(prepare: (restored: Layout) => Promise<unknown>): Promise<void> {
    await this.saved();
    const hindrance = this.savingOff ?? this.saveFailure;
    if (hindrance !== undefined) throw new MuxError(`nothing undone - ${hindrance}`);
    let bindings: Binding[] = [];
    await this.file.goBack((restored) => {
      bindings = bindingsSince(restored, this.layout);
      return prepare(restored);
    }, this.clock);
    // A pane that a new session has taken meanwhile stays with that.
    if (bindings.length > 0) this.change([{ do: "bind", bindings }], { isSilent: true });
    this.refresh();
  }

  /** Tries no more saves by itself. */
  close(): void {
    this.#timer.clear();
  }

  #stamp(): string {
    return [this.file.path, this.hostsFile.path, hostIdsPath(this.folder)].map(stampOf).join();
  }

  #loadHosts(): void {
    this.hosts = this.hostsFile.load();
    this.names = new HostNames(this.hosts.map(({ line }) => line));
  }

  /** A missing file leaves the base as it is, so deleting it empties no wall. */
  #read(): Reading {
    const reading = this.file.read();
    this.refusal = reading.refusal;
    this.#base = reading.layout ?? this.#base;
    return reading;
  }

  /** The base after each unsaved edit. One that no longer has room is given up. */
  #steps(): LayoutStep[] {
    const steps: LayoutStep[] = [];
    let layout = this.#base, wasPartial = false;
    this.#unsaved = this.#unsaved.filter(({ edits, isSilent, isPartial = false }) => {
      try {
        layout = applyEdits(layout, edits);
      } catch (error) {
        this.onNotice(messageOf(error));
        return false;
      }
      const gathered = isPartial && wasPartial ? steps.pop()!.edits : undefined;
      wasPartial = isPartial;
      return steps.push({ layout, isSilent, edits: [...gathered ?? [], ...edits] });
    });
    return steps;
  }

  #rebase(): void {
    this.layout = this.#steps().at(-1)?.layout ?? this.#base;
  }

  async #saveAll(): Promise<void> {
    try {
      do await withLock(this.folder, () => this.#save(), this.clock); while (
        this.#unsaved.some(({ isPartial }) => !isPartial)
      );
      this.saveFailure = this.#toldFailure = undefined;
      if (this.#unsaved.length > 0) this.#timer.ensure(GATHER_MS);
    } catch (error) {
      const failure = this.saveFailure = `layout not saved: ${messageOf(error)}`;
      if (this.#toldFailure !== (this.#toldFailure = failure)) this.onNotice(failure);
      this.#timer.set(RETRY_MS);
    }
    this.#saving = undefined;
    this.refresh();
  }

  async #save(): Promise<void> {
    if (this.savingOff !== undefined) return void (this.#unsaved = []);
    const reading = this.#read(), { refusal, text } = reading;
    if (refusal && text !== this.#replaceable) {
      throw new MuxError(`the file is now invalid, at: ${refusal.line}`);
    }
    const steps = this.#steps(), count = this.#unsaved.length;
    const layout = steps.at(-1)?.layout ?? this.#base;
    if (steps.length > 0 && layout.tabs.length + this.#base.tabs.length > 0) {
      this.#isWriting = true;
      try {
        if (refusal && !this.#isRejectedKept) await this.file.keepRejected();
        this.#isRejectedKept ||= refusal !== undefined;
        await this.file.write(reading, steps);
      } catch (error) {
        if (codeOf(error) === "changed") return await this.#save();
        throw error;
      } finally {
        this.#isWriting = false;
      }
      this.refusal = this.#replaceable = undefined;
    }
    this.#base = layout;
    this.#unsaved.splice(0, count);
    this.#seen = "";
  }
}
