/** A wall's standing connection to one host: dialled, polled once a second, and redialled. */

import type { Host } from "../state/host.ts";
import { codeOf, messageOf, MuxError } from "../system/errors.ts";
import type { Prompting } from "./asking.ts";
import type { Connection } from "./connection.ts";
import type { Listing } from "./protocol.ts";

export const POLL_MS = 1000;
const FIRST_RETRY_MS = 100;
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
  /** Ask the user for a password or a confirmation. */
  prompt?: boolean;
}

/** How a wall logs in. */
export interface Logins {
  /** Where a dial that is allowed to ask does so. */
  promptingFor(host: Host): Prompting;
  forwardsAgent(host: Host): boolean;
}

/** For those who have nobody to ask. */
export const UNATTENDED: Logins = { promptingFor: () => "never", forwardsAgent: () => false };

/** How long to wait after `failures` dials in a row have failed, the last with `code`. */
export function retryWait(host: Host, code: string, failures: number): number {
  const isFutile = code === "refused" || code === "no mux";
  const kind = host.kind === "sock" ? "sock" : isFutile ? "refused" : "remote";
  const wait = (kind === "refused" ? 100 : 1) * FIRST_RETRY_MS * 2 ** failures;
  return Math.min(wait, LONGEST_RETRY_MS[kind]);
}

/** Opens a connection. */
export type Dialler = (host: Host, intent: Intent, signal: AbortSignal) => Promise<Connection>;

/** What a link needs from its wall. */
export interface LinkOwner {
  readonly dial: Dialler;
  /** A host with panes may prompt when it is dialled; one that is only polled may not. */
  hasPanes(link: Link): boolean;
  /** Called with every answer; `changed` is false when it repeats the last. */
  heard(link: Link, changed: boolean): void;
}

interface Attempt {
  intent: Intent;
  abort: AbortController;
  outcome: Promise<Connection>;
}

/** One host. */
export class Link {
  status: HostStatus = { kind: "connecting" };
  connection: Connection | undefined;
  #attempt: Attempt | undefined;
  #failures = 0;
  #polling = false;
  #pollAgain = false;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #closed = false;

  constructor(readonly host: Host, readonly owner: LinkOwner) {}

  /** The sessions of the last answer. */
  get sessions(): Listing["sessions"] {
    return this.status.kind === "answered" ? this.status.listing.sessions : [];
  }

  /** Begins dialling and polling after `ms`, unless it has begun. */
  start(ms: number): void {
    if (!this.started) this.#schedule(ms);
  }

  get started(): boolean {
    return Boolean(this.#timer ?? this.connection ?? this.#attempt);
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
      (!intent.prompt || running.intent.prompt || this.host.kind === "sock");
    if (suffices) return running.outcome;
    clearTimeout(this.#timer);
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

  /** Takes over an open connection. */
  adopt(connection: Connection): void {
    this.#attempt = undefined;
    this.connection = connection;
    connection.onNote = () => this.poll();
    const openedAt = performance.now();
    connection.closed.then((reason) => {
      if (performance.now() - openedAt > STEADY_MS) this.#failures = 0;
      this.connection = undefined;
      this.#fail(reason);
    });
    this.poll();
  }

  /** Asks for the sessions now. */
  async poll(): Promise<void> {
    const connection = this.connection;
    if (!connection) return;
    if (this.#polling) return void (this.#pollAgain = true);
    this.#polling = true;
    const last = this.status;
    const known = last.kind === "answered" && last.instance === connection.hello.instance;
    const since = known ? last.listing.revision : undefined;
    const answer = await connection.request("list", { since }).catch(() => undefined);
    this.#polling = false;
    if (connection.peer.closed) return;
    const again = this.#pollAgain;
    this.#pollAgain = false;
    this.#schedule(POLL_MS);
    if (answer) {
      const { listing } = answer;
      const { instance, version } = connection.hello;
      if (listing) this.status = { kind: "answered", listing, instance, version };
      this.owner.heard(this, listing !== undefined);
    }
    if (again) this.poll();
  }

  /** Stops for good, once all that was sent has left. */
  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#timer);
    this.#attempt?.abort.abort(new MuxError("closed"));
    await this.connection?.peer.flushed();
    this.connection?.close();
  }

  #fail(error: unknown): void {
    if (this.#closed) return;
    const last = this.status, reason = messageOf(error), code = codeOf(error);
    this.status = { kind: "silent", reason, code };
    clearTimeout(this.#timer);
    // A host with no mux is polled for its backends instead, over one login.
    const isHopeless = code === "declined" || (code === "no mux" && !this.owner.hasPanes(this));
    if (!isHopeless) this.#schedule(retryWait(this.host, code, this.#failures++));
    this.owner.heard(this, last.kind !== "silent" || last.reason !== reason);
  }

  #schedule(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      if (this.connection) return void this.poll();
      // After a refused login, asking again by itself would only nag.
      const refused = this.status.kind === "silent" && this.status.code === "refused";
      this.open({ prompt: !refused && this.owner.hasPanes(this) }).catch(() => {});
    }, ms);
  }
}
