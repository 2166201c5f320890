/** A wall's hosts: a link to each that its hosts file or one of its panes names, and their logins. */

import { type Host, parseHost } from "../../state/host.ts";
import type { HostNames } from "../../state/host_names.ts";
import { loadCode } from "../../system/unpacked.ts";
import { dial } from "../../wire/dial.ts";
import { type Dialler, Link, type LinkOwner, type Logins } from "../../wire/link.ts";
import type { Prompting } from "../../wire/question.ts";
import { Questions } from "./questions.ts";

/** Starting a process takes milliseconds: remote hosts wait for the first paint, and for each other. */
const FIRST_DIAL_MS = 20;

/** What the hosts need from their wall. */
export interface HostsOwner extends Omit<LinkOwner, "dial"> {
  readonly names: HostNames;
  /** Someone is there to answer a login's questions. */
  readonly canAsk: boolean;
  /** A pane is waiting for `host`, and can show what its login says. */
  isAwaiting(host: Host): boolean;
  changed(): void;
  notify(text: string): void;
}

export interface HostsOptions {
  /** A script's wall: it dials only on request, holds no session, and asks as this says. */
  script?: { prompting: Prompting };
  /** The line of the host whose sessions get this machine's agent. */
  agentHost?: string;
  /** By default, the real one. */
  dial?: Dialler;
}

/** By hosts-file line, in the order in which they were last named. */
export class Hosts implements Logins {
  readonly questions: Questions;
  readonly sharesLogin: boolean;
  #links = new Map<string, Link>();
  readonly #linkOwner: LinkOwner;

  constructor(readonly owner: HostsOwner, readonly options: HostsOptions) {
    this.questions = new Questions(() => owner.changed());
    this.sharesLogin = !options.script;
    this.#linkOwner = {
      clock: owner.clock,
      dial: options.dial ?? ((host, { start, prompt }, signal) =>
        dial(host, {
          start,
          signal,
          prompting: prompt ? this.promptingFor(host) : "never",
          mismatch: prompt || start ? "upgrade" : "refuse",
          sharesLogin: this.sharesLogin,
          forwardAgent: this.forwardsAgent(host),
        })),
      hasPanes: (link) => owner.hasPanes(link),
      onSessionList: (link, changed) => owner.onSessionList(link, changed),
      onEvent: (link, event) => owner.onEvent?.(link, event),
      onMissed: ({ host }, count) =>
        owner.notify(`${count ?? "any"} event(s) of ${owner.names.label(host.line)} were missed`),
      isWall: !options.script,
      onNote: (link, note) => owner.onNote?.(link, note),
    };
  }

  promptingFor(host: Host): Prompting {
    const { owner, options: { script } } = this;
    if (script || !owner.canAsk) return script?.prompting ?? "never";
    return this.questions.askerFor(owner.names.label(host.line), () => owner.isAwaiting(host));
  }

  forwardsAgent({ line }: Host): boolean {
    return line === this.options.agentHost;
  }

  /** Puts this mux on the ssh host `host`, and upgrades the daemon there. */
  async install(host: Host): Promise<void> {
    const { installOn } = await loadCode(() => import("../../wire/ssh/install.ts"));
    const { owner } = this, label = owner.names.label(host.line);
    let shown = -1;
    await installOn(host.line, { prompting: this.promptingFor(host) }, (sent, total) => {
      const percent = Math.floor(100 * sent / total);
      if (percent !== shown) owner.notify(`copying mux to ${label}: ${shown = percent}%`);
    });
    owner.notify(`installed mux on ${label}`);
  }

  get all(): Link[] {
    return [...this.#links.values()];
  }

  get(line: string): Link | undefined {
    return this.#links.get(line);
  }

  /** The link to `host`, made now if need be. It lasts until {@link keep} leaves it out. */
  to(host: Host): Link {
    return this.#links.getOrInsertComputed(host.line, () => new Link(host, this.#linkOwner));
  }

  /** Keeps a link for each of `lines`, and closes the others. */
  keep(lines: readonly string[]): void {
    const old = this.#links, kept = lines.map((line) => old.get(line) ?? this.to(parseHost(line)));
    this.#links = new Map(kept.map((link) => [link.host.line, link]));
    for (const [line, link] of old) if (!this.#links.has(line)) link.close();
  }

  /** Starts those that `isWanted` picks among the links that have not begun. */
  start(isWanted: (link: Link) => boolean): void {
    let wait = 0;
    for (const link of this.all.filter((link) => !link.started && isWanted(link))) {
      link.start(link.host.kind === "sock" ? 0 : wait += FIRST_DIAL_MS);
    }
  }

  /** Closes every link, once all that was sent on it has left. */
  async close(): Promise<void> {
    await Promise.all(this.all.map((link) => link.close()));
  }
}
