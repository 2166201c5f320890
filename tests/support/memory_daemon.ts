/**
 * A stand-in daemon with no socket and no programs. It speaks the real protocol, and keeps what each
 * session is typed. What it leaves out is covered by the tests that use the real one.
 */

import { sendError, sendHello } from "../../daemon/server/greeting.ts";
import { type ByteStream, fromWebStreams } from "../../system/byte_stream.ts";
import type { Clock } from "../../system/clock.ts";
import { MuxError } from "../../system/errors.ts";
import { ByteWriter, toBytes, toText } from "../../term/bytes.ts";
import { ScreenSender } from "../../term/sync/screen_sync.ts";
import { Terminal } from "../../term/terminal.ts";
import type { Presence } from "../../wire/attachment.ts";
import { Connection } from "../../wire/connection.ts";
import { PREAMBLE } from "../../wire/frames.ts";
import { Peer } from "../../wire/peer.ts";
import {
  Binary,
  CAPABILITIES,
  CLIENT_NOTES,
  type Creation,
  DAEMON_NOTES,
  encodeBody,
  requestNamed,
  REQUESTS,
} from "../../wire/protocol.ts";

/** Two ends of a connection. */
export function streamPair(): [ByteStream, ByteStream] {
  const copy = {
    transform: (bytes: Uint8Array, out: TransformStreamDefaultController) =>
      out.enqueue(bytes.slice()),
  };
  const up = new TransformStream(copy), down = new TransformStream(copy);
  return [
    fromWebStreams(down.readable, up.writable, () => {}),
    fromWebStreams(up.readable, down.writable, () => {}),
  ];
}

export interface MemorySession {
  id: number;
  name: string;
  former: string[];
  typed: string;
  creation?: Creation;
  terminal: Terminal;
  views: Set<MemoryView>;
}

interface MemoryView {
  peer: Peer;
  channel: number;
  hidden: boolean;
  sender: ScreenSender;
  session: MemorySession;
}

export class MemoryDaemon {
  readonly sessions = new Map<string, MemorySession>();
  isDown = false;
  readonly #peers = new Set<Peer>();
  readonly #ended: number[] = [];
  #lastId = 0;
  #revision = 0;

  constructor(readonly clock: Clock, ...names: string[]) {
    for (const name of names) this.create(name);
  }

  connect(): Promise<Connection> {
    if (this.isDown) return Promise.reject(new MuxError("it is down", { code: "lost" }));
    const [near, far] = streamPair(), peer = new Peer(far, this.clock);
    const views = new Map<number, MemoryView>();
    this.#peers.add(peer);
    peer.sendRaw(PREAMBLE);
    sendHello(peer, "memory");
    peer.capabilities = new Set(CAPABILITIES.client);
    peer.receive((type, channel, body) => this.#hear(peer, views, type, channel, body), {
      expectsPreamble: false,
    })
      .finally(() => {
        this.#peers.delete(peer);
        for (const view of views.values()) view.session.views.delete(view);
      });
    return Connection.open(near, false, new AbortController().signal, this.clock);
  }

  /** Breaks its connections, and takes no others until {@link isDown} is cleared. */
  cut(): void {
    this.isDown = true;
    for (const peer of this.#peers) peer.close();
  }

  create(name: string, creation?: Creation): MemorySession {
    const terminal = new Terminal(creation?.size ?? { cols: 80, rows: 24 }, 100);
    const session = {
      id: ++this.#lastId,
      name,
      former: [],
      typed: "",
      creation,
      terminal,
      views: new Set<MemoryView>(),
    };
    this.sessions.set(name, session);
    this.publish();
    return session;
  }

  rename(name: string, to: string): void {
    const session = this.sessions.get(name)!;
    this.sessions.delete(name);
    for (const other of this.sessions.values()) {
      other.former = other.former.filter((old) => old !== to);
    }
    this.sessions.set(session.name = to, session);
    session.former.push(name);
    this.publish();
  }

  /** The session's shell exits. */
  exit(name: string): void {
    const { id, views } = this.sessions.get(name)!;
    this.sessions.delete(name);
    this.#ended.push(id);
    for (const { peer, channel } of views) {
      peer.note(DAEMON_NOTES.exited, channel, { status: 0, ended: true });
    }
    this.publish();
  }

  print(name: string, output: string): void {
    const session = this.sessions.get(name)!;
    session.terminal.write(toBytes(output));
    this.#paint(session);
  }

  /** As `COLSxROWS`. */
  sizeOf(name: string): string {
    const { cols, rows } = this.sessions.get(name)!.terminal.screen;
    return `${cols}x${rows}`;
  }

  publish(): void {
    const sessions = [...this.sessions.values()].map((
      { id, name, former, terminal: { screen: { cols, rows } } },
    ) => (
      { id, name, former, cols, rows, pid: 0, title: "" }
    ));
    const list = {
      whole: true,
      revision: ++this.#revision,
      sessions,
      removed: [],
      ended: this.#ended,
    };
    for (const peer of this.#peers) peer.note(DAEMON_NOTES.listed, 0, list);
  }

  #paint({ views, terminal }: MemorySession): void {
    for (const { peer, channel, sender, hidden } of views) {
      const out = new ByteWriter();
      if (hidden) continue;
      sender.write(terminal, out);
      peer.send(Binary.screen, channel, out.view());
    }
  }

  #present(view: MemoryView, { hidden = false, passive, size }: Presence): void {
    view.hidden = hidden;
    if (size && !hidden && !passive) view.session.terminal.resize(size);
    this.#paint(view.session);
  }

  #hear(
    peer: Peer,
    views: Map<number, MemoryView>,
    type: number,
    channel: number,
    body: Uint8Array,
  ): void {
    const view = views.get(channel), request = requestNamed(type);
    if (type === Binary.alive) return peer.beat();
    if (type === Binary.input && view) view.session.typed += toText(body);
    if (type === CLIENT_NOTES.presence.type && view) this.#present(view, JSON.parse(toText(body)));
    if (type === CLIENT_NOTES.detach.type) view?.session.views.delete(view);
    if (!request) return;
    const params = JSON.parse(toText(body)), { name, create } = params;
    const reply = (result: object) =>
      peer.send(REQUESTS[request].reply, channel, encodeBody(result));
    const refuse = (code: string) => sendError(peer, channel, new MuxError(code, { code }));
    if (request === "watch") return this.publish(), reply({});
    const known = this.sessions.get(name);
    if (known ? create && !create.orJoin : !create) return refuse(known ? "exists" : "no session");
    if (request === "end") return reply({ accepted: true, others: 0 }), this.exit(name);
    if (request === "rename") {
      return this.sessions.has(params.to)
        ? refuse("exists")
        : (this.rename(name, params.to), reply({}));
    }
    const session = known ?? this.create(name, create);
    views.set(channel, { peer, channel, session, hidden: false, sender: new ScreenSender() });
    session.views.add(views.get(channel)!);
    reply({ id: session.id, pid: 0 });
    this.#present(views.get(channel)!, params);
  }
}
