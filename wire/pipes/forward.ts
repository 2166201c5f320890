/** Making a host's loopback port answer on this machine's. */

import type { Host } from "../../state/host.ts";
import { writeFully } from "../../system/byte_stream.ts";
import { messageOf, MuxError } from "../../system/errors.ts";
import { resetUnlessFinished } from "../../system/tcp_reset.ts";
import type { Connection } from "../connection.ts";
import { chunksOf } from "./work.ts";

async function carry(
  socket: Deno.TcpConn,
  port: number,
  reach: () => Promise<Connection>,
  signal: AbortSignal,
): Promise<void> {
  using _ = socket;
  using reset = resetUnlessFinished(socket);
  socket.setNoDelay(true);
  for await (
    const chunk of (await reach()).pipe({ do: "connect", port }, chunksOf(socket), signal)
  ) {
    await (chunk.length === 0 ? socket.closeWrite() : writeFully(socket, chunk));
  }
  reset.finish();
}

/** Throws if `localPort` cannot be had. `report` hears why the host would not carry a connection. */
export function forwardPort(
  { host, port, localPort }: { host: Host; port: number; localPort: number },
  reach: () => Promise<Connection>,
  report: (error: MuxError) => void,
): Disposable {
  if (host.kind === "sock" && port === localPort) {
    throw new MuxError(`port ${port} is on this machine already`);
  }
  const listeners: Deno.TcpListener[] = [], open = new Set<AbortController>();
  for (const hostname of ["127.0.0.1", "::1"]) {
    try {
      listeners.push(Deno.listen({ hostname, port: localPort }));
    } catch (error) {
      const isTaken = error instanceof Deno.errors.AddrInUse;
      // A machine need not have IPv6.
      if (listeners.length > 0 && !isTaken) continue;
      listeners[0]?.close();
      throw new MuxError(
        `local port ${localPort} ${isTaken ? "is in use" : `cannot be had: ${messageOf(error)}`}`,
      );
    }
  }
  const accept = async (listener: Deno.TcpListener): Promise<void> => {
    for await (const socket of listener) {
      const abort = new AbortController();
      open.add(abort);
      carry(socket, port, reach, abort.signal).catch((error) =>
        error instanceof MuxError && !abort.signal.aborted && report(error)
      )
        .finally(() => open.delete(abort));
    }
  };
  for (const listener of listeners) {
    accept(listener).catch((error) => report(new MuxError(messageOf(error))));
  }
  return {
    [Symbol.dispose](): void {
      for (const listener of listeners) listener.close();
      for (const abort of open) abort.abort(new MuxError("the forward was closed"));
    },
  };
}
