/** The C library calls that Deno has no equivalent of. */

import { MuxError } from "../state/errors.ts";
import { toBytes } from "../term/bytes.ts";
import { C } from "./platform.ts";

const INT = "i32", BYTES = "buffer";

// Results are read 32 bits wide: they are all small, and that spares a BigInt on each call.
const symbols = Deno.dlopen(C.library, {
  errnoAddress: { name: C.errno, parameters: [], result: "pointer" },
  strerror: { parameters: [INT], result: "pointer" },
  read: { parameters: [INT, BYTES, "usize"], result: INT },
  write: { parameters: [INT, BYTES, "usize"], result: INT },
  open: { parameters: [BYTES, INT], result: INT },
  close: { parameters: [INT], result: INT },
  pipe: { parameters: [BYTES], result: INT },
  dup2: { parameters: [INT, INT], result: INT },
  lseek: { parameters: [INT, "i64", INT], result: INT },
  flock: { parameters: [INT, INT], result: INT },
  mkstemp: { parameters: [BYTES], result: INT },
  unlink: { parameters: [BYTES], result: INT },
  socket: { parameters: [INT, INT, INT], result: INT },
  bind: { parameters: [INT, BYTES, "u32"], result: INT },
  listen: { parameters: [INT, INT], result: INT },
  accept: { parameters: [INT, BYTES, BYTES], result: INT },
  execve: { parameters: [BYTES, BYTES, BYTES], result: INT },
  sigaddset: { parameters: [BYTES, INT], result: INT },
  pthread_sigmask: { parameters: [INT, BYTES, BYTES], result: INT },
  poll: { parameters: [BYTES, "u32", INT], result: INT },
  pollOnThread: { name: "poll", parameters: [BYTES, "u32", INT], result: INT, nonblocking: true },
  // Nine arguments, so that the last lands on the stack, where Apple silicon looks for a variadic one.
  fcntl: { parameters: [INT, INT, INT, INT, INT, INT, INT, INT, INT], result: INT },
  ioctl: { parameters: [INT, "u64", BYTES, INT, INT, INT, INT, INT, BYTES], result: INT },
  posix_openpt: { parameters: [INT], result: INT },
  grantpt: { parameters: [INT], result: INT },
  unlockpt: { parameters: [INT], result: INT },
  ptsname: { parameters: [INT], result: "pointer" },
  tcgetattr: { parameters: [INT, BYTES], result: INT },
  tcsetattr: { parameters: [INT, INT, BYTES], result: INT },
  tcgetpgrp: { parameters: [INT], result: INT },
  kill: { parameters: [INT, INT], result: INT },
  waitpid: { parameters: [INT, BYTES, INT], result: INT },
  posix_spawn: { parameters: [BYTES, BYTES, BYTES, BYTES, BYTES, BYTES], result: INT },
  posix_spawnattr_init: { parameters: [BYTES], result: INT },
  posix_spawnattr_destroy: { parameters: [BYTES], result: INT },
  posix_spawnattr_setflags: { parameters: [BYTES, "i16"], result: INT },
  posix_spawnattr_setsigdefault: { parameters: [BYTES, BYTES], result: INT },
  posix_spawnattr_setsigmask: { parameters: [BYTES, BYTES], result: INT },
  posix_spawn_file_actions_init: { parameters: [BYTES], result: INT },
  posix_spawn_file_actions_destroy: { parameters: [BYTES], result: INT },
  posix_spawn_file_actions_addopen: { parameters: [BYTES, INT, BYTES, INT, "u32"], result: INT },
  posix_spawn_file_actions_adddup2: { parameters: [BYTES, INT, INT], result: INT },
  posix_spawn_file_actions_addchdir_np: { parameters: [BYTES, BYTES], result: INT },
}).symbols;

export const libc = {
  ...symbols,
  // A `size_t` goes at its full width: on arm64 the top half of a 32-bit argument is undefined.
  read: (fd: number, to: BufferSource, size: number): number => symbols.read(fd, to, BigInt(size)),
  write: (fd: number, from: BufferSource, size: number): number =>
    symbols.write(fd, from, BigInt(size)),
};

const errnoCell = new Int32Array(Deno.UnsafePointerView.getArrayBuffer(libc.errnoAddress()!, 4));

/** Whether the call that just failed only has to be tried again later. */
export function wouldBlock(): boolean {
  return errnoCell[0] === C.EAGAIN || errnoCell[0] === C.EINTR;
}

/** The error of the call that just failed, or of `code`. */
export function systemError(action: string, code: number = errnoCell[0]): MuxError {
  return new MuxError(`${action}: ${Deno.UnsafePointerView.getCString(libc.strerror(code)!)}`);
}

/** `fcntl`. Its variadic argument is passed both in a register and on the stack, which suits every ABI. */
export function fcntl(fd: number, command: number, value = 0): number {
  return libc.fcntl(fd, command, value, 0, 0, 0, 0, 0, value);
}

/** `ioctl`, with its argument passed as for {@link fcntl}. */
export function ioctl(fd: number, request: bigint, data: BufferSource): number {
  return libc.ioctl(fd, request, data, 0, 0, 0, 0, 0, data);
}

/** Makes `fd` non-blocking and keeps it from children. */
export function makePrivate(fd: number): void {
  fcntl(fd, C.F_SETFD, C.FD_CLOEXEC);
  fcntl(fd, C.F_SETFL, C.O_NONBLOCK);
}

/** A C string. */
export function cString(text: string): Uint8Array<ArrayBuffer> {
  if (text.includes("\0")) throw new MuxError("an argument or variable holds a NUL");
  return toBytes(`${text}\0`);
}

/** A null-terminated array of C strings. The strings follow it in one buffer, so they live as long. */
export function cStrings(texts: readonly string[]): Uint8Array<ArrayBuffer> {
  const strings = texts.map(cString);
  let offset = (texts.length + 1) * 8;
  const bytes = new Uint8Array(new ArrayBuffer(strings.reduce((n, s) => n + s.length, offset)));
  const base = Deno.UnsafePointer.value(Deno.UnsafePointer.of(bytes));
  const pointers = new BigUint64Array(bytes.buffer, 0, texts.length);
  strings.forEach((string, i) => {
    pointers[i] = base + BigInt(offset);
    bytes.set(string, offset);
    offset += string.length;
  });
  return bytes;
}

/** `NAME=value` strings for `exec`. */
export function cEnvironment(env: Readonly<Record<string, string>>): Uint8Array<ArrayBuffer> {
  return cStrings(Object.entries(env).map(([name, value]) => `${name}=${value}`));
}
