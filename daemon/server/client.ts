/** One client's connection: its frames in, and its attachments. */

import type { ByteStream } from "../../system/byte_stream.ts";
import { messageOf, MuxError } from "../../system/errors.ts";
import type { Inheritance } from "../../system/inheritance.ts";
import { log } from "../../system/log.ts";
import type { SocketStream } from "../../system/socket_stream.ts";
import { concatBytes, toBytes, toText } from "../../term/bytes.ts";
import { AgentTunnel } from "../../wire/agent_tunnel.ts";
import { PREAMBLE } from "../../wire/frames.ts";
import { Peer } from "../../wire/peer.ts";
import { isPipeFrame, Pipes } from "../../wire/pipes/pipes.ts";
import { work } from "../../wire/pipes/work.ts";
import {
  Binary,
  type CheckedParams,
  CLIENT_NOTES,
  type ClientNote,
  decodeBody,
  decodeNote,
  encodeBody,
  LASTING_REQUESTS,
  PROTOCOL_VERSION,
  type RequestName,
  requestNamed,
  REQUESTS,
  type Result,
} from "../../wire/protocol.ts";
import type { Searcher } from "../history/search/searcher.ts";
import type { SavedSessions } from "../saved/saved_sessions.ts";
import type { SavedAttachment } from "../session/handed_over.ts";
import type { Session } from "../session/session.ts";
import { Attachment, type AttachParams } from "./attachment.ts";
import type { Caller, DaemonServices } from "./caller.ts";
import { type Greeted, refusalFor, sendError, sendHello } from "./greeting.ts";
import type { SavedClient } from "./handed_over.ts";
import type { Reader } from "./reading_requests.ts";
import { HANDLERS } from "./requests.ts";
import { SavedSessionReader } from "./saved_attachment.ts";
import { takeReply } from "./wall_calls.ts";

/** One for each session that a daemon can hold, and as many again for previews and searches. */
export const MAX_ATTACHMENTS = 1024;
/** Requests that await their answers. An attachment needs one at a time. */
const MAX_PENDING = MAX_ATTACHMENTS;
/** A remote client answers each beat. One that misses this many has gone, and must stop counting. */
const MISSED_BEATS = 3;

/** More than a wall types ahead. */
const MAX_HELD_BYTES = 2 * 1024 * 1024;

/** An upgrade asks other unanswered requests again. These would be done twice, or be left half done. */
const UNREPEATABLE: readonly RequestName[] = [
  "wall",
  "worktree",
  "put",
  "undo",
  "dismiss",
  "forget",
];

/** Serves one connection. Whatever goes wrong in it ends only that connection. */
export class Client implements Caller {
  readonly peer: Peer;
  readonly agentTunnel: AgentTunnel;
  loginEnv: Record<string, string> | undefined;
  loginInheritance: Inheritance | undefined;
  #attachments = new Map<number, Attachment>();
  /** Requests whose answers take a while, so that an upgrade can ask them again. */
  readonly #pending = new Set<SavedClient["pending"][number]>();
  readonly #saved = new Map<number, SavedSessionReader>();
  /** The frames for attachments that are still being made. */
  readonly #held = new Map<number, { frames: [type: number, body: Uint8Array][]; bytes: number }>();
  #pipes: Pipes | undefined;
  /** Its protocol is 0 until it has said hello. */
  greeted: Greeted = { protocol: 0, version: "" };
  #missed = 0;
  #heardBy = 0;

  /** With a `refusal`, it may only make the lasting requests, and has little time to. */
  constructor(stream: ByteStream, readonly daemon: DaemonServices, readonly refusal?: MuxError) {
    this.peer = new Peer(stream, daemon.registry.system.clock);
    this.agentTunnel = new AgentTunnel(this.peer);
  }

  get isRemote(): boolean {
    return this.peer.fd === undefined || this.loginEnv !== undefined;
  }

  /** Undefined if the connection cannot outlive an upgrade. */
  save(): SavedClient | undefined {
    const { peer, loginEnv } = this, fd = peer.fd;
    return fd === undefined ? undefined : {
      fd,
      loginEnv,
      loginInheritance: this.loginInheritance,
      greeted: this.greeted.protocol > 0,
      ...this.greeted,
      lastAgentChannel: this.agentTunnel.lastChannel,
      pending: [...this.#pending],
      // One that is still being opened is among those.
      readers: [...this.#saved.values()].filter(({ isOpen }) => isOpen).map((
        { channel, params, isWhole },
      ) => ({ channel, params, isWhole })),
      unread: peer.unread,
      unsent: concatBytes([(peer.stream as SocketStream).unsent, peer.unsent]),
    };
  }

