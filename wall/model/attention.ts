/** Announcing the sessions that want a person: on every viewer, and through `on_attention`. */

import type { Config } from "../../state/config.ts";
import type { HostNames } from "../../state/host_names.ts";
import type { Leaf } from "../../state/layout/tree.ts";
import type { Clock } from "../../system/clock.ts";
import { AttentionHook, callIn } from "../../wire/attention_hook.ts";
import type { EventBody } from "../../wire/protocol.ts";
import type { Alert } from "../panes/pane.ts";
import { Announcer } from "./announcer.ts";

/** What it needs from its wall. */
export interface AttentionOwner {
  readonly clock: Clock;
  readonly config: Config;
  readonly names: HostNames;
  isWatched(leaf: Leaf): boolean;
  alerted(alert: Alert): void;
  notify(text: string): void;
}

export class Attention {
  readonly #announcer: Announcer;
  #hook: AttentionHook | undefined;

  constructor(readonly owner: AttentionOwner, readonly stateFolder: string) {
    this.#announcer = new Announcer(owner.clock, (alert) => owner.alerted(alert));
  }

  /** `event` has happened in the session of `leaf`, which people know as `session`. */
  take(leaf: Leaf, session: string, event: EventBody): void {
    const { owner } = this, said = callIn(event), command = owner.config.on_attention;
    if (!said || owner.isWatched(leaf)) return;
    const call = { ...said, host: owner.names.label(leaf.host), session };
    this.#announcer.announce(call);
    if (!command) return;
    this.#hook ??= new AttentionHook(this.stateFolder, (text) => owner.notify(text));
    this.#hook.run(command, call);
  }

  close(): void {
    this.#announcer.close();
  }
}
