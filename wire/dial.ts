/** Opening a connection to any kind of host. */

import { MuxError } from "../state/errors.ts";
import type { Host } from "../state/host.ts";
import { Connection } from "./connection.ts";
import type { ByteStream } from "./peer.ts";
import { connectOrStart, connectSocket } from "./transports/socket.ts";

/** A daemon answers a hello at once; this allows for a loaded machine. */
const HELLO_PATIENCE_MS = 7000;

export interface DialOptions {
  /** Start the daemon if it is not running. */
  start?: boolean;
  signal?: AbortSignal;
}

function openStream(host: Host, { start, signal }: DialOptions): Promise<ByteStream> {
  if (host.kind !== "sock") throw new MuxError(`${host.kind} hosts are not supported`);
  return start ? connectOrStart(host.path, signal) : connectSocket(host.path);
}

/** Connects to `host` and exchanges hellos. */
export async function dial(host: Host, options: DialOptions = {}): Promise<Connection> {
  const stream = await openStream(host, options);
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(new MuxError("no answer")), HELLO_PATIENCE_MS);
  try {
    const signal = AbortSignal.any([late.signal, ...options.signal ? [options.signal] : []]);
    return await Connection.open(stream, host.kind === "sock", signal);
  } finally {
    clearTimeout(timer);
  }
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
