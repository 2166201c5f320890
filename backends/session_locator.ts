/** One pane's dealings with its host: finding, creating and watching its session. */

import type { Descriptor, Reference } from "../state/backend_store.ts";
import type { Host } from "../state/host.ts";
import { MuxError } from "../system/errors.ts";
import type { Size } from "../term/screen/cell.ts";
import type { Prompting } from "../wire/question.ts";
import { isCarriedApart } from "./attach_process.ts";
import type { BackendHost } from "./backend_host.ts";
import type { Backends } from "./backends.ts";
import type { Backend, BackendSession, Probe } from "./contract.ts";
import { createOnce } from "./creation.ts";
import { type Match, match, referTo, type Whereabouts } from "./reference.ts";
import { backendNamed } from "./registry.ts";
import type { Lookup } from "./startup.ts";

/** Polls that must lack the session before an attach process that still runs is taken to show another. */
const STRAY_POLLS = 3;

/** The lookup that a creation or an attachment follows from. */
interface Listed {
  backend: Backend;
  probe: Probe;
  now: Whereabouts & { hostId: string };
}

/** References go back to the pane, which saves them. */
export class SessionLocator {
  #listed: Listed | undefined;
  #release: (() => Promise<void>) | undefined;
  #misses = 0;
  #mayAsk = true;

  /** `polled` is called after each poll, for as long as the host is held. */
  constructor(readonly backends: Backends, readonly host: Host, readonly polled: () => void) {}

  /** Keeps the host's login open and polled. A pane that works without that login asks nothing for it. */
  hold({ backend, carried }: Descriptor): void {
    const { logins } = this.backends;
    const prompting = (): Prompting => this.#mayAsk ? logins.promptingFor(this.host) : "never";
    this.#mayAsk = !carried;
    this.#release ??= this.#backendHost.hold({
      backends: [backendNamed(backend!)],
      get prompting(): Prompting {
        return prompting();
      },
      heard: this.polled,
    });
  }

  /** Resolves once the connection is shut, unless someone else holds it. */
  async letGo(): Promise<void> {
    const release = this.#release;
    this.#release = undefined;
    await release?.();
  }

  /** Lists the host. The descriptor comes back as it is saved now: another wall may have moved it on. */
  async lookUp(descriptor: Descriptor, dial: boolean): Promise<[Lookup, Descriptor]> {
    this.hold(descriptor);
    const { store, logins } = this.backends, backend = backendNamed(descriptor.backend!);
    // Read first, so that none of these can be newer than the listing.
    const saved = store.descriptors();
    // A Mosh or ET client that was resumed may have no login beside it yet.
    const unasked = isCarriedApart(descriptor, this.host) ? "never" : undefined;
    const prompting = dial ? logins.promptingFor(this.host) : unasked;
    const answer = await this.#backendHost.ask(backend, prompting);
    const current = store.find(descriptor.id) ?? descriptor;
    if (answer.kind !== "listed") return [answer, current];
    const { sessions, probe, endpoint } = answer;
    const now = { ...endpoint, hostId: await store.hostId(this.host.line) };
    this.#listed = { backend, probe, now };
    const locate = (reference: Reference): Promise<Match> =>
      this.#backendHost.locate(backend, answer, reference, now.hostId);
    const ended: Descriptor[] = [];
    for (const other of saved.filter((other) => other.reference && this.backends.isIdle(other))) {
      if ((await locate(other.reference!)).kind === "absent") ended.push(other);
    }
    this.backends.prune(ended);
    const found = current.reference && await locate(current.reference);
    return [{ kind: "listed", sessions, match: found }, current];
  }

  /** A new session, in the folder of `beside` if that is given, and its managed reference. */
  async create(
    descriptor: Descriptor,
    beside: BackendSession | undefined,
  ): Promise<[BackendSession, Reference]> {
    const { backend, probe, now } = this.#listed!;
    const { shellIntegration, name, reference, mustChoose } = descriptor;
    const wanted = !reference && !mustChoose && name;
    const integrate = shellIntegration && probe.integrates &&
      backend.capabilities.shellIntegration === true;
    const lease = this.#backendHost.lease(now);
    if (!lease) throw new MuxError("the connection was lost");
    try {
      const session = await createOnce(this.backends.store, descriptor, {
        // Its command and environment follow from these.
        request: [backend.name, now.hostId, now.address, now.user, integrate].join(" "),
        list: () => backend.list(lease),
        create(token) {
          const name = wanted || `mux-${token.slice(0, 6)}`;
          return backend.create(lease, { name, token, integrate, beside });
        },
      });
      return [session, referTo(backend.name, session, now, session.owner)];
    } finally {
      lease.release();
    }
  }

  /** The script that attaches to `session`, and a reference to it unless `saved` is one. */
  approach(session: BackendSession, saved: Reference | undefined): [string, Reference?] {
    const { backend, probe, now } = this.#listed!, script = backend.launch(session, probe);
    this.#misses = 0;
    const leadsThere = (reference: Reference | undefined): boolean =>
      !!reference && match(reference, backend.name, now, [session]).kind === "found";
    if (leadsThere(saved)) return [script];
    // However it was found again, a session that mux created stays its own.
    const managed = this.backends.store.descriptors().map(({ reference }) => reference)
      .find((reference) => reference?.token && leadsThere(reference));
    return [script, managed ?? referTo(backend.name, session, now)];
  }

  /** The size at which one more client leaves `session` as it is, if that can be told. */
  measure(session: BackendSession, own?: Size): Promise<Size | undefined> {
    return this.#backendHost.use((shell) => this.#listed!.backend.measure(shell, session, own))
      .catch(() => undefined);
  }

  /** Whether the last poll reached the host. */
  reaches({ backend }: Descriptor): boolean {
    const answer = this.#backendHost.answers.get(backendNamed(backend!));
    return answer !== undefined && answer.kind !== "unreachable";
  }

  /** What the last poll says of an attached session, if anything. Ask once for each poll. */
  sight(reference: Reference, name: string): BackendSession | "gone" | undefined {
    const backend = backendNamed(reference.backend);
    const answer = this.#backendHost.answers.get(backend);
    if (answer?.kind !== "listed") return undefined;
    const now = { ...answer.endpoint, hostId: reference.hostId };
    const found = match(reference, backend.name, now, answer.sessions);
    // A working attach is better evidence than a listing, unless it could be showing something else.
    const lost = { name, identity: reference.identity.key };
    const mayHaveStrayed = found.kind === "absent" &&
      answer.sessions.some((other) => backend.couldStray(lost, other));
    this.#misses = mayHaveStrayed ? this.#misses + 1 : 0;
    if (found.kind === "found") return found.session;
    return this.#misses === STRAY_POLLS ? "gone" : undefined;
  }

  get #backendHost(): BackendHost {
    return this.backends.hostFor(this.host);
  }
}
