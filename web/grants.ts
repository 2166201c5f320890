/** The tokens that a hub accepts, and what each allows. */

import { createHash } from "node:crypto";
import { MuxError } from "../system/errors.ts";
import type { Tab, Wall } from "../wall/model/wall.ts";

export const MAX_SHARES = 256;
const TOKEN_BYTES = 24;

export interface Grant {
  token: string;
  /** Set for a guest, who may watch this tab and do nothing else. */
  tab?: Tab;
  /** Aborts when it expires or is revoked. */
  over: AbortController;
  /** By the calendar, which runs during sleep. */
  until: number;
}

export function newToken(): string {
  return crypto.getRandomValues(new Uint8Array(TOKEN_BYTES)).toHex();
}

/** Looking this up, and not the token, takes a time that tells nothing. */
function digestOf(token: string): string {
  return createHash("sha256").update(token).digest("hex");
}

export class Grants {
  readonly #all = new Map<string, Grant>();

  /** `changed` is called when a share has ended. */
  constructor(readonly wall: Wall, readonly changed: () => void) {}

  get sharedTabs(): Tab[] {
    return this.#all.values().flatMap(({ tab }) => tab ? [tab] : []).toArray();
  }

  add(token: string, tab?: Tab, ms = Infinity): Grant {
    for (const old of this.#all.values()) this.holds(old);
    if (tab && this.#all.size > MAX_SHARES) {
      throw new MuxError(`a hub has at most ${MAX_SHARES} shares`);
    }
    const grant = { token, tab, over: new AbortController(), until: Date.now() + ms };
    this.#all.set(digestOf(token), grant);
    grant.over.signal.onabort = () => {
      this.#all.delete(digestOf(token));
      if (tab) this.changed();
    };
    if (ms < Infinity) {
      grant.over.signal.addEventListener(
        "abort",
        this.wall.clock.after(ms, () => grant.over.abort()),
      );
    }
    return grant;
  }

  find(token: string): Grant | undefined {
    const grant = this.#all.get(digestOf(token));
    return grant && this.holds(grant) ? grant : undefined;
  }

  /** A share ends with its tab. A later tab of the same name is another. */
  holds({ tab, over, until }: Grant): boolean {
    if (Date.now() > until || (tab && !this.wall.tabs.includes(tab))) over.abort();
    return !over.signal.aborted;
  }

  revokeAll(): void {
    for (const { over } of this.#all.values()) over.abort();
  }
}
