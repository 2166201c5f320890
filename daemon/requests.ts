/** What the daemon does for each request. */

import { MuxError } from "../system/errors.ts";
import { reactor } from "../system/reactor.ts";
import { inTurns } from "../system/turns.ts";
import type { CheckedParams, RequestName, Result } from "../wire/protocol.ts";
import type { Caller } from "./caller.ts";
import { createSession } from "./creation.ts";
import { gatherNotes, readPlainText, readRows } from "./reading.ts";
import { grep, seek } from "./search/queries.ts";
import { compilePattern } from "./search/searcher.ts";
import type { Session } from "./session.ts";
import { View } from "./view.ts";

type Handlers = {
  [N in RequestName]: (
    params: CheckedParams<N>,
    client: Caller,
    channel: number,
  ) => Result<N> | Promise<Result<N>>;
};

function joinOrCreate({ name, create }: CheckedParams<"attach">, client: Caller): Session {
  const { registry } = client.daemon;
  const joins = !create || (create.orJoin && registry.sessions.has(name));
  return joins ? registry.find(name) : createSession(name, create, client);
}

/** A handler's result is the reply; a {@link MuxError} that it throws is sent as an error. */
export const HANDLERS: Handlers = {
  list({ since, detailed }, { daemon: { registry } }) {
    return since === registry.revision ? {} : { listing: registry.list(detailed) };
  },

  watch(_, { daemon, peer }) {
    daemon.publisher.watch(peer);
    return {};
  },

  attach(params, client, channel) {
    client.checkFree(channel);
    const session = joinOrCreate(params, client);
    client.attach(session, channel, params);
    const agent = params.agent
      ? params.agent.path ?? client.agentTunnel
      : client.loginEnv?.SSH_AUTH_SOCK;
    if (agent && (params.holder || params.create)) client.daemon.agent.offer(agent);
    return { id: session.id, pid: session.pty.pid };
  },

  async rows({ attachment, freeze, from, count }, client) {
    const view = client.view(attachment), { transcript, ...shape } = await view.frozen(freeze);
    const packed = readRows(transcript, from, count, view.isPlain).toBase64();
    return { length: transcript.length, ...shape, packed };
  },

  async text({ attachment, from }, client) {
    return readPlainText((await client.view(attachment).frozen()).transcript, from);
  },

  async notes({ attachment, near }, client) {
    const view = client.view(attachment), found = { notes: [], from: 0, to: 0 };
    await inTurns(gatherNotes((await view.frozen()).transcript, near, found), view.signal);
    return found;
  },

  status({ reset }, { daemon: { registry } }) {
    const sessions = [...registry.sessions.values()];
    const histories = sessions.map(({ terminal }) => terminal.screen.history);
    const longestStepMs = Math.round(reactor.longestStepMs * 10) / 10;
    if (reset) reactor.longestStepMs = 0;
    return {
      longestStepMs,
      attachments: sessions.reduce((sum, { views }) => sum + views.size, 0),
      historyBytes: histories.reduce((sum, { weight }) => sum + weight, 0),
      historyBudget: Math.round(registry.budget.bytes),
    };
  },

  async room({ attachment }, client) {
    await client.view(attachment).session.input.room();
    return {};
  },

  async quic({ address, identity }, { daemon }) {
    return { address: await daemon.listenQuic(identity, address) };
  },

  async search({ attachment, pattern, ignoreCase, from, backward }, client) {
    const view = client.view(attachment), compiled = compilePattern(pattern, ignoreCase);
    const { transcript } = await view.frozen();
    return client.daemon.searcher.run(
      view.signal,
      (ask) => seek(ask, transcript, compiled, from, backward),
    );
  },

  async grep({ attachment, pattern, from }, client) {
    const view = client.view(attachment), compiled = compilePattern(pattern, false);
    const { transcript } = await view.frozen();
    return client.daemon.searcher.run(view.signal, (ask) => grep(ask, transcript, compiled, from));
  },

  async run({ attachment, words, token }, client) {
    const view = client.view(attachment), path = `${client.daemon.socketPath}.${token}`;
    view.session.flushFirstLine();
    await view.session.runs.start({ words, token, path }, view.signal);
    view.scripts.push(path);
    view.session.foreground.expectChange();
    return {};
  },

  rename({ name, to }, { daemon }) {
    daemon.registry.rename(name, to);
    return {};
  },

  upgrade: ({ executable }, { daemon }) => daemon.upgrade(executable),

  stop({ force }, { daemon }) {
    const count = daemon.registry.listed.length;
    if (count > 0 && !force) {
      throw new MuxError(`${count} session${count === 1 ? " is" : "s are"} still running`, {
        hint: "end them first, or use `mux d stop --force`",
      });
    }
    // After the reply has been queued.
    queueMicrotask(() => daemon.stop("asked to"));
    return {};
  },

  end({ name, confirmed, own }, client) {
    const session = client.daemon.registry.find(name);
    const others =
      session.holders.filter((view) =>
        !(view instanceof View && view.peer === client.peer && view.channel === own)
      ).length;
    const accepted = confirmed || others === 0 || session.ending;
    if (accepted) session.end();
    return { accepted, others };
  },
};
