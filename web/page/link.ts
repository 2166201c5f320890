/** The page's connection to the hub, made again whenever it breaks. */

import { ADDRESS_ENDED } from "../frames.ts";
import type { HubMessage, PageMessage } from "../messages.ts";
import { askHub, TOKEN } from "./token.ts";

const PING_MS = 2000;
/** Counted in pings, not by the clock, because a hidden tab's timers run late. */
const UNANSWERED_PINGS = 3;
const FIRST_RETRY_MS = 200;
const LONGEST_RETRY_MS = 3000;

const OFFLINE = "Offline. Trying again…";
const LOCKED_OUT =
  "This address has expired, or its hub has been restarted. Open the one that `mux web` printed last, or ask for a new one.";

/** Connects at once. `offline` is told why there is no connection. */
export class HubLink {
  #socket: WebSocket | undefined;
  #unanswered = 0;
  #failures = 0;
  #pingedAt = 0;
  /** The last few round trips. */
  #trips: number[] = [];

  constructor(
    readonly receive: (message: HubMessage | Uint8Array) => void,
    readonly offline: (reason: string, isLockedOut: boolean) => void,
  ) {
    this.#connect();
    setInterval(() => {
      if (this.#socket && ++this.#unanswered > UNANSWERED_PINGS) this.#lose();
      else this.#ping();
    }, PING_MS);
  }

  get roundTripMs(): number {
    return this.#trips.length === 0 ? 0 : Math.min(...this.#trips);
  }

  /** False if there is no connection. */
  send(message: PageMessage): boolean {
    if (this.#socket?.readyState !== WebSocket.OPEN) return false;
    this.#socket.send(JSON.stringify(message));
    return true;
  }

  #ping(): void {
    if (this.send({ kind: "ping" })) this.#pingedAt = performance.now();
  }

  #connect(): void {
    const socket = this.#socket = new WebSocket(
      `${location.origin.replace("http", "ws")}/socket?token=${encodeURIComponent(TOKEN)}`,
    );
    socket.onopen = () => this.#ping();
    this.#unanswered = 0;
    socket.binaryType = "arraybuffer";
    socket.onclose = ({ code }) => this.#lose(code === ADDRESS_ENDED);
    socket.onmessage = ({ data }) => {
      this.#unanswered = this.#failures = 0;
      const message = typeof data === "string" ? JSON.parse(data) : new Uint8Array(data);
      if (message.kind === "pong") {
        this.#trips = [...this.#trips.slice(-2), performance.now() - this.#pingedAt];
      } else this.receive(message);
    };
  }

  async #lose(hasEnded = false): Promise<void> {
    const socket = this.#socket!;
    this.#socket = undefined;
    socket.onclose = socket.onmessage = null;
    socket.close();
    if (this.#failures === 0) this.offline(hasEnded ? LOCKED_OUT : OFFLINE, hasEnded);
    // A WebSocket does not say why it was turned away.
    const answer = await askHub("/tiles", AbortSignal.timeout(PING_MS)).catch(() => {});
    this.offline(answer?.status === 401 ? LOCKED_OUT : OFFLINE, answer?.status === 401);
    const wait = Math.min(FIRST_RETRY_MS * 2 ** this.#failures++, LONGEST_RETRY_MS);
    setTimeout(() => this.#connect(), wait);
  }
}
