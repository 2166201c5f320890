/** The picker's view of backends. A host is polled from the first time that its row is shown. */

import type { Descriptor } from "../state/backend_store.ts";
import { type Config, preferencesFor } from "../state/config.ts";
import type { Host } from "../state/host.ts";
import type { BackendName } from "../state/preferences.ts";
import { messageOf } from "../system/errors.ts";
import type { Prompting } from "../wire/question.ts";
import type { Backends } from "./backends.ts";
import type { Backend } from "./contract.ts";
import { newDescriptor } from "./descriptors.ts";
import { backendsOf, doubtsOf, type Offer, offersOf, troubleOf } from "./offers.ts";
import { referTo } from "./reference.ts";
import { backendNamed } from "./registry.ts";

/** What is known of one host's backends. */
export interface Survey {
  /** Those that could be listed. */
  found: BackendName[];
  offers: Offer[];
  /** Nothing has answered yet. */
  pending: boolean;
  trouble?: string;
  /** Why there may be more sessions than these. */
  doubt?: string;
}

interface Watch {
  backends: Backend[];
  release(): Promise<void>;
}

/** Lists hosts for one wall. */
export class Catalogue {
  readonly #watches = new Map<string, Watch>();

  constructor(readonly backends: Backends, public config: Config, readonly changed: () => void) {}

  /** The last answers of `host`, which is polled from now on. */
  survey(host: Host, lacksMux: boolean): Survey {
    try {
      const { store } = this.backends, { answers } = this.backends.hostFor(host);
      const wanted = backendsOf(this.config, host, store.descriptors(), lacksMux);
      this.#watch(host, wanted);
      return {
        found: wanted.filter((b) => answers.get(b)?.kind === "listed").map(({ name }) => name),
        offers: offersOf(store, host, answers),
        pending: wanted.some((backend) => !answers.has(backend)),
        trouble: troubleOf(answers),
        doubt: doubtsOf(this.config, host, store.descriptors(), answers)[0],
      };
    } catch (error) {
      return { found: [], offers: [], pending: false, doubt: messageOf(error) };
    }
  }

  /** Asks `host` now. */
  async ask(host: Host, prompting: Prompting): Promise<void> {
    const asking = (this.#watches.get(host.line)?.backends ?? [])
      .map((backend) => this.backends.hostFor(host).ask(backend, prompting));
    await Promise.all(asking);
    this.changed();
  }

  /** The descriptor that opens `offer`: a saved one, or a new one that owns nothing. */
  async descriptorOf(host: Host, { kind, name, session, saved }: Offer): Promise<Descriptor> {
    if (saved.length > 0) return saved[0];
    const backend = backendNamed(kind), answer = this.backends.hostFor(host).answers.get(backend);
    if (answer?.kind !== "listed" || session!.identity === "") {
      throw new Error(`${kind} cannot identify its session ${name}`);
    }
    const now = { ...answer.endpoint, hostId: await this.backends.store.hostId(host.line) };
    return { ...this.fresh(host, backend.name), name, reference: referTo(kind, session!, now) };
  }

  /** The descriptor of a new session of `backend`, with the host's other preferences. */
  fresh(host: Host, backend: BackendName): Descriptor {
    const preferences = preferencesFor(this.config, host);
    return newDescriptor(host, {
      ...preferences,
      backend,
      persistence: true,
      on_connect: "create",
    })!;
  }

  /** Stops polling the hosts that `keep` does not pick. */
  retain(keep: (line: string) => boolean): void {
    for (const [line, watch] of this.#watches) {
      if (!keep(line) && this.#watches.delete(line)) watch.release();
    }
  }

  #watch(host: Host, wanted: Backend[]): void {
    const old = this.#watches.get(host.line);
    if (wanted.every((backend) => old?.backends.includes(backend))) return;
    const holder = { backends: wanted, prompting: "never", heard: this.changed } as const;
    const release = this.backends.hostFor(host).hold(holder);
    this.#watches.set(host.line, { backends: wanted, release });
    old?.release();
    this.ask(host, "never");
  }
}
