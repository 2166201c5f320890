/** A pane that shows a session of a mux daemon, and follows its host's answers. */

import { checkSessionName, type Host, isSessionName } from "../../state/host.ts";
import type { Binding } from "../../state/layout/edits.ts";
import { parseBackendLeaf } from "../../state/layout/text.ts";
import { type PaneNode, type Recipe, sessionKey } from "../../state/layout/tree.ts";
import { delay, Timer } from "../../system/clock.ts";
import { codeOf, messageOf, MuxError } from "../../system/errors.ts";
import { Attachment } from "../../wire/attachment.ts";
import type { Connection } from "../../wire/connection.ts";
import { requestEnd } from "../../wire/end_request.ts";
import type { Link } from "../../wire/link.ts";
import type {
  Creation,
  DaemonNote,
  ListedSaved,
  Result,
  SessionInfo,
  SessionRef,
  Work,
} from "../../wire/protocol.ts";
import { sessionCalled, successorOf } from "./binding.ts";
import { type Card, Pane, type PaneOwner } from "./pane.ts";
import { goneCard, SavedScreen } from "./saved_screen.ts";
import {
  CONNECTING,
  type ListResult,
  nextStatus,
  type PaneState,
  type PaneStatus,
} from "./status.ts";

/** How long a pane whose attach was refused waits before it asks again. */
const REFUSED_RETRY_MS = 2000;

/** How `recipe` has a session start. */
export function creationOf({ cwd, run }: Recipe): Partial<Creation> {
  return { cwd, typed: run };
}

/** How a session that is started again gets its name. */
export function namingOf(name: string): Partial<Creation> {
  return { ifTaken: "rename", isAutomatic: /^\d+$/.test(name) };
}

function awayCard({ label, spelling }: Host & { kind: "away" }): Card {
  return spelling === undefined
    ? {
      heading: `this pane is on ${label}`,
      detail: "It is that machine's own, and keeps its place.",
    }
    : {
      heading: `${label} is not a host of this machine`,
      detail: `Another machine reaches it as ${spelling}.`,
      enter: "adds that host",
    };
}

