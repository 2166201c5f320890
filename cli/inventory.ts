/** Every session of one host, its daemon's and its backends', for the commands that list and end. */

import { Backends } from "../backends/backends.ts";
import { takesBackends } from "../backends/host_shell.ts";
import {
  backendsOf,
  doubtsOf,
  type Offer,
  offersOf,
  prefersBackend,
  troubleOf,
} from "../backends/offers.ts";
import { match } from "../backends/reference.ts";
import { backendNamed } from "../backends/registry.ts";
import type { Descriptor } from "../state/backend_store.ts";
import type { Config } from "../state/config.ts";
import { stateFolder } from "../state/folders.ts";
import type { Host } from "../state/host.ts";
import { codeOf, messageOf, MuxError } from "../system/errors.ts";
import type { Connection } from "../wire/connection.ts";
import { dial } from "../wire/dial.ts";
import { UNATTENDED } from "../wire/link.ts";
import type { SessionInfo } from "../wire/protocol.ts";
import type { Prompting } from "../wire/question.ts";

/** A backend's session, with only the counts that the backend declares. */
export interface BackendRow {
  name: string;
  backend: string;
  managed: boolean;
  windows?: number;
  clients?: number;
}

/** These serve the wall, and are no promise to scripts. */
const FOR_RAILS: Partial<SessionInfo> = {
  folder: undefined,
  isTitleFresh: undefined,
  usedAt: undefined,
  isTold: undefined,
  isAutomatic: undefined,
  former: undefined,
  terminal: undefined,
};

/** It holds the host's connections until it is disposed of. */
export class Inventory implements Disposable {
  connection: Connection | undefined;
  /** The host was reached, but has no mux to run. */
  lacksMux = false;
  /** Why there may be sessions that it does not list. */
  readonly doubts: string[] = [];
  #offers: Offer[] = [];
  readonly #failures: string[] = [];
  /** The leaves whose sessions it has ended. */
  readonly #removed: string[] = [];
  readonly #backends = new Backends(
    stateFolder(),
    UNATTENDED,
    { has: () => true, remove: (key) => this.#removed.push(key) },
    (failure) => this.#failures.push(failure),
  );

  private constructor(readonly host: Host) {}

  /** Asks `host`, or only its `backend`. Throws if nothing there answers. */
  static async take(
    host: Host,
    config: Config,
    options: { prompting: Prompting; backend?: string },
  ): Promise<Inventory> {
    const inventory = new Inventory(host);
    try {
      await inventory.#ask(config, options.prompting, options.backend);
      return inventory;
    } catch (error) {
      inventory[Symbol.dispose]();
      throw error;
    }
  }

  async sessions(): Promise<(SessionInfo | BackendRow)[]> {
    const rows = this.#offers.map(({ kind, name, session, saved }): BackendRow => ({
      name,
      backend: kind,
      managed: saved[0]?.reference?.token !== undefined,
      windows: session?.windows,
      clients: session?.clients,
    }));
    const { sessions = [] } = await this.connection?.list(true) ?? {};

    return [
      ...sessions.map((session) => ({ ...session, ...FOR_RAILS })),
      ...rows,
    ];
  }

  /** Ends the backend session `name`, if mux created it. Returns how many others stood in the way. */
  async endOffer(name: string, confirmed: boolean): Promise<number> {
    const offer = this.#offers.find((offer) => offer.name === name);
    if (!offer) {
      if (this.doubts.length > 0) throw new MuxError(`nothing ended - ${this.doubts[0]}`);
      throw new MuxError(`no session named ${name}`, { hint: "`mux ls` lists the sessions" });
    }
    if (offer.saved.length === 0) throw new MuxError(`nothing ended - mux did not create ${name}`);
    const { accepted, others } = await this.#backends.end({ ...offer.saved[0], name }, confirmed);
    if (!accepted) return others;
    await (await import("../state/layout/removal.ts")).removeLeaves(stateFolder(), this.#removed);
    await this.#backends.closes.drained();
    await this.#backends.close();
    if (this.#failures.length > 0) throw new MuxError(this.#failures[0]);
    return 0;
  }

  [Symbol.dispose](): void {
    this.connection?.close();
    this.#backends.hostFor(this.host).close();
  }

  /** What is to be said of each saved session that may be running, though its backend does not list it. */
  async #unlisted(saved: readonly Descriptor[]): Promise<string[]> {
    const host = this.#backends.hostFor(this.host), doubts: string[] = [];
    const hostId = this.#backends.store.knownHostId(this.host.line);
    for (const [backend, answer] of host.answers) {
      if (answer.kind !== "listed") continue;
      for (const { reference, name } of saved) {
        const now = { ...answer.endpoint, hostId };
        if (!reference || match(reference, backend.name, now, answer.sessions).kind !== "absent") {
          continue;
        }
        const found = await host.locate(backend, answer, reference, hostId);
        if (found.kind === "doubtful") doubts.push(`${name}: ${found.reason}`);
      }
    }
    return doubts;
  }

  async #ask(config: Config, prompting: Prompting, only: string | undefined): Promise<void> {
    const { host } = this, { store } = this.#backends;
    const chosen = only === undefined ? undefined : [backendNamed(only)];
    if (chosen && !takesBackends(host)) {
      throw new MuxError("a backend needs an ssh host, or this machine");
    }
    let saved: Descriptor[] | undefined, failure: unknown;
    try {
      saved = store.descriptors();
    } catch (error) {
      if (chosen) throw error;
      if (takesBackends(host)) this.doubts.push(messageOf(error));
    }
    // A socket costs nothing to try.
    if (!chosen && (host.kind === "sock" || !prefersBackend(config, host))) {
      this.connection = await dial(host, { prompting }).catch((error) => void (failure = error));
      if (failure && !["no mux", "no daemon"].includes(codeOf(failure))) throw failure;
    }
    this.lacksMux = codeOf(failure) === "no mux";
    const backendHost = this.#backends.hostFor(host), { answers } = backendHost;
    const wanted = chosen ??
      (saved ? backendsOf(config, host, saved, this.lacksMux) : []);
    // Held, so that a close can use the login without shutting it.
    backendHost.hold({ backends: [], prompting: "never", heard(): void {} });
    await Promise.all(wanted.map((backend) => backendHost.ask(backend, prompting)));
    if (saved) {
      this.#offers = offersOf(store, host, answers).filter(({ kind }) => !only || kind === only);
      this.doubts.push(...doubtsOf(config, host, saved, answers), ...await this.#unlisted(saved));
    }
    const trouble = troubleOf(answers), isListed = answers.size > 0 && !trouble;
    if (this.connection || isListed || this.#offers.length > 0) return;
    // A daemon that is missing says nothing of what else may be there.
    if (!saved && this.doubts.length > 0) return;
    if (failure || trouble) throw failure ?? new MuxError(trouble!);
  }
}
