/** Opening a connection to any kind of host. */

import type { Host } from "../state/host.ts";
import type { ByteStream } from "../system/byte_stream.ts";
import { MuxError } from "../system/errors.ts";
import { restoreUnpacked } from "../system/unpacked.ts";
import { serveAgent } from "./agent_tunnel.ts";
import { approvalIn } from "./banner.ts";
import { Connection } from "./connection.ts";
import { Deadline } from "./deadline.ts";
import { PROTOCOL_VERSION } from "./protocol.ts";
import type { Prompting } from "./question.ts";
import { connectQuic } from "./transports/quic.ts";
import { connectOrStart, connectSocket } from "./transports/socket.ts";
import { connectSsh } from "./transports/ssh.ts";
import { connectVia } from "./transports/via.ts";
import { mismatchError, upgradeDaemon } from "./versions.ts";

export interface DialOptions {
  /** Start a local daemon that is not running. A proxy starts one when a session is created. */
  start?: boolean;
  /** By default, nowhere. */
  prompting?: Prompting;
  /** Let the daemon's sessions use this machine's ssh agent. */
  forwardAgent?: boolean;
  /** Offer the login to scripts, as a wall does. */
  sharesLogin?: boolean;
  /** For a daemon of another protocol. By default an older one is upgraded, where a newer mux is at hand. */
  mismatch?: "upgrade" | "refuse" | "allow";
  signal?: AbortSignal;
}

type OpenOptions = Required<Omit<DialOptions, "forwardAgent" | "mismatch">> & {
  onBanner(gist: string): void;
};

interface Transport<H extends Host> {
  /** From the first packet to the daemon's hello, not counting the user's time to answer. */
  patienceMs: number;
  /** Logging in may put questions to the user. */
  canAsk: boolean;
  open(host: H, options: OpenOptions): Promise<ByteStream>;
}

/** A new kind of host is a file in `transports/` and a row here. */
const TRANSPORTS: { [K in Host["kind"]]: Transport<Extract<Host, { kind: K }>> } = {
  sock: {
    patienceMs: 7000,
    canAsk: false,
    open: async ({ path }, { start, signal }) =>
      start ? await connectOrStart(path, signal) : connectSocket(path),
  },
  ssh: {
    patienceMs: 15_000,
    canAsk: true,
    open: ({ line }, options) => connectSsh(line, options),
  },
  quic: {
    patienceMs: 5000,
    canAsk: false,
    open: ({ name, port }, { signal }) => connectQuic(name, port, signal),
  },
  away: {
    patienceMs: 1000,
    canAsk: false,
    open: () =>
      Promise.reject(new MuxError("this machine does not know that host", { code: "away" })),
  },
  via: {
    patienceMs: 30_000,
    canAsk: true,
    open: ({ command }, { prompting }) => Promise.resolve(connectVia(command, prompting)),
  },
};

/** A login that waits at a link needs its user, so it is not dialled over and over. */
function timedOut(banner: string): MuxError {
  const request = approvalIn(banner);
  if (!request) return new MuxError("timed out");
  return new MuxError(`not approved in time: ${request.slice(0, 500)}`, {
    code: "refused",
    hint: "open the host, and follow the link that it shows",
  });
}

/** Enough looks at a busy daemon to outlast another command's trial of the new executable. */
const UPGRADE_LOOKS = 300;

/** Connects to the daemon of `host`, which speaks this protocol unless a mismatch is allowed. */
export async function dial(host: Host, options: DialOptions = {}): Promise<Connection> {
  const { mismatch = "upgrade" } = options;
  for (let left = UPGRADE_LOOKS;; left--) {
    const connection = await connect(host, { ...options, mismatch }), { hello } = connection;
    if (hello.protocol === PROTOCOL_VERSION || mismatch === "allow") return connection;
    const mayUpgrade = mismatch === "upgrade" && host.kind === "sock" && left > 0;
    if (!mayUpgrade || hello.protocol > PROTOCOL_VERSION) {
      connection.close();
      throw mismatchError(host, hello);
    }
    await upgradeDaemon(connection);
  }
}

async function connect(host: Host, options: DialOptions): Promise<Connection> {
  const { start = false, forwardAgent = false, sharesLogin = false } = options;
  const transport = TRANSPORTS[host.kind] as Transport<Host>;
  const isLocal = host.kind === "sock";
  let banner = "";
  using deadline = new Deadline(transport.patienceMs, () => timedOut(banner), options.signal);
  const prompting = transport.canAsk ? deadline.excuse(options.prompting ?? "never") : "never";
  if (!isLocal) await restoreUnpacked();
  const stream = await transport.open(host, {
    start,
    prompting,
    sharesLogin,
    signal: deadline.signal,
    onBanner: (gist) => banner = gist,
  });
  const connection = await Connection.open(stream, isLocal, deadline.signal, {
    upgrades: options.mismatch === "upgrade",
  });
  if (forwardAgent && !isLocal) serveAgent(connection);
  return connection;
}

/** Runs `use` on a connection that lasts only as long as it does. */
export async function withConnection<T>(
  host: Host,
  options: DialOptions,
  use: (connection: Connection) => T | Promise<T>,
): Promise<T> {
  const connection = await dial(host, options);
  try {
    return await use(connection);
  } finally {
    connection.close();
  }
}