export class SessionPane extends Pane {
  /** Its session is about to be created, so a list without it means nothing. */
  isAwaited = false;
  /** The host's list may be older than its leaf, and is believed only where that names its session. */
  isAheadOfList = true;
  #status: PaneStatus = CONNECTING;
  /** The session that it was last bound to, and the last name that it wrote for that. */
  #uid: string | undefined;
  #labelled = "";
  /** The run of a session that its last attachment is known to have reached. */
  #reached: { instance: string; id: number } | undefined;
  /** A list has lacked its name, so whatever has that name later is a new session. */
  #wasAbsent = false;
  /** Why the daemon would not have it attach. */
  #refusal = "";
  readonly #savedScreen = new SavedScreen(
    this.mirror,
    () => (this.owner.changed(), this.owner.painted(this)),
  );
  readonly #retry: Timer;
  #closed = false;

  constructor(id: number, leaf: PaneNode, readonly link: Link, owner: PaneOwner) {
    super(id, leaf, link.host, owner);
    this.#uid = leaf.uid;
    this.#retry = new Timer(() => this.onSessionList(), owner.clock);
  }

  get state(): PaneState {
    return this.#status.state;
  }

  override get info(): SessionInfo | undefined {
    const { uid, session } = this.leaf;
    if (uid !== undefined) return this.link.sessionWith(uid);
    const named = this.link.sessionNamed(session);
    return this.#wasAbsent && named?.isAutomatic ? undefined : named;
  }

  override get name(): string {
    return (this.info ?? this.#saved)?.name ?? this.leaf.session;
  }

  /** How its session starts afresh. A command that has not been allowed is only typed. */
  get recipe(): Partial<Creation> {
    const { cwd, run } = this.leaf;
    return this.owner.mayRun(this) ? creationOf(this.leaf) : { cwd, draft: run };
  }

  /** How to name its session to its daemon. */
  get ref(): SessionRef {
    return { name: this.name, uid: this.leaf.uid };
  }

  get card(): Card | undefined {
    const { state, link: { status }, leaf: { run } } = this;
    if (state === "gone") {
      return goneCard(
        this.name,
        this.#savedScreen.saved,
        run,
        this.owner.config.restore === undefined,
      );
    }
    if (this.host.kind === "away") return awayCard(this.host);
    if (state !== "unreachable") return undefined;
    if (status.kind !== "silent") {
      return { heading: `${this.name} cannot be shown`, detail: this.#refusal, enter: "tries now" };
    }
    const host = this.owner.names.label(this.host.line);
    return this.#needsInstall
      ? {
        heading: `${host} has an older mux`,
        detail: "Its sessions run on.",
        enter: "upgrades it",
      }
      : {
        heading: `${host} is unreachable`,
        detail: status.reason,
        enter: "dials now",
        offersRestore: status.code === "no daemon",
      };
  }

  override get work(): Work {
    return this.info ?? this.#saved?.outcome ?? {};
  }

  override removed(isSeen: boolean): void {
    if (isSeen && this.#saved?.outcome) {
      this.link.connection?.request("dismiss", this.ref).catch(() => {});
    }
  }

  override get isReadable(): boolean {
    return super.isReadable ||
      (this.#savedScreen.saved?.cols !== undefined && !!this.link.connection);
  }

  override historyAttachment(): Attachment {
    if (this.state !== "gone") return super.historyAttachment();
    const params = { ...this.ref, saved: true, output: "none", size: this.size } as const;
    return new Attachment(this.link.connection!, params);
  }

  canShow({ host, session }: PaneNode): boolean {
    return host === this.leaf.host && (this.host.kind === "away" || !parseBackendLeaf(session));
  }

  override follow(leaf: PaneNode): boolean {
    const { uid } = leaf, hasLostId = uid === undefined && this.leaf.uid !== undefined;
    const isOther = uid === undefined
      ? leaf.session !== this.leaf.session
      : uid !== (this.#uid ?? uid);
    if (isOther) {
      this.dropTyping(true);
      this.attachment?.detach();
      this.#savedScreen.forget();
      this.#status = CONNECTING;
      this.#reached = undefined;
      this.#wasAbsent = false;
      this.isTakenOver = uid !== undefined;
      this.epoch++;
    }
    this.leaf = leaf;
    this.#uid = isOther ? uid : uid ?? this.#uid;
    this.isAheadOfList ||= isOther || hasLostId;
    return isOther || hasLostId;
  }

  /** What the layout has to be told, given its host's list. `hasPane` is whether a session is on the wall. */
  binding(hasPane: (uid: string) => boolean): Binding | undefined {
    const { leaf, link: { status } } = this;
    if (status.kind !== "answered" || this.isAwaited || !this.#believesList) return undefined;
    const to = leaf.uid === undefined && !this.#wasAbsent
      ? sessionCalled(leaf.session, status.listing)
      : this.info ??
        (this.attachment?.open ? undefined : successorOf(leaf, status.listing, hasPane));
    this.#wasAbsent ||= !to;
    if (!to || !isSessionName(to.name)) return undefined;
    // Each name is written once, or two walls that hear at different times would undo each other.
    const isNews = this.#labelled !== (this.#labelled = to.name) && to.name !== leaf.session;
    return to.uid !== leaf.uid || isNews
      ? {
        from: leaf,
        to: { session: to.name, uid: to.uid },
        isSuccessor: leaf.uid !== undefined && to.uid !== leaf.uid,
      }
      : undefined;
  }

  /** Its host has answered, or failed to. */
  onSessionList(): void {
    const { link, link: { status } } = this;
    if (!this.owner.attaches || this.isAwaited || this.#closed) return;
    // An open attachment is better evidence than any list.
    if (this.attachment?.open || status.kind === "connecting") return;
    if (status.kind === "answered" && !this.#believesList) return;
    const [next, effect] = nextStatus(this.#status, this.#listResult());
    if (effect === "attach" && this.#retry.isSet) return;
    if (effect === "attach" && link.connection) this.#join(link.connection);
    else this.dropTyping(next.state !== "unreachable");
    this.#setStatus(next);
    this.#showSavedScreen();
    if (effect === "ask again") link.refresh();
    if (effect === "leave") this.owner.leave(this);
  }

  async revive(): Promise<void> {
    const { link } = this;
    try {
      if (this.host.kind === "away") {
        return this.host.spelling ? await this.owner.addHost(this.host) : undefined;
      }
      if (this.state === "gone") {
        // A launch command runs only if the card has named it.
        const restore = this.#savedScreen.saved?.launch ? "run" : "type";
        return await this.create({ ...this.recipe, ...namingOf(this.name), restore });
      }
      const needsInstall = this.#needsInstall;
      this.#retry.clear();
      this.#setStatus(CONNECTING);
      if (needsInstall) await this.owner.install(this.host);
      await link.open({ start: true, prompt: true });
      await link.refresh();
    } catch (error) {
      this.owner.notify(messageOf(error));
      this.onSessionList();
    }
  }

  /** Brings its session back with its command typed, and not run. */
  async restore(): Promise<void> {
    const { cwd, run } = this.leaf;
    try {
      await this.create({ cwd, draft: run, restore: "type", ...namingOf(this.name) });
    } finally {
      this.onSessionList();
    }
  }

  /** Ends its session, and starts another under the same id. */
  async respawn(creation: Partial<Creation>): Promise<void> {
    const { link, ref } = this, connection = await link.reach({ prompt: true });
    this.isAwaited = true;
    try {
      if (this.info) {
        await connection.request("end", { ...ref, confirmed: true, staysOnWall: true });
      }
      while (await link.refresh(), this.info) await delay(20, undefined, this.owner.clock);
      await connection.request("forget", ref).catch(() => {});
      this.epoch++;
      await this.create({ ...creation, ...namingOf(ref.name) });
    } finally {
      this.isAwaited = false;
    }
  }

  async rename(to: string): Promise<void> {
    const params = { ...this.ref, to: checkSessionName(to) };
    await (await this.link.open({ prompt: !this.owner.attaches })).request("rename", params);
    await this.link.refresh();
  }

  async end(confirmed: boolean): Promise<Result<"end">> {
    const { link, ref } = this;
    const connection = this.owner.attaches ? link.connection : await link.reach({ prompt: true });
    if (!connection) throw new MuxError("nothing ended - the host is unreachable");
    if (this.info || this.attachment?.open || !this.#saved) {
      return await requestEnd(connection, { ...ref, confirmed, own: this.attachment?.channel });
    }
    await connection.request("forget", ref);
    this.owner.leave(this);
    return { accepted: true, others: 0 };
  }

  /** Creates the session at this pane's size, starting the daemon if need be. */
  async create(creation: Partial<Creation>): Promise<void> {
    this.isAwaited = true;
    this.#setStatus(CONNECTING);
    try {
      const { link } = this;
      const connection = link.connection ?? await link.open({ start: true, prompt: true });
      if (this.#closed) throw new MuxError("its pane has been removed");
      const from = this.leaf, attachment = this.attach(connection, this.ref, creation);
      const { name, uid } = await this.#watch(attachment);
      if (this.#closed || sessionKey(this.leaf) !== sessionKey(from)) return;
      this.#uid = uid;
      this.#setStatus({ state: "live", leaving: false });
      if (uid !== from.uid || name !== from.session) {
        this.owner.bind([{ from, to: { session: name, uid } }]);
      }
    } finally {
      this.isAwaited = false;
      this.link.refresh();
    }
  }

  override close(): void {
    this.#closed = true;
    this.#retry.clear();
    this.#savedScreen.forget();
    super.close();
  }

  wake(): void {
    if (this.state === "connecting") this.onSessionList();
    else this.#showSavedScreen();
  }

  protected override isSameSession({ hello }: Connection): boolean {
    return this.#reached?.instance === hello.instance && this.#reached.id === this.info?.id;
  }

  protected override noted(note: DaemonNote): void {
    super.noted(note);
    if (note.kind === "exited") this.link.refresh();
  }

  get #saved(): ListedSaved | undefined {
    const { uid, session } = this.leaf;
    return this.link.saved.find((one) =>
      uid === undefined ? one.name === session : one.uid === uid
    );
  }

  get #believesList(): boolean {
    return !this.isAheadOfList || (this.leaf.uid !== undefined && this.info !== undefined);
  }

  get #needsInstall(): boolean {
    const { status } = this.link;
    return this.host.kind === "ssh" && status.kind === "silent" && status.code === "older";
  }

  #join(connection: Connection): void {
    if (this.#reached && !this.isSameSession(connection)) this.epoch++;
    const { name, uid } = this.info!;
    this.#uid = uid;
    this.#watch(this.attach(connection, { name, uid })).catch((error) => {
      if (codeOf(error) === "no session") this.link.refresh();
      else if (codeOf(error) !== "lost" && !this.#closed) {
        this.#refusal = messageOf(error);
        this.#retry.set(REFUSED_RETRY_MS);
        this.#setStatus({ state: "unreachable", leaving: false });
      }
    });
  }

  async #watch(attachment: Attachment): Promise<Result<"attach">> {
    const result = await attachment.ready;
    this.#reached = { instance: attachment.connection.hello.instance, id: result.id };
    return result;
  }

  #showSavedScreen(): void {
    const { link: { connection }, size } = this, saved = this.#saved;
    if (this.state !== "gone" || !connection) return;
    if (!saved) this.#savedScreen.forget();
    else if (this.isShown) this.#savedScreen.fetch(connection, saved, size!);
  }

  #listResult(): ListResult {
    const { status } = this.link;
    if (status.kind !== "answered") return "silent";
    if (this.info) return "listed";
    return status.listing.ended.some(({ uid }) => uid === this.leaf.uid) ? "ended" : "absent";
  }

  #setStatus(next: PaneStatus): void {
    const changed = next.state !== this.state;
    this.#status = next;
    if (next.state !== "gone") this.#savedScreen.forget();
    else {
      [this.attention, this.#reached] = [this.#saved?.outcome ?? {}, undefined];
      if (changed) this.epoch++;
    }
    if (changed) this.owner.changed();
  }
}
