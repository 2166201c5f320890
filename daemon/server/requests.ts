/** What the daemon does for each request. */

import { codeOf, messageOf, MuxError } from "../../system/errors.ts";
import { reactor } from "../../system/reactor.ts";
import { toBytes } from "../../term/bytes.ts";
import type { Size } from "../../term/screen/cell.ts";
import {
  Binary,
  type CheckedParams,
  DAEMON_NOTES,
  type RequestName,
  type Result,
  webAddress,
} from "../../wire/protocol.ts";
import { makeWorktree, planReview } from "../os/git.ts";
import { portsOf } from "../os/ports.ts";
import type { Contents } from "../saved/record.ts";
import { createSession } from "../session/creation.ts";
import type { Session } from "../session/session.ts";
import { Attachment } from "./attachment.ts";
import type { Caller } from "./caller.ts";
import { refusalFor } from "./greeting.ts";
import { READING_HANDLERS } from "./reading_requests.ts";
import { callWall } from "./wall_calls.ts";

type Handlers = {
  [N in RequestName]: (
    params: CheckedParams<N>,
    client: Caller,
    channel: number,
  ) => Result<N> | Promise<Result<N>>;
};

function join(
  session: Session,
  params: CheckedParams<"attach">,
  client: Caller,
  channel: number,
): Result<"attach"> {
  client.attach(session, channel, params);
  const agent = params.agent
    ? params.agent.path ?? client.agentTunnel
    : client.loginEnv?.SSH_AUTH_SOCK;
  if (agent && (params.holder || params.create)) {
    client.daemon.agent.offer(agent, params.holder ? client.peer : undefined);
  }
  const { name, uid, id, pty: { pid } } = session;
  return { name, uid, id, pid };
}

function attach(
  params: CheckedParams<"attach">,
  client: Caller,
  channel: number,
): Result<"attach"> | Promise<Result<"attach">> {
  const { name, create } = params, { registry, registry: { savedSessions } } = client.daemon;
  client.checkFree(channel);
  if (params.saved) return client.attachSaved(channel, params);
  if (!create) return join(registry.find(params), params, client, channel);

  const isUndo = create.restore === "undo";
  const past = create.restore && savedSessions.find(params, isUndo), wanted = past ?? params;
  const running = (): Session | undefined =>
    (wanted.uid ? registry.lookUp(wanted) : undefined) ??
      (create.ifTaken === "join" ? registry.lookUp({ name }) : undefined);
  const enter = (saved?: Contents): Result<"attach"> =>
    join(running() ?? createSession(wanted, create, client, saved), params, client, channel);
  if (isUndo && !past && params.uid) registry.forgetEnd(params.uid);
  if (running() || !(past || isUndo)) return enter();

  const reading = client.savedSessions().then(() => savedSessions.read(wanted, "history", isUndo))
    .catch((error) => {
      if (isUndo) throw error;
      return unreadable(create.size, error);
    });
  return client.holdFrames(channel, reading.then(enter));
}

/** A record that cannot be read costs nobody a shell, and the session says why it has no past. */
function unreadable(size: Size, error: unknown): Contents | undefined {
  return codeOf(error) === "no session"
    ? undefined
    : { facts: { size }, savedAt: 0, troubles: [messageOf(error)] };
}

