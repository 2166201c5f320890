/** Loopback relays that stand for the network: they cut, stall and delay, and count bytes. */

import { createSocket, type Socket as UdpSocket } from "node:dgram";
import {
  type AddressInfo,
  connect,
  createServer,
  type NetConnectOpts,
  type Socket,
} from "node:net";

const LOOPBACK = "127.0.0.1";

/** What both relays do. Clients connect to `port`. */
export abstract class Relay implements Disposable {
  port = 0;
  /** Bytes passed on towards the server, and towards the client. */
  readonly bytes = { up: 0, down: 0 };
  /** Added each way. */
  delayMs = 0;
  /** Each way. What comes faster waits in a queue with no limit, as in the worst of routers. */
  bytesPerSecond = Infinity;
  readonly #freeAt = { up: 0, down: 0 };
  readonly #queues = { up: [] as (() => void)[], down: [] as (() => void)[] };
  protected state: "open" | "stalled" | "cut" = "open";
  #held: (() => void)[] = [];

  /** Breaks every connection, and lets no new one through until {@link restore}. */
  cut(): void {
    this.state = "cut";
    this.#held = [];
    this.disconnect();
  }

  /** Goes silent, without closing anything. What is sent meanwhile arrives after {@link restore}. */
  stall(): void {
    this.state = "stalled";
  }

  restore(): void {
    this.state = "open";
    for (const deliver of this.#held.splice(0)) deliver();
  }

  protected pass(way: "up" | "down", size: number, send: () => void): void {
    const deliver = (): void => {
      if (this.state === "stalled") this.#held.push(deliver);
      if (this.state !== "open") return;
      this.bytes[way] += size;
      send();
    };
    const now = performance.now(), queue = this.#queues[way];
    this.#freeAt[way] = Math.max(now, this.#freeAt[way]) + 1000 * size / this.bytesPerSecond;
    const wait = this.#freeAt[way] - now + this.delayMs;
    if (wait === 0 && queue.length === 0) return deliver();
    // Timers of different lengths keep no order, so the queue does.
    queue.push(deliver);
    setTimeout(() => queue.shift()!(), wait);
  }

  protected abstract disconnect(): void;
  abstract [Symbol.dispose](): void;
}

export class TcpRelay extends Relay {
  readonly #sockets = new Set<Socket>();
  readonly #server = createServer({ noDelay: true }, (client) => {
    if (this.state === "cut") return client.destroy();
    const server = connect(this.target);
    this.#join(client, server, "up");
    this.#join(server, client, "down");
  });

  private constructor(readonly target: NetConnectOpts) {
    super();
  }

  /** The same for Unix sockets: listens on `path`. */
  static async between(path: string, target: string): Promise<TcpRelay> {
    const relay = new TcpRelay({ path: target });
    await new Promise<void>((resolve) => relay.#server.listen(path, resolve));
    return relay;
  }

  static async start(target: number): Promise<TcpRelay> {
    const relay = new TcpRelay({ host: LOOPBACK, port: target, noDelay: true });
    await new Promise<void>((resolve) => relay.#server.listen(0, LOOPBACK, resolve));
    relay.port = (relay.#server.address() as AddressInfo).port;
    return relay;
  }

  /** Silences the connections that are open, for good, as a change of network does. New ones work. */
  strand(): void {
    for (const socket of this.#sockets) socket.removeAllListeners("data");
  }

  #join(from: Socket, to: Socket, way: "up" | "down"): void {
    this.#sockets.add(from);
    from.on("data", (chunk: Uint8Array) => this.pass(way, chunk.length, () => to.write(chunk)));
    from.on("error", () => {});
    from.on("close", () => {
      this.#sockets.delete(from);
      this.pass(way, 0, () => to.end());
    });
  }

  protected disconnect(): void {
    for (const socket of this.#sockets) socket.destroy();
  }

  [Symbol.dispose](): void {
    this.cut();
    this.#server.close();
  }
}

/** UDP has nothing to close, so a cut loses packets and forgets its clients, as a NAT would. */
export class UdpRelay extends Relay {
  readonly #front = createSocket("udp4");
  readonly #backs = new Map<number, UdpSocket>();

  static async start(target: number): Promise<UdpRelay> {
    const relay = new UdpRelay();
    relay.#front.on("message", (packet, { port }) => {
      relay.pass("up", packet.length, () => relay.#backFor(port).send(packet, target, LOOPBACK));
    });
    await new Promise<void>((resolve) => relay.#front.bind(0, LOOPBACK, resolve));
    relay.port = relay.#front.address().port;
    return relay;
  }

  #backFor(client: number): UdpSocket {
    let back = this.#backs.get(client);
    if (back) return back;
    back = createSocket("udp4").on("error", () => {}).on("message", (packet) => {
      this.pass("down", packet.length, () => this.#front.send(packet, client, LOOPBACK));
    });
    back.bind(0, LOOPBACK);
    this.#backs.set(client, back);
    return back;
  }

  protected disconnect(): void {
    for (const back of this.#backs.values()) back.close();
    this.#backs.clear();
  }

  [Symbol.dispose](): void {
    this.cut();
    this.#front.close();
  }
}
