/**
 * What a daemon hands to the executable that takes its place. It is a run of records, each after
 * its length: the format's name, the daemon, each client, then each session. Descriptors go by
 * number, since they stay open.
 */

import * as v from "valibot";
import { ByteReader, ByteWriter, toBytes, toText } from "../../term/bytes.ts";
import { Transcript } from "../../term/history/transcript.ts";
import { readBlocks, readTerminal, writeBlocks, writeTerminal } from "../../term/sync/snapshot.ts";
import { Terminal } from "../../term/terminal.ts";
import { decodeBody, encodeBody } from "../../wire/protocol.ts";

/** A new optional field needs no new version. Every later mux has to read this one. */
const FORMAT = "mux-handover 1";

const Whole = v.pipe(v.number(), v.safeInteger());
const Size = v.object({ cols: Whole, rows: Whole });
const Texts = v.record(v.string(), v.string());

const DaemonFields = v.object({
  socket: v.string(),
  listener: Whole,
  /** The descriptor of each lock, by its path. */
  locks: v.record(v.string(), Whole),
  /** A source is an agent's path, or the descriptor of the client that tunnels to one. */
  agent: v.object({ listener: v.optional(Whole), sources: v.array(v.union([v.string(), Whole])) }),
  quic: v.optional(v.object({
    address: v.object({ name: v.string(), port: Whole }),
    identity: v.object({ certificate: v.string(), key: v.string(), code: v.string() }),
  })),
  registry: v.object({
    instance: v.string(),
    revision: Whole,
    lastId: Whole,
    ended: v.array(Whole),
    exits: v.array(v.object({ name: v.string(), status: Whole })),
    colours: Texts,
  }),
  counts: v.object({ clients: Whole, sessions: Whole }),
});

const ClientFields = v.object({
  fd: Whole,
  greeted: v.boolean(),
  capabilities: v.optional(v.array(v.string()), []),
  loginEnv: v.optional(Texts),
  lastAgentChannel: Whole,
  /** Requests that have had no answer, as their frames. */
  pending: v.array(v.object({ type: Whole, channel: Whole, body: v.string() })),
});

const ViewFields = v.object({
  /** Its client's descriptor. */
  client: Whole,
  channel: Whole,
  output: v.picklist(["screen", "raw", "none"]),
  holder: v.boolean(),
  passive: v.boolean(),
  hidden: v.optional(v.boolean(), false),
  size: v.optional(Size),
  inFlight: Whole,
  scripts: v.array(v.string()),
  frozen: v.optional(v.object({ size: Size, cursor: v.object({ x: Whole, y: Whole }) })),
});

const SessionFields = v.object({
  id: Whole,
  name: v.string(),
  former: v.array(v.string()),
  fd: Whole,
  pid: Whole,
  carrier: v.optional(v.picklist(["brief", "lasting"])),
  mark: v.optional(v.object({ kind: v.string(), text: v.string() })),
  commandStart: v.optional(Whole),
  home: v.optional(v.string()),
  usedAt: v.optional(Whole),
  titledBy: v.optional(Whole),
  /** In the order in which they last claimed the size. */
  views: v.array(ViewFields),
});

/** With half a frame that has been read, and all that has not been written. */
export type SavedClient = v.InferOutput<typeof ClientFields> & {
  unread: Uint8Array;
  unsent: Uint8Array;
};
export type SavedView = v.InferOutput<typeof ViewFields> & { transcript?: Transcript };
export type SavedSession = Omit<v.InferOutput<typeof SessionFields>, "views"> & {
  views: SavedView[];
  input: Uint8Array;
  terminal: Terminal;
};
export type Handover = Omit<v.InferOutput<typeof DaemonFields>, "counts"> & {
  clients: SavedClient[];
  sessions: SavedSession[];
};

/** Told of a session whose screen and history cannot be read, and are replaced by blank ones. */
export type OnDamage = (session: string, error: unknown) => void;

/** The descriptors that have to stay open. */
export function descriptorsOf({ listener, locks, agent, clients, sessions }: Handover): number[] {
  const held = [...clients, ...sessions].map(({ fd }) => fd);
  return [listener, agent.listener ?? [], Object.values(locks), held].flat();
}

/** The records of `handover`. Each is valid until the next is asked for. */
export function* writeHandover({ clients, sessions, ...daemon }: Handover): Generator<Uint8Array> {
  const out = new ByteWriter();
  const record = (fill: () => void): Uint8Array => {
    out.length = 4;
    fill();
    new DataView(out.bytes.buffer).setInt32(0, out.length - 4);
    return out.view();
  };
  const counts = { clients: clients.length, sessions: sessions.length };
  yield record(() => out.raw(toBytes(FORMAT)));
  yield record(() => out.raw(encodeBody({ ...daemon, counts })));
  for (const { unread, unsent, ...fields } of clients) {
    yield record(() => [encodeBody(fields), unread, unsent].forEach((part) => out.block(part)));
  }
  for (const { input, terminal, views, ...fields } of sessions) {
    yield record(() => {
      const described = views.map((view) => ({ ...view, transcript: undefined }));
      out.block(encodeBody({ ...fields, views: described }));
      out.block(input);
      writeTerminal(terminal, out);
      for (const { transcript } of views) if (transcript) writeBlocks(transcript.blocks, out);
    });
  }
}

function readClient(from: ByteReader): SavedClient {
  return {
    ...decodeBody(ClientFields, from.block()),
    unread: from.block().slice(),
    unsent: from.block().slice(),
  };
}

function readSession(from: ByteReader, onDamage?: OnDamage): SavedSession {
  const fields = decodeBody(SessionFields, from.block());
  const input = from.block().slice();
  try {
    const terminal = readTerminal(from);
    const views = fields.views.map((view) =>
      view.frozen ? { ...view, transcript: new Transcript(readBlocks(from)) } : view
    );
    return { ...fields, input, terminal, views };
  } catch (error) {
    if (!onDamage) throw error;
    onDamage(fields.name, error);
    const views = fields.views.map((view) => ({ ...view, frozen: undefined }));
    const size = views.findLast((view) => view.size && !view.passive)?.size;
    return { ...fields, input, terminal: new Terminal(size ?? { cols: 80, rows: 24 }), views };
  }
}

/** Reads a hand-over from `take`, which gives exactly the bytes asked for, or throws. */
export function readHandover(take: (count: number) => Uint8Array, onDamage?: OnDamage): Handover {
  const next = (): ByteReader => new ByteReader(take(new ByteReader(take(4)).i32()));
  const format = toText(next().bytes);
  if (format !== FORMAT) throw new RangeError(`it reads ${FORMAT}, not ${format.slice(0, 40)}`);
  const { counts, ...daemon } = decodeBody(DaemonFields, next().bytes);
  return {
    ...daemon,
    clients: Array.from({ length: counts.clients }, () => readClient(next())),
    sessions: Array.from({ length: counts.sessions }, () => readSession(next(), onDamage)),
  };
}
