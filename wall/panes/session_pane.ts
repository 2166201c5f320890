/** A pane that shows a session of a mux daemon, graded by its host's answers. */

import { checkSessionName, hostLabel, isSessionName } from "../../state/host.ts";
import { keyOf, type Leaf } from "../../state/tree.ts";
import { messageOf } from "../../system/errors.ts";
import type { Attachment } from "../../wire/attachment.ts";
import type { Link } from "../../wire/link.ts";
import type { Creation, DaemonNote } from "../../wire/protocol.ts";
import { type Card, Seat, type SeatOwner } from "./pane.ts";
import { type Finding, type Grade, grade, type PaneState, UNGRADED } from "./status.ts";

/** One session of one daemon, whatever it is called and however the daemon is reached. */
export interface SessionIdentity {
  instance: string;
  id: number;
}

/** A seat on a daemon's session. */
export class SessionSeat extends Seat {
  #grade: Grade = UNGRADED;
  /** The session it last showed. */
  #shown: SessionIdentity | undefined;
  /** The id behind the current attachment, once the daemon has said. */
  #attachedId: number | undefined;
  #creating = false;
  #closed = false;

  constructor(leaf: Leaf, readonly link: Link, owner: SeatOwner) {
    super(leaf, link.host, owner);
  }

  get state(): PaneState {
    return this.#grade.state;
  }

  get card(): Card | undefined {
    const { state, link: { status } } = this;
    if (state === "gone") {
      return { heading: `${this.name} is gone`, detail: "", enter: "starts it again" };
    }
    if (state !== "unreachable") return undefined;
    const detail = status.kind === "silent" ? status.reason : "";
    return { heading: `${hostLabel(this.host)} is unreachable`, detail, enter: "dials now" };
  }

  /** Its host has answered, or failed to. */
  hear(): void {
    if (!this.#creating) this.#followRename();
    if (this.#closed) return;
    // An open attachment is better evidence than any list.
    if (this.attachment?.open || this.#creating || this.link.status.kind === "connecting") return;
    const [next, effect] = grade(this.#grade, this.#find());
    if (effect === "attach" && this.link.connection) {
      this.#watch(this.attach(this.link.connection, this.name)).catch(() => {});
    } else this.forgetTyping();
    this.#setGrade(next);
    if (effect === "ask again") this.link.poll();
    if (effect === "leave") this.owner.leave(this);
  }

  async revive(): Promise<void> {
    try {
      if (this.state === "gone") return await this.create({ orJoin: true });
      this.#setGrade(UNGRADED);
      await this.link.open({ start: true, prompt: true });
    } catch (error) {
      this.owner.notify(messageOf(error));
      this.hear();
    }
  }

  async rename(to: string): Promise<void> {
    const params = { name: this.name, to: checkSessionName(to) };
    await (await this.link.open({})).request("rename", params);
    await this.link.poll();
  }

  /** Creates the session at this pane's size, starting the daemon if need be. */
  async create(creation: Omit<Creation, "size">): Promise<void> {
    if (this.#closed) return;
    this.#creating = true;
    this.#setGrade(UNGRADED);
    try {
      const link = this.link;
      const connection = link.connection ?? await link.open({ start: true, prompt: true });
      if (this.#closed) return;
      await this.#watch(this.attach(connection, this.name, creation));
      this.#setGrade({ state: "live", leaving: false });
      link.poll();
    } finally {
      this.#creating = false;
    }
  }

  override close(): void {
    this.#closed = true;
    super.close();
  }

  protected override noted(note: DaemonNote): void {
    if (note.kind === "exited") this.link.poll();
    else super.noted(note);
  }

  async #watch(attachment: Attachment): Promise<void> {
    this.#attachedId = undefined;
    const { id } = await attachment.ready;
    this.#attachedId = id;
    this.#shown = { instance: attachment.connection.hello.instance, id };
  }

  #followRename(): void {
    const { sessions } = this.link, attached = this.attachment?.open && this.#attachedId;
    const session = attached
      ? sessions.find(({ id }) => id === attached)
      : sessions.find(({ former }) => former?.includes(this.name));
    if (!session || session.name === this.name || !isSessionName(session.name)) return;
    const isReused = sessions.some(({ name }) => name === this.name);
    const rival = this.owner.seats.get(keyOf({ ...this.leaf, session: session.name }));
    // Both names are on the wall and in use, so each pane attaches again by its name.
    if (rival && isReused) return this.attachment?.detach();
    const rivalMovesFirst = rival instanceof SessionSeat && rival.attachment?.open &&
      rival.#attachedId !== session.id;
    if (!rivalMovesFirst) this.owner.renamed(this, session.name, isReused);
  }

  #find(): Finding {
    const status = this.link.status, shown = this.#shown;
    if (status.kind !== "answered") return "silent";
    if (status.listing.sessions.some((session) => session.name === this.name)) return "listed";
    const ended = shown?.instance === status.instance && status.listing.ended.includes(shown.id);
    return ended ? "ended" : "absent";
  }

  #setGrade(next: Grade): void {
    const changed = next.state !== this.state;
    this.#grade = next;
    if (changed) this.owner.changed(this);
  }
}
