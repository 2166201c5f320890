/** One host's backends: a login that lasts while anyone holds it, polled once a second. */

import type { Reference } from "../state/backend_store.ts";
import type { Host } from "../state/host.ts";
import { Timer } from "../system/clock.ts";
import { codeOf, messageOf, MuxError } from "../system/errors.ts";
import { POLL_MS, retryWait } from "../wire/link.ts";
import type { Prompting } from "../wire/question.ts";
import type { Endpoint } from "../wire/ssh/client.ts";
import type { Backend, BackendSession, Probe, Runner } from "./contract.ts";
import { HostShell, resolveHost } from "./host_shell.ts";
import { Lease } from "./lease.ts";
import { locate, type Match } from "./reference.ts";

/** A backend that is missing or broken is asked again only this often, unless someone insists. */
const UNUSABLE_RETRY_MS = 30_000;

export interface Listed {
  kind: "listed";
  probe: Probe;
  endpoint: Endpoint;
  sessions: BackendSession[];
}

/** A host's last word on one backend. */
export type BackendAnswer =
  | Listed
  | { kind: "unusable"; reason: string; at: number }
  | { kind: "unreachable"; reason: string };

/** Someone who keeps the login open. */
export interface Holder {
  /** The backends to poll. */
  readonly backends: readonly Backend[];
  /** How a redial may ask; a host that is only listed never does. */
  readonly prompting: Prompting;
  heard(): void;
}

interface Login {
  shell: HostShell;
  endpoint: Endpoint;
  probes: Map<Backend, Probe>;
}

/** Making one opens no connection. */
export class BackendHost {
  readonly answers = new Map<Backend, BackendAnswer>();
  readonly #holders = new Set<Holder>();
  #login: Login | undefined;
  #attempt: { login: Promise<Login>; abort: AbortController; asks: boolean } | undefined;
  #failures = 0;
  #failureCode = "";
  /** When each question that has no answer yet was put, the oldest first. */
  readonly #unanswered = new Set<{ at: number }>();
  readonly #timer = new Timer(() => this.#poll());

  constructor(readonly host: Host, readonly sharesLogin = false, readonly forwardAgent = false) {}

  /** ssh's control socket, by which attach processes use this login. */
  get sharedLogin(): string | undefined {
    return this.#login?.shell.stream.controlPath;
  }

  /** How long the host has kept a question waiting. */
  get silenceMs(): number {
    const [oldest] = this.#unanswered;
    return oldest ? performance.now() - oldest.at : 0;
  }

  /** Starts polling for `holder`, until the function that is returned has been called. */
  hold(holder: Holder): () => Promise<void> {
    this.#holders.add(holder);
    if (this.#holders.size === 1) this.#timer.set(POLL_MS);
    return async () => {
      if (this.#holders.delete(holder) && this.#holders.size === 0) await this.close();
    };
  }

  /** A use of the open login that keeps it open, if there is one and it leads to `wanted`. */
  lease(wanted: Endpoint): Lease | undefined {
    if (!this.#login) return undefined;
    const { shell, endpoint: { address, user } } = this.#login;
    if (shell.closed || address !== wanted.address || user !== wanted.user) return undefined;
    return new Lease(shell, this.hold({ backends: [], prompting: "never", heard(): void {} }));
  }

  /** Asks now. With no `prompting`, only over a login that is already open. */
  async ask(backend: Backend, prompting?: Prompting): Promise<BackendAnswer> {
    const question = { at: performance.now() };
    let answer: BackendAnswer;
    this.#unanswered.add(question);
    try {
      const { shell, endpoint, probes } = await this.#connect(prompting);
      const probe = probes.get(backend) ?? await backend.probe(shell);
      probes.set(backend, probe);
      answer = { kind: "listed", probe, endpoint, sessions: await backend.list(shell) };
      this.#failures = 0;
    } catch (error) {
      this.#login?.probes.delete(backend);
      answer = codeOf(error) === "backend"
        ? { kind: "unusable", reason: messageOf(error), at: performance.now() }
        : { kind: "unreachable", reason: messageOf(error) };
    }
    this.#unanswered.delete(question);
    this.answers.set(backend, answer);
    return answer;
  }

  /** Does `work` over the login that is open. */
  async use<T>(work: (shell: Runner) => Promise<T>): Promise<T> {
    return await work((await this.#connect(undefined)).shell);
  }

  /** What has become of the session of `reference`, by a listing that has just been made. */
  locate(
    backend: Backend,
    { endpoint, sessions }: Listed,
    reference: Reference,
    hostId: string | undefined,
  ): Promise<Match> {
    return this.use((shell) => locate(shell, backend, reference, { ...endpoint, hostId }, sessions))
      .catch((error) => ({ kind: "doubtful", reason: messageOf(error) }));
  }

  /** Resolves once the connection is shut. */
  async close(): Promise<void> {
    this.#timer.clear();
    this.#attempt?.abort.abort(new MuxError("closed"));
    this.#attempt = undefined;
    this.answers.clear();
    const shell = this.#login?.shell;
    this.#drop();
    await shell?.finished();
  }

  #drop(): void {
    this.#login?.shell.close();
    this.#login = undefined;
  }

  async #connect(prompting: Prompting | undefined): Promise<Login> {
    if (this.#login?.shell.closed) this.#drop();
    if (this.#login) return this.#login;
    if (!prompting) throw new MuxError("the connection was lost");
    const asks = prompting !== "never";
    if (!this.#attempt || (asks && !this.#attempt.asks)) {
      this.#attempt?.abort.abort(new MuxError("replaced by another dial"));
      const abort = new AbortController();
      this.#attempt = { abort, asks, login: this.#logIn(prompting, abort.signal) };
    }
    const attempt = this.#attempt;
    try {
      return this.#login = await attempt.login;
    } catch (error) {
      // Whoever waited for a dial that was replaced gets its replacement's result.
      if (attempt.abort.signal.aborted && this.#attempt) return this.#connect(prompting);
      this.#failureCode = codeOf(error);
      throw error;
    } finally {
      if (this.#attempt === attempt) this.#attempt = undefined;
    }
  }

  async #logIn(prompting: Prompting, signal: AbortSignal): Promise<Login> {
    const endpoint = await resolveHost(this.host);
    signal.throwIfAborted();
    const { host, sharesLogin, forwardAgent } = this;
    const shell = await HostShell.open(host, { prompting, signal, sharesLogin, forwardAgent });
    this.#failureCode = "";
    return { shell, endpoint, probes: new Map() };
  }

  async #poll(): Promise<void> {
    const holders = [...this.#holders];
    const asking = holders.find(({ prompting }) => prompting !== "never");
    // After a refused login, asking again by itself would only nag; after a decline, so would trying.
    let prompting: Prompting | undefined = this.#failureCode === "declined"
      ? undefined
      : this.#failureCode !== "refused" && asking?.prompting || "never";
    for (const backend of new Set(holders.flatMap(({ backends }) => backends))) {
      const last = this.answers.get(backend);
      if (last?.kind === "unusable" && performance.now() - last.at < UNUSABLE_RETRY_MS) continue;
      if (!prompting && !this.#login && last?.kind === "unreachable") continue;
      await this.ask(backend, prompting);
      prompting = undefined;
    }
    if (this.#holders.size === 0) return;
    const isOpen = this.#login?.shell.closed === false;
    this.#timer.set(isOpen ? POLL_MS : retryWait(this.host, this.#failureCode, this.#failures++));
    for (const holder of this.#holders) holder.heard();
  }
}
