/** A channel to one session: its screen or its output one way, typing and sizes the other. */

import { wantedRestoreLevel, wantsTmuxTools } from "../state/config.ts";
import { ownFolder, ownInheritance, ownVariables } from "../system/inheritance.ts";
import { unpackRows } from "../term/history/row_codec.ts";
import type { Point, Size } from "../term/screen/cell.ts";
import type { Row } from "../term/screen/row.ts";
import { Mirror } from "../term/sync/screen_sync.ts";
import type { ChannelListener, Connection } from "./connection.ts";
import {
  Binary,
  CLIENT_NOTES,
  type Creation,
  type DaemonNote,
  type NoteBody,
  type NoteSpec,
  type Params,
  type Result,
} from "./protocol.ts";

/** Smaller than any window of the daemon's, and large enough that typing needs no receipts. */
const RECEIPT_BYTES = 4096;
const INPUT_FRAME_BYTES = 64 * 1024;

/** What an attachment tells its owner. */
export interface AttachmentEvents {
  /** The mirror has changed. */
  screen?(): void;
  /** Raw output, valid only during the call. The daemon sends more once the promise resolves. */
  output?(bytes: Uint8Array): Promise<unknown> | void;
  note?(note: DaemonNote): void;
  lost?(): void;
}

/** Part of a transcript. */
export interface Rows {
  rows: Row[];
  /** Of the whole transcript. */
  length: number;
  size: Size;
  cursor: Point;
  scrolled?: number;
}

/** Whether anyone sees an attachment, and whether its size counts. */
export type Presence = NoteBody<typeof CLIENT_NOTES.presence>;

/** On this machine a session starts from the client's own environment and directory. */
function localised(create: Creation): Creation {
  const env = { ...ownVariables(), ...create.env };
  return { ...create, env, cwd: create.cwd ?? ownFolder(), inheritance: ownInheritance() };
}

/** Another machine is told how much this one's config wants saved. */
function remote(create: Creation): Creation {
  return { keep: wantedRestoreLevel(), hasTmuxTools: wantsTmuxTools(), ...create };
}

function agentOffer(connection: Connection): Params<"attach">["agent"] {
  const path = Deno.env.get("SSH_AUTH_SOCK");
  return connection.onAgent ? {} : connection.isLocal && path ? { path } : undefined;
}

/** Input can be sent at once: it follows the request on the same channel. */
export class Attachment implements ChannelListener {
  readonly channel: number;
  /** Rejects if the daemon refuses. */
  readonly ready: Promise<Result<"attach">>;
  /** False once it has been refused, detached or lost, or the session has exited. */
  open = true;
  #unreceipted = 0;

  constructor(
    readonly connection: Connection,
    params: Params<"attach">,
    readonly events: AttachmentEvents = {},
    readonly mirror: Mirror = new Mirror(),
  ) {
    this.channel = connection.newChannel();
    connection.listen(this.channel, this);
    const create = params.create && (connection.isLocal ? localised : remote)(params.create);
    const agent = agentOffer(connection);

    this.ready = connection.request("attach", { ...params, create, agent }, this.channel);
    this.ready.catch(() => this.#shut());
  }

  type(bytes: Uint8Array, frame: number = Binary.input): void {
    for (let at = 0; this.open && at < bytes.length; at += INPUT_FRAME_BYTES) {
      const part = bytes.length > INPUT_FRAME_BYTES
        ? bytes.subarray(at, at + INPUT_FRAME_BYTES)
        : bytes;
      this.connection.peer.send(frame, this.channel, part);
    }
    if (frame === Binary.input) this.connection.peer.stream.typed?.();
  }

  tell<S extends NoteSpec>(spec: S, body: NoteBody<S>): void {
    if (this.open) this.connection.peer.note(spec, this.channel, body);
  }

  /** Rows of the frozen transcript; fewer than `count` if they are large. */
  async rows(from: number, count: number, freeze?: "screen" | "all"): Promise<Rows> {
    const params = { attachment: this.channel, from, count, freeze };
    const { packed, ...rest } = await this.connection.request("rows", params);
    return { ...rest, rows: unpackRows(Uint8Array.fromBase64(packed), rest.size.cols, count) };
  }

  /** The frozen transcript's rows from `from` up to `to`. */
  async *stream(from: number, to: number, batch = 1024): AsyncGenerator<Row> {
    while (from < to) {
      const { rows } = await this.rows(from, Math.min(to - from, batch));
      if (rows.length === 0) return;
      from += rows.length;
      yield* rows;
    }
  }

  detach(): void {
    this.tell(CLIENT_NOTES.detach, {});
    this.#shut();
  }

  bytes(type: number, body: Uint8Array): void {
    const size = body.length;
    if (type === Binary.screen) {
      this.mirror.apply(body);
      this.events.screen?.();
      this.#took(size);
    } else Promise.resolve(this.events.output?.(body)).then(() => this.#took(size));
  }

  note(note: DaemonNote): void {
    if (note.kind === "exited") this.#shut();
    this.events.note?.(note);
  }

  lost(): void {
    this.#shut();
    this.events.lost?.();
  }

  #took(size: number): void {
    if ((this.#unreceipted += size) < RECEIPT_BYTES) return;
    this.tell(CLIENT_NOTES.taken, { bytes: this.#unreceipted });
    this.#unreceipted = 0;
  }

  #shut(): void {
    this.open = false;
    this.connection.unlisten(this.channel);
  }
}
