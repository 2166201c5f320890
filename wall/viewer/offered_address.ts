/** The address that a pane has asked to have opened. */

import type { Clock } from "../../system/clock.ts";
import { webAddress } from "../../wire/protocol.ts";
import type { Pane } from "../panes/pane.ts";
import type { Notices } from "./notices.ts";

/** Within this time no other takes its place, so the key opens what has been read. */
const STEADY_MS = 10_000;
const OFFER_MS = 600_000;

export interface OfferedAddress {
  pane: Pane;
  url: URL;
  /** The port of its host's loopback that it leads to, at once or after a login. */
  port?: number;
  at: number;
}

function loopbackPortOf(url: URL | undefined): number | undefined {
  const isLoopback = url && /^(localhost|127\.0\.0\.1|\[::1\])$/.test(url.hostname);
  return isLoopback ? Number(url.port || (url.protocol === "https:" ? 443 : 80)) : undefined;
}

export class AddressOffers {
  #offer: OfferedAddress | undefined;

  constructor(readonly clock: Clock, readonly notices: Notices) {}

  /** `key` is how to open it. */
  show(pane: Pane, address: string, key: string): void {
    const url = webAddress(address), at = this.clock.now();
    if (!url || at - (this.#offer?.at ?? -Infinity) < STEADY_MS) return;
    const port = pane.host.kind === "sock" ? undefined : loopbackPortOf(url) ??
      loopbackPortOf(webAddress(url.searchParams.get("redirect_uri") ?? ""));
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
    const offer = this.#offer;
    this.#offer = undefined;
    return offer && this.clock.now() - offer.at < OFFER_MS ? offer : undefined;
  }
}