/** A handler's result is the reply; a {@link MuxError} that it throws is sent as an error. */
export const HANDLERS: Handlers = {
  count({ detailed }, { daemon: { registry }, greeted }) {
    if (detailed) throw refusalFor(greeted);
    return { listing: { ...registry.list(false), ended: [], saved: [] } };
  },

  list({ since, detailed }, { daemon: { registry } }) {
    return since === registry.revision ? {} : { listing: registry.list(detailed) };
  },

  async ports(session, { daemon }) {
    return { ports: await portsOf(daemon.registry.find(session).pty.pid) };
  },

  mark(mark, { daemon: { registry } }) {
    const session = registry.find(mark);
    session.activity.marked(mark);
    registry.markDirty(session);
    return {};
  },

  watch: (params, { daemon, peer }) => daemon.publisher.watch(peer, params),

  dismiss: (wanted, { daemon: { registry } }) => registry.dismiss(wanted).then(() => ({})),

  worktree: async ({ folder, branch }) => ({ path: await makeWorktree(folder, branch) }),

  async review(wanted, { daemon: { registry } }) {
    const session = registry.lookUp(wanted);
    session?.foreground.look();
    return await planReview(
      (session
        ? session.workFolder
        : (await registry.savedSessions.read(wanted, "facts")).facts.cwd) ?? "/",
    );
  },

  offer({ address, ...wanted }, { daemon: { registry } }) {
    const walls = registry.find(wanted).holders.filter((one) => one instanceof Attachment).filter((
      { output },
    ) => output === "screen");
    if (!webAddress(address)) throw new MuxError("only an http or https address is taken");
    if (walls.length === 0) throw new MuxError("no wall shows this session");
    for (const { peer, channel } of walls) {
      if (!peer.congested) {
        peer.note(DAEMON_NOTES.offered, channel, { address: webAddress(address)!.href });
      }
    }
    return {};
  },

  attach,

  ...READING_HANDLERS,

  status({ reset }, { daemon: { registry } }) {
    const sessions = [...registry.sessions.values()];
    const histories = sessions.flatMap(({ terminal }) =>
      [terminal.screen.history, terminal.imageStore ?? []].flat()
    );
    const longestStepMs = Math.round(reactor.longestStepMs * 10) / 10;
    if (reset) reactor.longestStepMs = 0;
    return {
      longestStepMs,
      attachments: sessions.reduce((sum, { attachments }) => sum + attachments.size, 0),
      historyBytes: histories.reduce((sum, { weight }) => sum + weight, 0),
      historyBudget: Math.round(registry.budget.bytes),
    };
  },

  picture({ attachment, id }, client) {
    return {
      picture: client.attachment(attachment).session.terminal.imageStore?.pictures.get(id)?.picture,
    };
  },

  image({ attachment, serial, offset, count }, client, channel) {
    const stored = client.attachment(attachment).session.terminal.imageStore?.images.get(serial);
    if (!stored) throw new MuxError("the image has gone");
    client.peer.send(Binary.output, channel, stored.bytes.subarray(offset, offset + count));
    return {};
  },

  documents: async (_, { daemon, peer }) => (await daemon.documents()).watch(peer),
  put: async (params, { daemon }) => (await daemon.documents()).put(params),
  undo: async (params, { daemon }) => (await daemon.documents()).undo(params),

  async wall(call, { daemon: { registry } }) {
    return { reply: await callWall(registry.find({ name: "", uid: call.uid }), call) };
  },

  notebook: (params, { daemon }) => daemon.notebook.change(params),

  feed({ text, ...wanted }, { daemon: { registry } }) {
    const session = registry.find(wanted);
    session.readWaiting();
    session.terminal.write(toBytes(text));
    session.settle();
    return {};
  },

  remain({ remains, ...wanted }, { daemon: { registry } }) {
    registry.find(wanted).remains = remains;
    return {};
  },

  reading({ attachment }, client) {
    const { readsLines, handlesKeys } = client.attachment(attachment).session.pty;
    return { reads: readsLines ? "lines" : handlesKeys ? "keys" : "raw" };
  },

  async room({ attachment }, client) {
    await client.attachment(attachment).session.input.room();
    return {};
  },

  async quic({ address, identity }, { daemon }) {
    return { address: await daemon.listenQuic(identity, address) };
  },

  async run({ attachment, words, token }, client) {
    const own = client.attachment(attachment), path = `${client.daemon.socketPath}.${token}`;
    own.session.prompt.giveWay();
    await own.session.runs.start({ words, token, path }, own.signal);
    own.scripts.push(path);
    own.session.foreground.expectChange();
    return {};
  },

  rename({ to, ...session }, { daemon: { registry } }) {
    registry.rename(registry.find(session), to);
    return {};
  },

  upgrade: ({ executable }, { daemon }) => daemon.upgrade(executable),

  keep(wanted, { daemon: { registry } }) {
    const session = registry.find(wanted);
    if (session.keep !== "off") session.keep = "history";
    registry.markDirty(session);
    return { isKept: registry.recorder.levelOf(session) === "history" };
  },

  async stop({ force }, { daemon }) {
    const count = daemon.registry.listed.length;
    if (count > 0 && !force) {
      throw new MuxError(`${count} session${count === 1 ? " is" : "s are"} still running`, {
        hint: "end them first, or use `mux d stop --force`",
      });
    }
    return { unsaved: await daemon.stop("asked to") };
  },

  end({ confirmed, own, staysOnWall, ...wanted }, client) {
    const session = client.daemon.registry.find(wanted);
    const others =
      session.holders.filter((attachment) =>
        !(attachment instanceof Attachment && attachment.peer === client.peer &&
          attachment.channel === own)
      ).length;
    const accepted = confirmed || others === 0 || session.ending;
    if (accepted) session.end(staysOnWall);
    return { accepted, others };
  },
};
