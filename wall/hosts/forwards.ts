/** Keeping the layout's forwards open while a wall is. */

import { parseHost } from "../../state/host.ts";
import type { Forward } from "../../state/layout/layout.ts";
import { Timer } from "../../system/clock.ts";
import { messageOf } from "../../system/errors.ts";
import { forwardPort } from "../../wire/pipes/forward.ts";
import type { Hosts } from "./hosts.ts";

/** Another wall may hold the port, and close. */
const RETRY_MS = 3000;

export class Forwards {
  readonly #open = new Map<string, Disposable>();
  /** Those that have failed, and have been reported. */
  readonly #failed = new Set<string>();
  #wanted = new Map<string, Forward>();
  readonly #retry: Timer;

  constructor(readonly hosts: Hosts) {
    this.#retry = new Timer(() => this.#reconcile(), hosts.owner.clock);
  }

  keep(forwards: readonly Forward[]): void {
    this.#wanted = new Map(
      forwards.map((forward) => [`${forward.localPort} ${forward.port} ${forward.host}`, forward]),
    );
    this.#reconcile();
  }

  #reconcile(): void {
    this.#retry.clear();
    for (const key of new Set([...this.#open.keys(), ...this.#failed]).difference(this.#wanted)) {
      this.#open.get(key)?.[Symbol.dispose]();
      this.#open.delete(key);
      this.#failed.delete(key);
    }
    for (const [key, forward] of this.#wanted) {
      const host = parseHost(forward.host),
        report = (error: unknown): void =>
          this.hosts.owner.notify(`forward ${host.line} ${forward.port}: ${messageOf(error)}`);
      try {
        this.#open.getOrInsertComputed(
          key,
          () => forwardPort({ ...forward, host }, () => this.hosts.to(host).openPolitely(), report),
        );
      } catch (error) {
        if (!this.#failed.has(key)) report(error);
        this.#failed.add(key);
        this.#retry.ensure(RETRY_MS);
      }
    }
  }
}
