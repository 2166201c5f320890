/** A pane that shows a backend's session, or a plain shell, through an attach process in the local daemon. */

import { isCarriedApart, lastingProcessName } from "../../backends/attach_process.ts";
import type { Backends } from "../../backends/backends.ts";
import type { OwnHold } from "../../backends/closing/holders.ts";
import type { BackendSession } from "../../backends/contract.ts";
import {
  descriptorFor,
  leafOf,
  newDescriptor,
  newDescriptorId,
  ONCE_ENDED,
  PLAIN,
} from "../../backends/descriptors.ts";
import { REPORT_SEEN, reportedExit } from "../../backends/exit_report.ts";
import { Launcher } from "../../backends/launcher.ts";
import { backendNamed } from "../../backends/registry.ts";
import { SessionLocator } from "../../backends/session_locator.ts";
import {
  advance,
  DORMANT,
  type Effect,
  type Startup,
  type StartupEvent,
} from "../../backends/startup.ts";
import type { Descriptor } from "../../state/backend_store.ts";
import { preferencesFor } from "../../state/config.ts";
import type { Host } from "../../state/host.ts";
import { parseBackendLeaf } from "../../state/layout/text.ts";
import type { PaneNode } from "../../state/layout/tree.ts";
import { codeOf, messageOf, MuxError } from "../../system/errors.ts";
import { plainText } from "../../term/painting/dump.ts";
import { isSameSize, type Size } from "../../term/screen/cell.ts";
import { lastLine } from "../../wire/child.ts";
import type { Creation, DaemonNote, Result } from "../../wire/protocol.ts";
import { isMasterSuspect } from "../../wire/ssh/masters.ts";
import { cardFor, PANE_STATES } from "./backend_cards.ts";
import type { AttentionState } from "./flags.ts";
import { type Card, Pane, type PaneOwner } from "./pane.ts";
import type { PaneState } from "./status.ts";

type Outcome = StartupEvent | void;

/** The status of a Mosh or ET client that has ended without one from the host. It is ssh's. */
const TRANSPORT_FAILED = 255;

interface Exit {
  status: number;
  said: string;
}

/** Runs the start-up machine and saves what it decides. It connects when it is first shown. */
export class BackendPane extends Pane {
  /** The session whose directory a new one starts in. */
  beside: BackendSession | undefined;
  /** The session that it is attached to, as last listed. */
  session: BackendSession | undefined;
  descriptor: Descriptor | undefined;
  #startup: Startup = DORMANT;
  #isAnothers = false;
  #created: BackendSession | undefined;
  #process: { name: string; generation: number; reported?: Exit } | undefined;
  /** The size that its session had when a viewer who only watches attached to it. */
  #watchedSize: Size | undefined;
  #measuring: Promise<void> | undefined;
  readonly #locator: SessionLocator;
  readonly #launcher: Launcher;

