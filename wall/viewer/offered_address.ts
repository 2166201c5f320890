/** The address that a pane has asked to have opened. */

import { MuxError } from "../../system/errors.ts";
import type { Clock } from "../../system/clock.ts";
import { webAddress } from "../../wire/protocol.ts";
import type { Pane } from "../panes/pane.ts";
import type { Notices } from "./notices.ts";

/** Within this time no other takes its place, so the key opens what has been read. */
const STEADY_MS = 10_000;
/** A key that comes this soon after one has taken another's place was meant for the other. */
const READING_MS = 1500;
const OFFER_MS = 600_000;

export interface OfferedAddress {
  pane: Pane;
  url: URL;
  /** The port of its host's loopback that it leads to, at once or after a login. */
  port?: number;
  at: number;
}

function loopbackPortOf(url: URL | undefined): number | undefined {
  const isLoopback = url &&
    /^((.+\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/.test(url.hostname);
  return isLoopback ? Number(url.port || (url.protocol === "https:" ? 443 : 80)) : undefined;
}

export class AddressOffers {
  #offer: OfferedAddress | undefined;
  #replacedAt = -Infinity;

  constructor(readonly clock: Clock, readonly notices: Notices) {}

  /** `key` is how to open it. */
  show(pane: Pane, address: string, key: string): void {
    const url = webAddress(address), at = this.clock.now();
    if (!url || at - (this.#offer?.at ?? -Infinity) < STEADY_MS) return;
    const port = pane.host.kind === "sock" ? undefined : loopbackPortOf(url) ??
      loopbackPortOf(webAddress(url.searchParams.get("redirect_uri") ?? ""));
    if (this.#offer) this.#replacedAt = at;
    this.#offer = { pane, url, port, at };
    // Without a user's name, which can pass for a host's.
    const shown = url.origin + (url.pathname + url.search).replace(/(?<=^.{80}).+/s, "…");
    this.notices.show(
      `${key} ${port ? `forwards port ${port} of ${pane.label} and ` : ""}opens ${shown}${
        port ? "" : ` for ${pane.label}`
      }`,
      3 * STEADY_MS,
    );
  }

  /** Each is opened once. */
  take(): OfferedAddress | undefined {
    if (this.clock.now() - this.#replacedAt < READING_MS) {
      throw new MuxError("the address has just changed");
    }
    const offer = this.#offer;
    this.#offer = undefined;
    return offer && this.clock.now() - offer.at < OFFER_MS ? offer : undefined;
  }
}
