/** The C library's calls on descriptors. */

import { toBytes } from "../term/bytes.ts";
import { MuxError } from "./errors.ts";
import { C } from "./platform.ts";

const INT = "i32", BYTES = "buffer";

// Results are read 32 bits wide: they are all small, and that spares a BigInt on each call.
const symbols = Deno.dlopen(C.library, {
  errnoAddress: { name: C.errno, parameters: [], result: "pointer" },
  strerror: { parameters: [INT], result: "pointer" },
  read: { parameters: [INT, BYTES, "usize"], result: INT },
  write: { parameters: [INT, BYTES, "usize"], result: INT },
  open: { parameters: [BYTES, INT], result: INT },
  dup2: { parameters: [INT, INT], result: INT },
  close: { parameters: [INT], result: INT },
  getsid: { parameters: [INT], result: INT },
  pipe: { parameters: [BYTES], result: INT },
  socket: { parameters: [INT, INT, INT], result: INT },
  connect: { parameters: [INT, BYTES, "u32"], result: INT },
  ioctl: { parameters: [INT, "u64", BYTES, INT, INT, INT, INT, INT, BYTES], result: INT },
  poll: { parameters: [BYTES, "u32", INT], result: INT },
  pollOnThread: { name: "poll", parameters: [BYTES, "u32", INT], result: INT, nonblocking: true },
  // Nine arguments, so that the last lands on the stack, where Apple silicon looks for a variadic one.
  fcntl: { parameters: [INT, INT, INT, INT, INT, INT, INT, INT, INT], result: INT },
}).symbols;

export const libc = {
  ...symbols,
  // A `size_t` goes at its full width: on arm64 the top half of a 32-bit argument is undefined.
  read: (fd: number, to: Uint8Array, size: number = to.length): number =>
    symbols.read(fd, to as BufferSource, BigInt(size)),
  write: (fd: number, from: Uint8Array, size: number = from.length): number =>
    symbols.write(fd, from as BufferSource, BigInt(size)),
};

const errnoCell = new Int32Array(Deno.UnsafePointerView.getArrayBuffer(libc.errnoAddress()!, 4));

/** The error number of the call that just failed. */
export function errno(): number {
  return errnoCell[0];
}

/** Whether the call that just failed only has to be tried again later. */
export function wouldBlock(): boolean {
  return errnoCell[0] === C.EAGAIN || errnoCell[0] === C.EINTR;
}

/** The error of the call that just failed, or of `code`. */
export function systemError(action: string, code: number = errno()): MuxError {
  return new MuxError(`${action}: ${Deno.UnsafePointerView.getCString(libc.strerror(code)!)}`);
}

/** `fcntl`. Its variadic argument is passed both in a register and on the stack, which suits every ABI. */
export function fcntl(fd: number, command: number, value = 0): number {
  return libc.fcntl(fd, command, value, 0, 0, 0, 0, 0, value);
}

/** Makes `fd` non-blocking and keeps it from children. */
export function makePrivate(fd: number): void {
  fcntl(fd, C.F_SETFD, C.FD_CLOEXEC);
  fcntl(fd, C.F_SETFL, C.O_NONBLOCK);
}

/** The `sockaddr_un` of `path`. */
export function unixAddress(path: string): Uint8Array<ArrayBuffer> {
  return Uint8Array.of(...C.unixAddressHead, ...toBytes(path), 0);
}

/** `ioctl`, with its variadic argument passed twice, as `fcntl`'s is. */
export function ioctl(fd: number, request: bigint, data: BufferSource): number {
  return libc.ioctl(fd, request, data, 0, 0, 0, 0, 0, data);
}
