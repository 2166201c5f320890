/** A pane that shows a session of a mux daemon, and follows its host's answers. */

import { checkSessionName, isSessionName } from "../../state/host.ts";
import type { Leaf, Recipe } from "../../state/layout/tree.ts";
import { Timer } from "../../system/clock.ts";
import { codeOf, messageOf, MuxError } from "../../system/errors.ts";
import { Attachment } from "../../wire/attachment.ts";
import type { Connection } from "../../wire/connection.ts";
import { requestEnd } from "../../wire/end_request.ts";
import type { Link } from "../../wire/link.ts";
import type { Creation, DaemonNote, Result, SessionInfo } from "../../wire/protocol.ts";
import type { SessionIdentity } from "../hosts/own_session.ts";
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

export class SessionPane extends Pane {
  /** The session that it last showed. */
  identity: SessionIdentity | undefined;
  /** Its session is about to be created, so a list without it means nothing. */
  isAwaited = false;
  #status: PaneStatus = CONNECTING;
  /** The id behind the current attachment, once the daemon has said. */
  #attachedId: number | undefined;
  /** The session that its last attachment is known to have reached. */
  #reached: SessionIdentity | undefined;
  /** Why the daemon would not have it attach. */
  #refusal = "";
  readonly #savedScreen = new SavedScreen(
    this.mirror,
    () => (this.owner.changed(), this.owner.painted(this)),
  );
  readonly #retry: Timer;
  #closed = false;

  constructor(id: number, leaf: Leaf, readonly link: Link, owner: PaneOwner) {
    super(id, leaf, link.host, owner);
    this.#retry = new Timer(() => this.onSessionList(), owner.clock);
  }

  get state(): PaneState {
    return this.#status.state;
  }

  override get info(): SessionInfo | undefined {
    return this.link.sessionNamed(this.name);
  }

  get card(): Card | undefined {
    const { state, link: { status }, leaf: { run } } = this;
    if (state === "gone") return goneCard(this.name, this.#savedScreen.saved, run);
    if (state !== "unreachable") return undefined;
    const heading = `${this.owner.names.label(this.host.line)} is unreachable`;
    return status.kind === "silent"
      ? { heading, detail: status.reason, enter: "dials now" }
      : { heading: `${this.name} cannot be shown`, detail: this.#refusal, enter: "tries now" };
  }

  override get isReadable(): boolean {
    return super.isReadable ||
      (this.#savedScreen.saved?.cols !== undefined && !!this.link.connection);
  }

  override companion(): Attachment {
    if (this.state !== "gone") return super.companion();
    return new Attachment(this.link.connection!, {
      name: this.name,
      saved: true,
      output: "none",
      size: this.size,
    });
  }

  /** What the host calls its session now, which the layout may not have caught up with. */
  get listedName(): string | undefined {
    const { link, info } = this, id = this.attachment?.open ? this.#attachedId : undefined;
    if (id === undefined) return link.sessionOnceNamed(this.name)?.name;
    return (info?.id === id ? info : link.sessions.find((session) => session.id === id))?.name;
  }

  /** Its host has answered, or failed to. */
  onSessionList(): void {
    if (!this.owner.attaches || this.isAwaited || this.#closed) return;
    this.#followRename();
    // An open attachment is better evidence than any list.
    if (this.#closed || this.attachment?.open || this.link.status.kind === "connecting") return;
    const [next, effect] = nextStatus(this.#status, this.#listResult());
    if (effect === "attach" && this.#retry.isSet) return;
    if (effect === "attach" && this.link.connection) {
      // It may exit before the attach gets there, which is an end all the same.
      this.identity = { instance: this.link.connection.hello.instance, id: this.info!.id };
      this.#join(this.link.connection);
    } else this.forgetTyping();
    this.#setStatus(next);
    this.#showSavedScreen();
    if (effect === "ask again") this.link.refresh();
    if (effect === "leave") this.owner.leave(this);
  }

  async revive(): Promise<void> {
    const { link, link: { status } } = this;
    try {
      // A launch command runs only if the card has named it.
      const restore = this.#savedScreen.saved?.launch ? "run" : "type";
      if (this.state === "gone") return await this.create({ ...creationOf(this.leaf), restore });
      this.#retry.clear();
      this.#setStatus(CONNECTING);
      await link.open({ start: true, prompt: true });
      await link.refresh();
      if (
        status.kind === "silent" && status.code === "no daemon" &&
        link.savedNames.includes(this.name) && this.state as PaneState === "gone"
      ) await this.restore();
    } catch (error) {
      if (codeOf(error) !== "exists") this.owner.notify(messageOf(error));
      this.onSessionList();
    }
  }

  /** Brings its session back with its command typed, and not run. */
  async restore(how: "type" | "undo" = "type"): Promise<void> {
    const { cwd, run } = this.leaf;
    try {
      await this.create({ cwd, draft: run, restore: how, orJoin: true });
    } finally {
      this.onSessionList();
    }
  }

  async rename(to: string): Promise<void> {
    const params = { name: this.name, to: checkSessionName(to) };
    await (await this.link.open({})).request("rename", params);
    await this.link.refresh();
  }

  async end(confirmed: boolean): Promise<Result<"end">> {
    const { connection } = this.link;
    if (!connection) throw new MuxError("nothing ended - the host is unreachable");
    if (this.#savedScreen.saved) {
      await connection.request("forget", { name: this.name });
      this.owner.leave(this);
      return { accepted: true, others: 0 };
    }
    return await requestEnd(connection, {
      name: this.name,
      confirmed,
      own: this.attachment?.channel,
    });
  }

  /** Creates the session at this pane's size, starting the daemon if need be. */
  async create(creation: Partial<Creation>): Promise<void> {
    if (this.#closed) return;
    this.isAwaited = true;
    this.#setStatus(CONNECTING);
    try {
      const link = this.link;
      const connection = link.connection ?? await link.open({ start: true, prompt: true });
      if (this.#closed) return;
      await this.#watch(this.attach(connection, this.name, creation));
      this.#setStatus({ state: "live", leaving: false });
      link.refresh();
    } finally {
      this.isAwaited = false;
    }
  }

  /** Another wall has taken its name first, so what was typed here was not meant for that session. */
  disown(): void {
    this.isAwaited = false;
    this.forgetTyping();
    this.onSessionList();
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

  protected override get sessionName(): string {
    return this.listedName ?? this.name;
  }

  protected override isSameSession({ hello }: Connection): boolean {
    return this.#reached?.instance === hello.instance && this.#reached.id === this.info?.id;
  }

  protected override attachAgain(connection: Connection): void {
    this.#join(connection);
  }

  protected override noted(note: DaemonNote): void {
    if (note.kind === "exited") this.link.refresh();
    else super.noted(note);
  }

  #join(connection: Connection): void {
    this.#watch(this.attach(connection, this.name)).catch((error) => {
      if (codeOf(error) === "no session") this.link.refresh();
      else if (codeOf(error) !== "lost" && !this.#closed) {
        this.#refusal = messageOf(error);
        this.#retry.set(REFUSED_RETRY_MS);
        this.#setStatus({ state: "unreachable", leaving: false });
      }
    });
  }

  async #watch(attachment: Attachment): Promise<void> {
    this.#attachedId = undefined;
    const { id } = await attachment.ready;
    this.#attachedId = id;
    this.#reached = this.identity = { instance: attachment.connection.hello.instance, id };
  }

  #followRename(): void {
    const name = this.listedName;
    if (name === undefined || name === this.name || !isSessionName(name)) return;
    const isReused = this.info !== undefined, rival = this.owner.siblingOf(this, name);
    // Both names are in the tab and in use, so each pane attaches again by its name.
    if (rival && isReused) return this.attachment?.detach();
    const rivalMovesFirst = rival instanceof SessionPane && rival.attachment?.open &&
      rival.#attachedId !== this.link.sessionNamed(name)!.id;
    if (!rivalMovesFirst) this.owner.renamed(this, name);
  }

  #showSavedScreen(): void {
    const { link: { connection, savedNames }, name, size } = this;
    if (this.state !== "gone" || !connection) return;
    if (savedNames.includes(name)) {
      if (this.isShown) {
        this.#savedScreen.fetch(connection, name, size!);
      }
    } else this.#savedScreen.forget();
  }

  #listResult(): ListResult {
    const { link: { status }, identity } = this;
    if (status.kind !== "answered") return "silent";
    if (this.info) return "listed";
    const ended = identity?.instance === status.instance &&
      status.listing.ended.includes(identity.id);
    return ended ? "ended" : "absent";
  }

  #setStatus(next: PaneStatus): void {
    const changed = next.state !== this.state;
    this.#status = next;
    if (next.state === "gone") this.attention = {};
    else this.#savedScreen.forget();
    if (changed) this.owner.changed();
  }
}
