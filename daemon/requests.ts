/** What the daemon does for each request. */

import { type Config, readConfig } from "../state/config.ts";
import { configFolder } from "../state/folders.ts";
import { messageOf, MuxError } from "../system/errors.ts";
import { log } from "../system/log.ts";
import { ByteWriter, toBytes } from "../term/bytes.ts";
import type { CheckedParams, RequestName, Result } from "../wire/protocol.ts";
import type { Caller } from "./caller.ts";
import { planLaunch, sessionEnvironment } from "./launch.ts";
import { nameOfProcess, runsScript } from "./processes.ts";
import { planRun } from "./run_script.ts";
import { compilePattern } from "./search/searcher.ts";
import type { Session } from "./session.ts";
import { type Frozen, View } from "./view.ts";

/** Packed rows in one reply; small enough not to hold up the other channels for long. */
const MAX_ROWS_BYTES = 256 * 1024;

type Handlers = {
  [N in RequestName]: (
    params: CheckedParams<N>,
    client: Caller,
    channel: number,
  ) => Result<N> | Promise<Result<N>>;
};

function joinOrCreate({ name, create }: CheckedParams<"attach">, client: Caller): Session {
  const { registry, socketPath, agent } = client.daemon;
  if (!create || (create.orJoin && registry.sessions.has(name))) return registry.find(name);
  const base = create.env ?? client.loginEnv ?? Deno.env.toObject();
  const env = sessionEnvironment(base, {
    MUX_SOCK: socketPath,
    MUX_SESSION: name,
    ...agent.variables,
  });
  const { shell, history } = sessionConfig(base);
  const neighbour = registry.sessions.get(create.cwdOf ?? "")?.foreground;
  neighbour?.look();
  const cwd = neighbour?.folder ?? create.cwd;
  const launch = planLaunch(shell ? { ...env, SHELL: shell } : env, cwd, create.command);
  const session = registry.create(name, launch, { ...create, history });
  session.home = base.HOME ?? session.home;
  if (create.typed) session.typeFirst(`${create.typed}\r`);
  return session;
}

/** The config of the user who is creating a session. A mistake in it must not deny them a shell. */
function sessionConfig(env: Record<string, string>): Partial<Config> {
  try {
    return readConfig(configFolder((name) => env[name]));
  } catch (error) {
    log(`config ignored: ${messageOf(error)}`);
    return {};
  }
}

function frozenOf(view: View): Frozen {
  return view.frozen ?? view.freeze(true);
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

  rows({ attachment, freeze, from, count }, client) {
    const view = client.view(attachment);
    const { transcript, ...shape } = freeze ? view.freeze(freeze === "all") : frozenOf(view);
    const out = new ByteWriter();
    for (const row of transcript.packedRows(from, from + count)) {
      out.raw(row);
      if (out.length > MAX_ROWS_BYTES) break;
    }
    return { length: transcript.length, ...shape, packed: out.view().toBase64() };
  },

  async room({ attachment }, client) {
    await client.view(attachment).session.input.room();
    return {};
  },

  async quic({ address, identity }, { daemon }) {
    return { address: await daemon.listenQuic(identity, address) };
  },

  search({ attachment, pattern, ignoreCase, from, backward }, client) {
    const query = {
      kind: "search",
      pattern: compilePattern(pattern, ignoreCase),
      from,
      backward,
    } as const;
    return client.daemon.searcher.run(frozenOf(client.view(attachment)).transcript, query);
  },

  grep({ attachment, pattern, from }, client) {
    const query = { kind: "grep", pattern: compilePattern(pattern, false), from } as const;
    return client.daemon.searcher.run(frozenOf(client.view(attachment)).transcript, query);
  },

  run({ attachment, words, token }, client) {
    const view = client.view(attachment), path = `${client.daemon.socketPath}.${token}`;
    const { foreground } = view.session.pty, program = nameOfProcess(foreground);
    const { script, typed } = planRun(program, words, token, path);
    if (runsScript(foreground)) {
      throw new MuxError(`the session is running a ${program} script`, { code: "busy" });
    }
    Deno.writeTextFileSync(path, script, { createNew: true, mode: 0o600 });
    view.scripts.push(path);
    view.session.type(toBytes(typed));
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
