/** One client's connection: its frames in, and its attachments. */

import { messageOf, MuxError } from "../state/errors.ts";
import { VERSION } from "../state/program.ts";
import type { Identity } from "../state/pairing.ts";
import { AgentTunnel } from "../wire/agent_tunnel.ts";
import { PREAMBLE } from "../wire/frames.ts";
import { type ByteStream, Peer } from "../wire/peer.ts";
import {
  Binary,
  type CheckedParams,
  CLIENT_NOTES,
  type ClientNote,
  DAEMON_NOTES,
  decodeBody,
  decodeNote,
  encodeBody,
  type NoteBody,
  PROTOCOL_VERSION,
  type RequestName,
  requestNamed,
  REQUESTS,
} from "../wire/protocol.ts";
import type { AgentSocket } from "./agent.ts";
import type { Address } from "./quic_listener.ts";
import { log } from "../wire/log.ts";
import type { Registry } from "./registry.ts";
import { HANDLERS } from "./requests.ts";
import type { Searcher } from "./search/searcher.ts";
import type { Session } from "./session.ts";
import { View } from "./view.ts";

/** One for each session that a daemon can hold, and as many again for previews and searches. */
const MAX_ATTACHMENTS = 1024;
/** A remote client speaks every two seconds. One this quiet has gone, and must stop counting. */
const SILENT_SECONDS = 9;

/** What a client needs from the daemon around it. */
export interface ClientContext {
  readonly registry: Registry;
  readonly socketPath: string;
  readonly agent: AgentSocket;
  readonly searcher: Searcher;
  listenQuic(identity: Identity, address?: Address): Promise<Address | undefined>;
  stop(reason: string): void;
}

/** The hello of the daemon `instance`, or of a proxy that stands in for none. */
export function daemonHello(instance: string): NoteBody<typeof DAEMON_NOTES.hello> {
  const capabilities = Object.keys(REQUESTS);
  return { protocol: PROTOCOL_VERSION, version: VERSION, capabilities, instance, pid: Deno.pid };
}

/** Sends `error` as the answer on `channel`; on channel 0 it is the reason for closing. */
export function sendError(peer: Peer, channel: number, error: unknown): void {
  const { code, hint } = error instanceof MuxError ? error : { code: "failed", hint: undefined };
  peer.note(DAEMON_NOTES.error, channel, { code, hint, message: messageOf(error) });
}

/** Serves one connection. Whatever goes wrong in it ends only that connection. */
export class Client {
  readonly peer: Peer;
  readonly agentTunnel: AgentTunnel;
  /** Set when the client came through a proxy. */
  loginEnv: Record<string, string> | undefined;
  #views = new Map<number, View>();
  #greeted = false;
  #silent = 0;

  constructor(stream: ByteStream, readonly daemon: ClientContext, readonly overNetwork: boolean) {
    this.peer = new Peer(stream);
    this.agentTunnel = new AgentTunnel(this.peer);
  }

  /** Resolves when the connection is over. */
  async serve(): Promise<void> {
    const peer = this.peer;
    peer.sendRaw(PREAMBLE);
    peer.note(DAEMON_NOTES.hello, 0, daemonHello(this.daemon.registry.instance));
    try {
      await peer.receive(this.#dispatch.bind(this), {
        expectsPreamble: false,
        pause: () => peer.congested ? peer.flushed() : undefined,
      });
    } catch (error) {
      log(`dropped a client: ${messageOf(error)}`);
    }
    peer.close();
    this.agentTunnel.close();
    for (const view of this.#views.values()) view.detach();
  }

  /** Called once a second. */
  tick(): void {
    const peer = this.peer;
    // A long upload holds back the client's own heartbeats, so say that it is arriving.
    if (peer.heard && !peer.spoke) peer.send(Binary.alive, 0, new Uint8Array(0));
    this.#silent = peer.heard ? 0 : this.#silent + 1;
    peer.heard = peer.spoke = false;
    const isRemote = this.overNetwork || this.loginEnv !== undefined;
    if (this.#silent >= SILENT_SECONDS && (isRemote || !this.#greeted)) peer.close();
  }

  /** Throws unless `channel` can take a new attachment. */
  checkRoom(channel: number): void {
    if (this.#views.has(channel)) throw new MuxError("that channel is in use");
    if (this.#views.size >= MAX_ATTACHMENTS) {
      throw new MuxError(`a connection holds at most ${MAX_ATTACHMENTS} attachments`);
    }
  }

  attach(session: Session, channel: number, params: CheckedParams<"attach">): void {
    const view = new View(session, this.peer, channel, params, () => this.#views.delete(channel));
    this.#views.set(channel, view);
    if (params.colours) this.#setColours(session, params.colours);
    session.attach(view);
    view.update();
  }

  view(channel: number): View {
    const view = this.#views.get(channel);
    if (!view) throw new MuxError("the session has gone", { code: "no session" });
    return view;
  }

  #dispatch(type: number, channel: number, body: Uint8Array): void {
    if (!this.#greeted && type !== CLIENT_NOTES.hello.type) throw new Error("it sent no hello");
    if (type === Binary.input) return this.#views.get(channel)?.type(body);
    if (type === Binary.report) return void this.#views.get(channel)?.session.write(body);
    if (type === Binary.agent) return this.agentTunnel.receive(channel, body);
    const request = requestNamed(type);
    if (request) return this.#answer(request, channel, decodeBody(REQUESTS[request].params, body));
    const note = decodeNote(CLIENT_NOTES, type, body);
    if (note) this.#hear(note, this.#views.get(channel));
  }

  #answer(name: RequestName, channel: number, params: unknown): void {
    const reply = (result: unknown): void =>
      this.peer.send(REQUESTS[name].reply, channel, encodeBody(result));
    const fail = (error: unknown): void => {
      if (!(error instanceof MuxError)) log(`${name} failed`, error);
      sendError(this.peer, channel, error);
    };
    try {
      if (this.peer.congested) throw new MuxError("too many answers are unread");
      const result = HANDLERS[name](params as never, this, channel);
      if (result instanceof Promise) result.then(reply, fail);
      else reply(result);
    } catch (error) {
      fail(error);
    }
  }

  #hear(note: ClientNote, view: View | undefined): void {
    switch (note.kind) {
      case "hello":
        this.#greeted = true;
        return;
      case "login":
        this.loginEnv = note.env;
        return;
      case "resize":
        return view?.resize({ cols: note.cols, rows: note.rows });
      case "taken":
        return view?.taken(note.bytes);
      case "detach":
        return view?.detach();
      case "release":
        return view?.session.release(view);
      case "thaw":
        if (view) view.frozen = undefined;
        return;
      case "seen":
        return view?.session.markSeen();
      case "colours":
        return view && this.#setColours(view.session, note.colours);
    }
  }

  #setColours(session: Session, colours: Record<string, string>): void {
    session.terminal.colours = this.daemon.registry.colours = colours;
  }
}