  constructor(
    id: number,
    leaf: PaneNode,
    host: Host,
    owner: PaneOwner,
    readonly backends: Backends,
    /** Another machine may have made it, and has its descriptor then. */
    mayBeAnothers: boolean,
  ) {
    super(id, leaf, host, owner);
    const polled = (): void => void this.#run(this.#startup.generation, () => this.#hearPoll());
    this.#locator = new SessionLocator(backends, host, polled);
    this.#launcher = new Launcher(backends, host);
    try {
      this.descriptor = descriptorFor(backends.store, leaf, host);
    } catch (error) {
      const { kind, id } = parseBackendLeaf(leaf.session)!;
      this.#isAnothers = mayBeAnothers && kind !== PLAIN && !backends.store.find(id);
      this.#startup = {
        generation: 0,
        phase: { kind: "failed", reason: messageOf(error), final: true },
      };
    }
  }

  get state(): PaneState {
    const { kind } = this.#startup.phase;
    return kind === "attached" && !this.attachment?.open ? "connecting" : PANE_STATES[kind];
  }

  override get name(): string {
    const { kind, id } = parseBackendLeaf(this.leaf.session)!;
    return `${kind}:${kind !== PLAIN && this.descriptor?.name || id}`;
  }

  canShow({ host, session }: PaneNode): boolean {
    return host === this.leaf.host &&
      parseBackendLeaf(session)?.id === parseBackendLeaf(this.leaf.session)!.id;
  }

  get card(): Card | undefined {
    if (this.#isAnothers) {
      return {
        heading: `${this.name} was opened on another machine`,
        detail: "",
        enter: "attaches here too",
      };
    }
    return cardFor(
      this.#startup,
      this.name,
      this.owner.names.label(this.host.line),
      this.descriptor,
    );
  }

  /** Its part among those who hold its session. A broken link may have left its client there. */
  get hold(): OwnHold | undefined {
    const { descriptor, attachment, state } = this;
    if (!descriptor || !attachment || state === "detached" || state === "choosing") {
      return undefined;
    }
    return { descriptor, channel: attachment.channel };
  }

  /** A watcher who has typed, and so resized the session, leaves it at the size it was found at. */
  override hide(viewer: object): void {
    super.hide(viewer);
    const size = this.#watchedSize, { cols, lines } = this.mirror;
    if (!size || this.isShown || (size.cols === cols && size.rows === lines.length)) return;
    this.resizeTo(size);
  }

  /** The backend may have clients that mux knows nothing of. */
  override fit(): void {
    if (!this.descriptor?.reference || this.session?.clients === 1) super.fit();
  }

  /** A backend sizes its session by the client that spoke last, so a watcher's must have that size first. */
  override report(bytes: Uint8Array): void {
    if (!this.#isOnlyWatched) return super.report(bytes);
    this.#followSize().then(() => super.report(bytes));
  }

  override reportFocus(focused: boolean): void {
    if (!this.#isOnlyWatched) super.reportFocus(focused);
  }

  wake(): void {
    this.#send({ kind: "shown" });
  }

  revive(): Promise<void> {
    if (!this.#isAnothers) return Promise.resolve(this.#send({ kind: "enter" }));
    // With no reference, it chooses a session as a stranger would, and owns none.
    const { kind, id } = parseBackendLeaf(this.leaf.session)!, backend = backendNamed(kind).name;
    const preferences = {
      ...preferencesFor(this.owner.config, this.host),
      backend,
      persistence: true,
    };
    const made = newDescriptor(this.host, { ...preferences, on_connect: "ask" });
    if (!made) return Promise.reject(new MuxError("a backend needs an ssh host, or this machine"));
    this.backends.store.put(this.descriptor = { ...made, id });
    [this.#isAnothers, this.#startup] = [false, DORMANT];
    return Promise.resolve(this.wake());
  }

  override choose(generation: number, index: number): void {
    const { phase } = this.#startup, choice = phase.kind === "choosing" && phase.choices[index];
    if (!choice) return;
    this.#run(generation, () => {
      // Another wall may have answered its own chooser, and that reference must not be lost.
      this.descriptor = this.backends.store.find(this.descriptor!.id) ?? this.descriptor;
      this.#send({ kind: "chose", choice }, generation);
    });
  }

  rename(): Promise<void> {
    return Promise.reject(new MuxError("rename it with its own program; the pane follows"));
  }

  /** The explicit close: ends a managed session or a plain shell, and takes the pane away. */
  async end(confirmed: boolean): Promise<Result<"end">> {
    if (!this.descriptor) throw new MuxError("nothing ended - the pane has no session");
    // Another wall may have given it a session, or followed a rename.
    const saved = this.backends.store.find(this.descriptor.id) ?? this.descriptor;
    try {
      return await this.backends.end(
        { ...saved, name: this.descriptor.name },
        confirmed,
        this.hold,
      );
    } finally {
      this.descriptor.name = this.backends.store.find(saved.id)?.name ?? this.descriptor.name;
    }
  }

  /** The descriptor stays for as long as it leads anywhere. */
  override removed(): void {
    const { descriptor, state } = this;
    if (descriptor && !descriptor.reference && (!descriptor.carried || state === "failed")) {
      this.backends.discard(descriptor);
    }
  }

  override close(): void {
    this.#startup = { generation: this.#startup.generation + 1, phase: { kind: "over" } };
    super.close();
    this.#launcher.stopAsking();
    this.#locator.letGo();
  }

  protected override noted(note: DaemonNote): void {
    if (note.kind === "label") this.#announce(note);
    const process = this.#process!, descriptor = this.descriptor!;
    const isApart = isCarriedApart(descriptor, this.host);
    if (note.kind === "exited") {
      const status = isApart ? note.status || TRANSPORT_FAILED : note.status;
      return this.#exited(process.reported ?? { status, said: this.#lastLine });
    }
    const status = isApart && note.kind === "label"
      ? reportedExit(descriptor.id, note.title)
      : undefined;
    if (status === undefined) return super.noted(note);
    process.reported ??= { status, said: this.#lastLine };
    super.report(REPORT_SEEN);
  }

  protected override startingSize(asked: Size | undefined): Size {
    return asked ?? super.startingSize(asked);
  }

  get #isOnlyWatched(): boolean {
    return !this.claimsSize && this.session !== undefined && this.state === "live";
  }

  /** Keeps a watcher's client at the size that the others give the session. */
  #followSize(): Promise<void> {
    const own = { cols: this.mirror.cols, rows: this.mirror.lines.length };
    return this.#measuring ??= this.#locator.measure(this.session!, own).then((size) => {
      this.#measuring = undefined;
      if (!size || !this.#isOnlyWatched || isSameSize(size, own)) return;
      this.#watchedSize &&= size;
      this.resizeTo(size);
    });
  }

  get #lastLine(): string {
    return lastLine(this.mirror.lines.map(plainText).join("\n")) ?? "";
  }

  /** The local daemon was upgraded or has gone; only in the first case is the attach process still there. */
  protected override lost(): void {
    const { name, generation } = this.#process!;
    if (generation === this.#startup.generation) this.#run(generation, () => this.#resume(name));
  }

  #send(event: StartupEvent, generation: number = this.#startup.generation): void {
    if (!this.descriptor) return;
    const [next, effects] = advance(this.#startup, generation, event, this.descriptor);
    if (next === this.#startup) return;
    this.#startup = next;
    if (this.state !== "connecting" && this.state !== "live") {
      this.dropTyping(true);
      this.epoch++;
    }
    for (const effect of effects) this.#run(next.generation, () => this.#carryOut(effect));
    this.owner.changed();
  }

  /** Runs `work` for the phase `generation`, and passes on the event that comes of it. */
  async #run(generation: number, work: () => Outcome | Promise<Outcome>): Promise<void> {
    let event: Outcome;
    try {
      event = await work();
    } catch (error) {
      event = { kind: "failed", reason: messageOf(error) };
    }
    if (event) this.#send(event, generation);
  }

  #carryOut(effect: Effect): Outcome | Promise<Outcome> {
    switch (effect.kind) {
      case "look up":
        return this.#lookUp(effect.dial);
      case "create":
        return this.#create();
      case "attach":
        return this.#attachTo(effect.session);
      case "plain":
        this.#replaceReference({ onConnect: "plain", name: undefined });
        this.#watchedSize = undefined;
        this.#locator.letGo();
        return this.#launch();
      case "resume":
        if (this.descriptor!.reference) this.#locator.hold(this.descriptor!);
        return this.#resume(lastingProcessName(this.descriptor!));
      case "mark detached":
        return this.#save({ detached: true });
      case "clear reference":
        return this.#save(ONCE_ENDED);
      case "cancel":
        return this.#cancel();
      case "leave":
        return this.backends.discard(this.descriptor!);
    }
  }

  /** A descriptor that someone has closed meanwhile is not brought back. */
  #save(changes: Partial<Descriptor>): Promise<void> {
    this.descriptor = { ...this.descriptor!, ...changes };
    return this.backends.store.update(this.descriptor.id, changes);
  }

  /** A reference that is still good for something is kept, under another id. */
  #replaceReference(changes: Partial<Descriptor>): void {
    const old = this.descriptor!, { store } = this.backends;
    if (old.reference) {
      store.put({ ...old, id: newDescriptorId(), carried: undefined, askedFor: undefined });
    }
    const cleared = {
      reference: undefined,
      creation: undefined,
      mustChoose: undefined,
      askedFor: undefined,
      carried: undefined,
    };
    store.put(this.descriptor = { ...old, ...cleared, ...changes });
    const { session } = leafOf(this.descriptor!);
    if (session !== this.leaf.session) this.owner.bind([{ from: this.leaf, to: { session } }]);
  }

  async #lookUp(dial: boolean): Promise<StartupEvent> {
    const { generation } = this.#startup;
    const [lookup, current] = await this.#locator.lookUp(this.descriptor!, dial);
    if (generation === this.#startup.generation) this.descriptor = current;
    return { kind: "looked", lookup };
  }

  #hearPoll(): Outcome {
    const descriptor = this.descriptor!, { kind } = this.#startup.phase;
    if (kind === "unreachable" && this.#locator.reaches(descriptor)) {
      return { kind: "host returned" };
    }
    const isStranded = kind === "attached" && descriptor.reference &&
      descriptor.transport === "ssh" && isMasterSuspect(this.host.line) &&
      !this.#locator.reaches(descriptor);
    // Inside the user's master, the attach has no keep-alive of its own to end it.
    if (isStranded) return this.backends.endAttachProcess(this.#process!.name);
    if (kind !== "attached" || !descriptor.reference) return;
    const seen = this.#locator.sight(descriptor.reference, descriptor.name ?? "");
    if (seen === "gone") {
      this.backends.endAttachProcess(this.#process!.name);
      this.attachment?.detach();
      return this.#exited({ status: 1, said: "its session has gone" });
    }
    this.session = seen ?? this.session;
    if (this.isShown && this.#isOnlyWatched) this.#followSize();
    if (!seen || seen.name === descriptor.name) return;
    this.#save({ name: seen.name });
    this.owner.changed();
  }

  async #create(): Promise<StartupEvent> {
    const [session, reference] = await this.#locator.create(this.descriptor!, this.beside);
    this.#replaceReference({ reference, name: session.name });
    this.#created = session;
    return { kind: "created", session };
  }

  async #attachTo(session: BackendSession): Promise<void> {
    const [script, reference] = this.#locator.approach(session, this.descriptor!.reference);
    if (reference) this.#replaceReference({ reference });
    this.#save({ name: session.name, detached: undefined, askedFor: undefined });
    this.session = session;
    const { generation } = this.#startup;
    // The backend sizes a session by its clients, so a watcher's client has the session's size.
    const keepsSize = !this.claimsSize && session !== this.#created;
    const size = keepsSize ? await this.#locator.measure(session) : undefined;
    if (generation !== this.#startup.generation) return;
    this.#watchedSize = this.isShown && !isCarriedApart(this.descriptor!, this.host)
      ? size
      : undefined;
    await this.#launch(script, size);
  }

  /** Starts the attach process. One that outlives the wall is recorded first, so it never starts twice. */
  async #launch(script?: string, size?: Size): Promise<void> {
    const { generation } = this.#startup;
    const { name, creation } = await this.#launcher.prepare(this.descriptor!, script);
    if (generation !== this.#startup.generation) return;
    if (creation.attachProcess === "lasting") await this.#save({ carried: true });
    if (generation !== this.#startup.generation) return;
    if (script) this.#locator.hold(this.descriptor!);
    await this.#join(name, { ...creation, size });
  }

  async #resume(name: string): Promise<Outcome> {
    try {
      await this.#join(name);
    } catch (error) {
      if (!["no session", "no daemon"].includes(codeOf(error))) throw error;
      if (this.descriptor!.carried) return { kind: "process lost" };
      return { kind: "exited", status: 1, said: "the local daemon stopped" };
    }
  }

  async #join(name: string, create?: Partial<Creation>): Promise<void> {
    const { generation } = this.#startup;
    this.#process = { name, generation };
    const connection = await this.backends.localDaemon({ start: create !== undefined });
    if (generation !== this.#startup.generation) return;
    await this.attach(connection, { name }, create).ready;
    this.owner.changed();
  }

  #exited({ status, said }: Exit): void {
    if (status === 0) this.owner.finished(this);
    this.#launcher.stopAsking();
    this.#run(this.#process!.generation, () => {
      // A plain shell stays marked, so that it is never started again.
      if (this.descriptor!.reference) this.#save({ carried: undefined });
      return { kind: "exited", status, said };
    });
  }

  async #cancel(): Promise<void> {
    const { generation } = this.#startup;
    await this.#locator.letGo();
    if (generation !== this.#startup.generation) return;
    this.owner.notify("cancelled");
    if (this.descriptor!.reference) return;
    this.backends.cancelled = this.host.line;
    this.backends.discard(this.descriptor!);
  }

  /** The first label of an attachment is of what has already happened. */
  #announce({ state, message, mark }: AttentionState): void {
    const { attention: before, owner, leaf, name } = this;
    if (before.state === undefined) return;
    if (state !== before.state) owner.called(leaf, name, { event: "state", state, message });
    if (mark?.kind === "notify" && mark.text !== before.mark?.text) {
      owner.called(leaf, name, { event: "notify", message: mark.text });
    }
  }
}
