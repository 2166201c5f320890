/** Every session of one host, its daemon's and its backends', for the commands that list and end. */

import { Backends } from "../backends/backends.ts";
import { takesBackends } from "../backends/host_shell.ts";
import { backendsOf, type Offer, offersOf, prefersBackend, troubleOf } from "../backends/offers.ts";
import { backendNamed } from "../backends/registry.ts";
import type { Descriptor } from "../state/backend_store.ts";
import type { Config } from "../state/config.ts";
import { stateFolder } from "../state/folders.ts";
import type { Host } from "../state/host.ts";
import { inOrder, removeEverywhere } from "../state/layout/layout.ts";
import { LayoutStore } from "../state/layout/store.ts";
import { codeOf, messageOf, MuxError } from "../system/errors.ts";
import type { Prompting } from "../wire/asking.ts";
import type { Connection } from "../wire/connection.ts";
import { dial } from "../wire/dial.ts";
import { UNATTENDED } from "../wire/link.ts";
import type { SessionInfo } from "../wire/protocol.ts";
import { reportFailure } from "./report.ts";

/** A backend's session, with only the counts that the backend declares. */
export interface BackendRow {
  name: string;
  backend: string;
  managed: boolean;
  windows?: number;
  clients?: number;
}

/** It holds the host's connections until it is disposed of. */
export class Inventory implements Disposable {
  connection: Connection | undefined;
  /** The host was reached, but has no mux to run. */
  lacksMux = false;
  #offers: Offer[] = [];
  readonly #failures: string[] = [];
  /** The keys of the panes whose sessions it has ended. */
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
    // These three serve the rails, and are no promise to scripts.
    return [
      ...sessions.map(({ folder: _, isTitleFresh: __, usedAt: ___, ...rest }) => rest),
      ...rows,
    ];
  }

  /** Ends the backend session `name`, if mux created it. */
  async endOffer(name: string): Promise<void> {
    const offer = this.#offers.find((offer) => offer.name === name);
    if (!offer) {
      const doubt = this.#whyUnlisted(name);
      if (doubt) throw new MuxError(`nothing ended - ${doubt}`);
      throw new MuxError(`no session named ${name}`, { hint: "`mux ls` lists the sessions" });
    }
    if (offer.saved.length === 0) throw new MuxError(`nothing ended - mux did not create ${name}`);
    this.#backends.end(offer.saved[0]);
    const layout = new LayoutStore(stateFolder());
    layout.change(inOrder(...this.#removed.map(removeEverywhere)));
    await layout.saved();
    await this.#backends.closes.drained();
    await this.#backends.close();
    if (this.#failures.length > 0) throw new MuxError(this.#failures[0]);
  }

  [Symbol.dispose](): void {
    this.connection?.close();
    this.#backends.hostFor(this.host).close();
  }

  /** A saved session whose backend cannot be listed is unknown, not absent. */
  #whyUnlisted(name: string): string | undefined {
    for (const [backend, answer] of this.#backends.hostFor(this.host).answers) {
      if (answer.kind === "listed") continue;
      const isSaved = this.#backends.store.descriptors().some((saved) =>
        saved.host === this.host.line && saved.reference?.backend === backend.name &&
        saved.name === name
      );
      if (isSaved) return answer.reason;
    }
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
      reportFailure(new MuxError(messageOf(error)));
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
    // Held, so that a close can borrow the login without shutting it.
    backendHost.hold({ backends: [], prompting: "never", heard(): void {} });
    await Promise.all(wanted.map((backend) => backendHost.ask(backend, prompting)));
    if (saved) {
      this.#offers = offersOf(store, host, answers).filter(({ kind }) => !only || kind === only);
    }
    const trouble = troubleOf(answers), isListed = answers.size > 0 && !trouble;
    if (this.connection || isListed || this.#offers.length > 0) return;
    if (failure || trouble) throw failure ?? new MuxError(trouble!);
  }
}
