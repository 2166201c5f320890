/** A standing connection to one host: dialled, told of its sessions, and redialled. */

import type { Host } from "../state/host.ts";
import { type Clock, Timer, within } from "../system/clock.ts";
import { codeOf, messageOf, MuxError } from "../system/errors.ts";
import type { Connection } from "./connection.ts";
import type {
  DaemonNote,
  EventPlace,
  ListedSaved,
  Listing,
  PastSession,
  Result,
  SavedInfo,
  SessionEvent,
  SessionInfo,
} from "./protocol.ts";
import type { Prompting } from "./question.ts";

/** How often a host that cannot tell of its changes is asked. */
export const POLL_MS = 1000;
const FIRST_RETRY_MS = 100;
const WAKING_MS = 700;
/** A connection that breaks sooner counts as a failed dial, whatever it has answered. */
const STEADY_MS = 1000;
/** A socket costs nothing to try; a login does, and one that was refused may get us banned. */
const LONGEST_RETRY_MS = { sock: 1000, remote: 8000, refused: 120_000 };

/** The host's last word. */
export type HostStatus =
  | { kind: "connecting" }
  | { kind: "answered"; listing: Listing; instance: string; version: string }
  | { kind: "silent"; reason: string; code: string };

/** What a dial is allowed to do. */
export interface Intent {
  /** Start the daemon. */
  start?: boolean;
  /** Ask the user for a password or a confirmation, and upgrade an older daemon. A poll does neither. */
  prompt?: boolean;
}

/** How a wall logs in. */
export interface Logins {
  /** Its logins stay open, and are offered to scripts. */
  readonly sharesLogin: boolean;
  /** Where a dial that is allowed to ask does so. */
  promptingFor(host: Host): Prompting;
  forwardsAgent(host: Host): boolean;
}

/** For those who have nobody to ask. */
export const UNATTENDED: Logins = {
  sharesLogin: false,
  promptingFor: () => "never",
  forwardsAgent: () => false,
};

/** Whether another dial would fail as one with `code` has, until a person does something. */
export function isFutile(code: string): boolean {
  return ["refused", "no mux", "older", "outdated", "not upgraded"].includes(code);
}

/** How long to wait after `failures` dials in a row have failed, the last with `code`. */
export function retryWait(host: Host, code: string, failures: number): number {
  const kind = host.kind === "sock" && code !== "not upgraded"
    ? "sock"
    : isFutile(code)
    ? "refused"
    : "remote";
  const wait = (kind === "refused" ? 100 : 1) * FIRST_RETRY_MS * 2 ** failures;
  return Math.min(wait, LONGEST_RETRY_MS[kind]);
}

/** `listing`, after what a daemon has pushed. */
function applyChanges(
  listing: Listing | undefined,
  note: DaemonNote & { kind: "listed" },
): Listing {
  const byId = new Map(
    (note.whole ? [] : listing?.sessions)?.map((session) => [session.id, session]),
  );
  for (const id of note.removed) byId.delete(id);
  for (const session of note.sessions) byId.set(session.id, session);
  const ended = note.ended ?? listing?.ended ?? [];
  return {
    revision: note.revision,
    sessions: [...byId.values()],
    ended,
    saved: note.saved ?? listing?.saved ?? [],
  };
}

/** Opens a connection. */
export type Dialler = (host: Host, intent: Intent, signal: AbortSignal) => Promise<Connection>;

/** What a link needs from its wall. */
export interface LinkOwner {
  readonly dial: Dialler;
  readonly clock: Clock;
  /** A host with panes may prompt when it is dialled; one that is only polled may not. */
  hasPanes(link: Link): boolean;
  /** Called with every answer; `changed` is false when it repeats the last. */
  onSessionList(link: Link, changed: boolean): void;
  onEvent?(link: Link, event: SessionEvent): void;
  /** So many events came while the link was down, and are no longer kept. */
  onMissed?(link: Link, count: number | undefined): void;
  /** It tells a person of events. */
  readonly isWall?: boolean;
  /** Any other note that is about no attachment. */
  onNote?(link: Link, note: DaemonNote): void;
}

interface Attempt {
  intent: Intent;
  abort: AbortController;
  outcome: Promise<Connection>;
}

/** Each list is indexed once, since every pane of its host looks itself up in it. */
const BY_UID = new WeakMap<SessionInfo[], Map<string, SessionInfo>>();

const NONE: readonly ListedSaved[] = [];