  /** Carries on from `saved`, before anything else is sent. */
  resume(saved: SavedClient): void {
    const { greeted, protocol, version, loginEnv, lastAgentChannel, unsent } = saved;
    this.loginInheritance = saved.loginInheritance;
    if (greeted) this.greeted = { protocol, version };
    this.loginEnv = loginEnv;
    this.agentTunnel.lastChannel = lastAgentChannel;
    for (const { channel, params, isWhole } of saved.readers) {
      const reader = new SavedSessionReader(
        this.daemon.registry.savedSessions,
        this.peer,
        channel,
        params,
      );
      this.#saved.set(channel, Object.assign(reader, { isOpen: true, isWhole }));
    }
    this.peer.sendRaw(unsent);
  }

  resumeAttachment(session: Session, saved: SavedAttachment): void {
    const refusal = refusalFor(this.greeted);
    if (refusal) return sendError(this.peer, 0, refusal);
    this.#addAttachment(session, saved.channel, { ...saved, inputStream: saved.typist }).resume(
      saved,
    );
  }

  /** Resolves when the connection is over. */
  async serve(saved?: SavedClient): Promise<void> {
    const peer = this.peer;
    if (!saved) peer.sendRaw(PREAMBLE);
    else if (saved.greeted) this.#sendHello();
    try {
      for (const { type, channel, body } of saved?.pending ?? []) {
        if (type === REQUESTS.upgrade.type) {
          peer.send(REQUESTS.upgrade.reply, channel, encodeBody({}));
        } else this.#dispatch(type, channel, toBytes(body));
      }
      await peer.receive(this.#dispatch.bind(this), {
        unread: saved?.unread,
        expectsPreamble: false,
        pause: () => peer.congested ? peer.flushed() : undefined,
      });
    } catch (error) {
      log(`dropped a client: ${messageOf(error)}`);
    }
    peer.close();
    this.daemon.publisher.forget(peer);
    this.agentTunnel.close();
    this.#pipes?.drop(new MuxError("the client has gone"));
    for (const attachment of [...this.#attachments.values(), ...this.#saved.values()]) {
      attachment.detach();
    }
  }

  /** Tells the client that the daemon is there, and drops one that seems not to be. */
  beat(): void {
    const peer = this.peer;
    this.#missed = peer.heardAt > this.#heardBy ? 0 : this.#missed + 1;
    this.#heardBy = peer.heardAt;
    const { isRemote } = this;
    if (
      this.#missed >= MISSED_BEATS &&
      (isRemote || this.greeted.protocol === 0 || (this.refusal && this.#pending.size === 0))
    ) {
      this.daemon.publisher.events.fellSilent(peer, Date.now() - (peer.clock.now() - peer.heardAt));
      peer.close();
    } else if (!peer.congested) peer.beat();
  }

  checkFree(channel: number): void {
    const kinds = [this.#attachments, this.#saved, this.#held];
    if (kinds.some((kind) => kind.has(channel))) throw new MuxError("that channel is in use");
    if (kinds.reduce((sum, { size }) => sum + size, 0) >= MAX_ATTACHMENTS) {
      throw new MuxError(`a connection holds at most ${MAX_ATTACHMENTS} attachments`);
    }
  }

  attach(session: Session, channel: number, params: CheckedParams<"attach">): void {
    if (this.peer.closed) return;
    const attachment = this.#addAttachment(session, channel, params);
    if (params.colours) this.#setColours(session, params.colours);
    session.attach(attachment);
    attachment.update();
  }

  attachSaved(channel: number, params: CheckedParams<"attach">): Promise<Result<"attach">> {
    const reader = new SavedSessionReader(
      this.daemon.registry.savedSessions,
      this.peer,
      channel,
      params,
    );
    this.#saved.set(channel, reader);
    return this.savedSessions().then(() => reader.open()).catch((error) => {
      this.#saved.delete(channel);
      throw error;
    });
  }

  holdFrames<T>(channel: number, opening: Promise<T>): Promise<T> {
    this.#held.set(channel, { frames: [], bytes: 0 });
    return opening.finally(() => {
      const { frames } = this.#held.get(channel)!;
      this.#held.delete(channel);
      for (const [type, body] of frames) this.#dispatch(type, channel, body);
    });
  }

  get searcher(): Searcher {
    return this.daemon.searcher;
  }

  async savedSessions(): Promise<SavedSessions> {
    const { recorder, savedSessions } = this.daemon.registry;
    await recorder.followConfig();
    return savedSessions;
  }

  reader(channel: number): Reader {
    return this.#saved.get(channel) ?? this.attachment(channel);
  }

  attachment(channel: number): Attachment {
    const attachment = this.#attachments.get(channel);
    if (!attachment) throw new MuxError("the session has gone", { code: "no session" });
    return attachment;
  }

  #addAttachment(session: Session, channel: number, params: AttachParams): Attachment {
    const attachment = new Attachment(
      session,
      this.peer,
      channel,
      params,
      () => this.#attachments.delete(channel),
      this.isRemote,
    );
    this.#attachments.set(channel, attachment);
    return attachment;
  }

  #dispatch(type: number, channel: number, body: Uint8Array): void {
    if (
      (this.greeted.protocol !== PROTOCOL_VERSION || this.refusal) && !this.#passes(type, channel)
    ) return;
    const held = this.#held.get(channel);
    if (held && type !== Binary.agent) {
      if ((held.bytes += body.length + 16) > MAX_HELD_BYTES) {
        throw new Error("it sent too much too soon");
      }
      return void held.frames.push([type, body.slice()]);
    }
    if (type === Binary.input) return this.#attachments.get(channel)?.type(body);
    if (type === Binary.report) return void this.#attachments.get(channel)?.session.write(body);
    if (type === Binary.agent) return this.agentTunnel.receive(channel, body);
    if (isPipeFrame(type)) {
      return (this.#pipes ??= new Pipes(this.peer, work)).receive(type, channel, body);
    }
    const request = requestNamed(type);
    if (request) return this.#answer(request, channel, body);
    const note = decodeNote(CLIENT_NOTES, type, body);
    if (note?.kind === "detach") {
      this.#saved.get(channel)?.detach();
      this.#saved.delete(channel);
    }
    if (note) this.#hear(note, this.#attachments.get(channel));
  }

  /** Whether a frame is taken from a client that is held to the lasting requests. */
  #passes(type: number, channel: number): boolean {
    if (type === CLIENT_NOTES.hello.type) return true;
    if (this.greeted.protocol === 0) throw new Error("it sent no hello");
    const request = requestNamed(type);
    const refusal = LASTING_REQUESTS.includes(request!)
      ? undefined
      : refusalFor(this.greeted) ?? this.refusal;
    if (refusal && request) sendError(this.peer, channel, refusal);
    // The first release's wall shows only why a connection has closed.
    if (refusal && (request || isPipeFrame(type))) sendError(this.peer, 0, refusal);
    return !refusal;
  }

  #sendHello(): void {
    sendHello(this.peer, this.greeted, this.daemon.hostId, this.daemon.registry.instance);
  }

  #answer(name: RequestName, channel: number, body: Uint8Array): void {
    const params = decodeBody(REQUESTS[name].params, body);
    const reply = (result: unknown): void =>
      this.peer.sendWhole(REQUESTS[name].reply, channel, encodeBody(result));
    const fail = (error: unknown): void => {
      if (!(error instanceof MuxError)) log(`${name} failed`, error);
      sendError(this.peer, channel, error);
    };
    try {
      if (this.peer.congested) throw new MuxError("too many answers are unread");
      if (this.#pending.size >= MAX_PENDING) {
        throw new MuxError(`at most ${MAX_PENDING} requests can wait for an answer`);
      }
      const result = HANDLERS[name](params as never, this, channel);
      if (!(result instanceof Promise)) return reply(result);
      const pending = { type: REQUESTS[name].type, channel, body: toText(body) };
      this.#pending.add(pending);
      const answered = result.then(reply, fail).finally(() => {
        this.#pending.delete(pending);
        this.daemon.unrepeatable.delete(answered);
      });
      if (UNREPEATABLE.includes(name)) this.daemon.unrepeatable.add(answered);
    } catch (error) {
      fail(error);
    }
  }

  #hear(note: ClientNote, attachment: Attachment | undefined): void {
    switch (note.kind) {
      case "hello":
        if (this.greeted.protocol > 0) return;
        this.greeted = { protocol: Math.max(1, note.protocol), version: note.version };
        return this.#sendHello();
      case "login":
        this.loginEnv = note.env;
        this.loginInheritance = note.inheritance;
        return;
      case "taken":
        return attachment?.taken(note.bytes);
      case "detach":
        return attachment?.detach();
      case "presence":
        return attachment?.present(note);
      case "attended":
        return void (attachment && (attachment.isAttended = note.isAttended));
      case "replied":
        return takeReply(this.peer, note.number, note.reply);
      case "thaw":
        return attachment?.thaw();
      case "seen":
        return attachment?.session.markSeen();
      case "colours":
        return attachment && this.#setColours(attachment.session, note.colours);
    }
  }

  #setColours(session: Session, colours: Record<string, string>): void {
    session.terminal.setColours(this.daemon.registry.colours = colours);
  }
}
