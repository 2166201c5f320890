/** Ending a TCP connection with a reset, which Deno has no call for. */

import { namesIn } from "./paths.ts";
import { C } from "./platform.ts";

const AF_UNIX = 1, SOCK_STREAM = 1;
const INT = "i32", BYTES = "buffer";

const CALLS = {
  getsockname: { parameters: [INT, BYTES, BYTES], result: INT },
  getpeername: { parameters: [INT, BYTES, BYTES], result: INT },
  socket: { parameters: [INT, INT, INT], result: INT },
  dup2: { parameters: [INT, INT], result: INT },
  close: { parameters: [INT], result: INT },
  setsockopt: { parameters: [INT, INT, INT, BYTES, "u32"], result: INT },
} as const;

let library: Deno.DynamicLibrary<typeof CALLS> | undefined;

/**
 * Has `socket` reset however it comes to be closed, even with this process, until `finish` is called.
 * Dispose of this before the socket. Its other end then cannot take a part for the whole.
 */
export function resetUnlessFinished(
  { localAddr, remoteAddr }: Deno.TcpConn,
): Disposable & { finish(): void } {
  const { getsockname, getpeername, setsockopt, socket, dup2, close } =
    (library ??= Deno.dlopen(C.library, CALLS)).symbols;
  const portBy = (call: typeof getsockname, fd: number): number => {
    const address = new Uint8Array(128);
    return call(fd, address, Uint32Array.of(address.length)) < 0
      ? -1
      : address[2] << 8 | address[3];
  };
  const isIt = (fd: number): boolean =>
    portBy(getsockname, fd) === localAddr.port && portBy(getpeername, fd) === remoteAddr.port;
  const fd = namesIn("/dev/fd").map(Number).findLast(isIt) ?? -1;
  const linger = (isOn: number): void =>
    void setsockopt(fd, C.SOL_SOCKET, C.SO_LINGER, Int32Array.of(isOn, 0), 8);
  linger(1);
  let isFinished = false;
  return {
    finish: () => (isFinished = true, linger(0)),
    [Symbol.dispose](): void {
      if (isFinished || !isIt(fd)) return;
      // Deno would send an end before it closed the socket, so it is left a blank one to close.
      const blank = socket(AF_UNIX, SOCK_STREAM, 0);
      dup2(blank, fd);
      close(blank);
    },
  };
}