/** One host. */
export class Link {
  status: HostStatus = { kind: "connecting" };
  connection: Connection | undefined;
  #attempt: Attempt | undefined;
  #failures = 0;
  #lastEvent: EventPlace | undefined;
  #watched: Connection | undefined;
  #described: { saved: readonly PastSession[]; sessions: SavedInfo[] } | undefined;
  #asking: Promise<void> | undefined;
  #askingAgain: Promise<void> | undefined;
  readonly #timer: Timer;
  #closed = false;

  constructor(readonly host: Host, readonly owner: LinkOwner) {
    this.#timer = new Timer(() => this.#retry(), owner.clock);
  }

  /** The sessions of the last answer. */
  get sessions(): Listing["sessions"] {
    return this.status.kind === "answered" ? this.status.listing.sessions : [];
  }

  /** The sessions that are saved and not running. */
  get saved(): readonly ListedSaved[] {
    return this.status.kind === "answered" ? this.status.listing.saved : NONE;
  }

  /** Those sessions, as far as they are known. The host is asked for the rest, and the owner hears when it answers. */
  describeSaved(): SavedInfo[] {
    const { saved } = this;
    if (this.#described?.saved === saved) return this.#described.sessions;
    const known = new Map(this.#described?.sessions.map((one) => [one.uid, one]));
    const described = this.#described = {
      saved,
      sessions: saved.map((one): SavedInfo => ({ savedAt: 0, ...known.get(one.uid), ...one })),
    };
    if (saved.length === 0) return [];
    this.connection?.request("saved", {}).then(({ sessions }) => {
      described.sessions = sessions;
      this.owner.onSessionList(this, true);
    }, () => {});
    return described.sessions;
  }

  sessionNamed(name: string): SessionInfo | undefined {
    return this.sessions.find((session) => session.name === name);
  }

  sessionWith(uid: string): SessionInfo | undefined {
    const index = (sessions: SessionInfo[]): Map<string, SessionInfo> =>
      new Map(sessions.map((session) => [session.uid, session]));
    return BY_UID.getOrInsertComputed(this.sessions, index).get(uid);
  }

  /** Dials if need be, and resolves once the host has listed its sessions. */
  async reach(intent: Intent): Promise<Connection> {
    const connection = await this.open(intent);
    if (this.status.kind !== "answered") await (this.#asking ?? this.refresh());
    return connection;
  }

  /** Begins dialling after `ms`, unless it has begun. */
  start(ms: number): void {
    if (!this.started) this.#timer.set(ms);
  }

  get started(): boolean {
    return this.#timer.isSet || this.status.kind !== "connecting" ||
      Boolean(this.connection ?? this.#attempt);
  }

  /** The host was reached, but has no mux to run. */
  get lacksMux(): boolean {
    return this.status.kind === "silent" && this.status.code === "no mux";
  }

  /** The connection, dialling at once if there is none. */
  open(intent: Intent): Promise<Connection> {
    if (this.#closed) return Promise.reject(new MuxError("closed"));
    if (this.connection) return Promise.resolve(this.connection);
    const running = this.#attempt;
    const suffices = running &&
      (!intent.start || running.intent.start || this.host.kind !== "sock") &&
      (!intent.prompt || running.intent.prompt);
    if (suffices) return running.outcome;
    this.#timer.clear();
    running?.abort.abort(new MuxError("replaced by another dial"));
    const abort = new AbortController();
    const outcome = this.owner.dial(this.host, intent, abort.signal).then((connection) => {
      if (abort.signal.aborted) connection.close();
      abort.signal.throwIfAborted();
      this.adopt(connection);
      return connection;
    }).catch((error): Promise<Connection> => {
      // Whoever waited for a dial that was replaced gets its replacement's result.
      if (abort.signal.aborted && !this.#closed) return this.open(intent);
      this.#attempt = undefined;
      this.#fail(error);
      throw error;
    });
    this.#attempt = { intent, abort, outcome };
    return outcome;
  }

  /** As {@link open}, for what asks again and again by itself: it waits out a refused login. */
  openPolitely(): Promise<Connection> {
    const { status } = this;
    return !this.connection && !this.#attempt && status.kind === "silent" && isFutile(status.code)
      ? Promise.reject(new MuxError(status.reason, { code: status.code }))
      : this.open({});
  }

  /** Takes over an open connection. */
  adopt(connection: Connection): void {
    this.#attempt = undefined;
    this.connection = connection;
    connection.onNote = (note) => {
      if (note.kind === "hello") return void this.refresh();
      if (note.kind === "event") {
        if (this.#lastEvent) this.#lastEvent.number = note.number;
        return this.owner.onEvent?.(this, note);
      }
      if (note.kind !== "listed") return this.owner.onNote?.(this, note);
      const last = this.status.kind === "answered" ? this.status.listing : undefined;
      this.#hear(connection, applyChanges(last, note));
    };
    const { clock } = this.owner, openedAt = clock.now();
    connection.closed.then((reason) => {
      if (clock.now() - openedAt > STEADY_MS) this.#failures = 0;
      this.connection = undefined;
      this.#fail(reason);
    });
    this.refresh();
  }

  /** Resolves once the host has said how things stand now, or cannot. */
  refresh(): Promise<void> {
    if (!this.#asking) return this.#asking = this.#ask().finally(() => this.#asking = undefined);
    // The question under way may have been answered before whatever the caller is waiting for.
    return this.#askingAgain ??= this.#asking.then(() => {
      this.#askingAgain = undefined;
      return this.refresh();
    });
  }

  /** This machine has slept. A connection that does not answer at once is dead, and no wait for a redial still holds. */
  wake(): void {
    const { connection, status, owner: { clock } } = this;
    this.#failures = 0;
    if (connection) {
      const late = (): Error => new MuxError("no answer after a sleep", { code: "lost" });
      const patience = WAKING_MS + 2 * connection.roundTripMs;
      within(patience, connection.request("list", { since: 0 }), late, clock).catch((error) =>
        connection.close(error)
      );
    } else if (this.#timer.isSet && !(status.kind === "silent" && status.code === "refused")) {
      this.#timer.set(0);
    }
  }

  /** Stops for good, once all that was sent has left. */
  async close(): Promise<void> {
    this.#closed = true;
    this.#timer.clear();
    this.#attempt?.abort.abort(new MuxError("closed"));
    await this.connection?.peer.flushed();
    this.connection?.close();
  }

  async #ask(): Promise<void> {
    const { connection, status: last } = this;
    if (!connection) return;
    // A proxy with no daemon behind it looks for one only when it is asked.
    const { instance } = connection.hello;
    const pushes = instance !== "";
    const isKnown = last.kind === "answered" && last.instance === instance;
    const since = isKnown ? last.listing.revision : undefined;
    try {
      const { listing }: Result<"list"> = pushes
        ? await this.#watch(connection)
        : await connection.request("list", { since });
      if (connection.peer.closed) return;
      if (pushes) this.#timer.clear();
      else this.#timer.set(POLL_MS);
      this.#hear(connection, listing);
    } catch (error) {
      if (connection.peer.closed) return;
      this.#timer.set(POLL_MS);
      // If the daemon behind a proxy has changed, the new one's hello asks again.
      if (codeOf(error) === "lost" || connection.hello.instance !== instance) return;
      this.#fallSilent(error);
    }
  }

  async #watch(connection: Connection): Promise<Result<"list">> {
    const { owner } = this,
      params = {
        events: owner.onEvent !== undefined,
        after: this.#lastEvent,
        isWall: owner.isWall,
      };
    const { place, missed } = await connection.request("watch", params), heard = this.#lastEvent;
    // Later events may have been read along with the answer.
    if (heard?.run !== place.run || heard.number < place.number) this.#lastEvent = place;
    // The program that ran before an upgrade has taken its events with it.
    const isUnknown = connection !== this.#watched && params.after?.instance === place.instance &&
      params.after.run !== place.run;
    this.#watched = connection;
    if (isUnknown || missed > 0) owner.onMissed?.(this, isUnknown ? undefined : missed);
    return {};
  }

  #hear({ hello: { instance, version } }: Connection, listing: Listing | undefined): void {
    if (listing) this.status = { kind: "answered", listing, instance, version };
    this.owner.onSessionList(this, listing !== undefined);
  }

  #fallSilent(error: unknown): void {
    const last = this.status, reason = messageOf(error);
    this.status = { kind: "silent", reason, code: codeOf(error) };
    this.owner.onSessionList(this, last.kind !== "silent" || last.reason !== reason);
  }

  #fail(error: unknown): void {
    if (this.#closed) return;
    const code = codeOf(error);
    this.#timer.clear();
    // A host with no mux is polled for its backends instead, over one login.
    const isHopeless = code === "declined" || code === "away" ||
      (code === "no mux" && !this.owner.hasPanes(this));
    if (!isHopeless) this.#timer.set(retryWait(this.host, code, this.#failures++));
    this.#fallSilent(error);
  }

  #retry(): void {
    if (this.connection) return void this.refresh();
    // After a refused login, asking again by itself would only nag.
    const refused = this.status.kind === "silent" && this.status.code === "refused";
    this.open({ prompt: !refused && this.owner.hasPanes(this) }).catch(() => {});
  }
}
