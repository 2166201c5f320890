/** A wall's links: one for each host that its hosts file or one of its panes names. */

import { type Host, parseHost } from "../../state/host.ts";
import { Link, type LinkOwner } from "../../wire/link.ts";

/** Starting a process takes milliseconds: remote hosts wait for the first paint, and for each other. */
const FIRST_DIAL_MS = 20;

/** By hosts-file line, in the order in which they were last named. */
export class Links {
  #links = new Map<string, Link>();

  constructor(readonly owner: LinkOwner) {}

  get all(): Link[] {
    return [...this.#links.values()];
  }

  get(line: string): Link | undefined {
    return this.#links.get(line);
  }

  /** The link to `host`, made now if need be. It lasts until {@link keep} leaves it out. */
  to(host: Host): Link {
    return this.#links.getOrInsertComputed(host.line, () => new Link(host, this.owner));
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
