/** The page's connection to the hub, made again whenever it breaks. */

import type { HubMessage, PageMessage } from "../messages.ts";

const PING_MS = 2000;
/** Counted in pings, not by the clock, because a hidden tab's timers run late. */
const UNANSWERED_PINGS = 3;
const FIRST_RETRY_MS = 200;
const LONGEST_RETRY_MS = 3000;

const OFFLINE = "Offline. Trying again…";
const LOCKED_OUT = "Offline. The hub has been restarted: open the address that it printed.";

/** Connects at once. `offline` is told why there is no connection. */
export class HubLink {
  #socket: WebSocket | undefined;
  #unanswered = 0;
  #failures = 0;

  constructor(
    readonly receive: (message: HubMessage | Uint8Array) => void,
    readonly offline: (reason: string) => void,
  ) {
    this.#connect();
    setInterval(() => {
      if (this.#socket && ++this.#unanswered > UNANSWERED_PINGS) this.#lose();
      else this.send({ kind: "ping" });
    }, PING_MS);
  }

  /** False if there is no connection. Nothing is kept to be sent late. */
  send(message: PageMessage): boolean {
    if (this.#socket?.readyState !== WebSocket.OPEN) return false;
    this.#socket.send(JSON.stringify(message));
    return true;
  }

  #connect(): void {
    const socket = this.#socket = new WebSocket(`${location.origin.replace("http", "ws")}/socket`);
    this.#unanswered = 0;
    socket.binaryType = "arraybuffer";
    socket.onclose = () => this.#lose();
    socket.onmessage = ({ data }) => {
      this.#unanswered = this.#failures = 0;
      this.receive(typeof data === "string" ? JSON.parse(data) : new Uint8Array(data));
    };
  }

  async #lose(): Promise<void> {
    const socket = this.#socket!;
    this.#socket = undefined;
    socket.onclose = socket.onmessage = null;
    socket.close();
    if (this.#failures === 0) this.offline(OFFLINE);
    // A WebSocket does not say why it was turned away.
    const answer = await fetch("tiles", { signal: AbortSignal.timeout(PING_MS) }).catch(() => {});
    this.offline(answer?.status === 401 ? LOCKED_OUT : OFFLINE);
    const wait = Math.min(FIRST_RETRY_MS * 2 ** this.#failures++, LONGEST_RETRY_MS);
    setTimeout(() => this.#connect(), wait);
  }
}
