/** The C library calls that only a daemon needs: ptys, processes and listening. */

import { MuxError } from "../../system/errors.ts";
import { libc as descriptorCalls } from "../../system/libc.ts";
import { encodeOsText } from "../../system/os_text.ts";
import { C } from "../../system/platform.ts";

const INT = "i32", BYTES = "buffer";

const symbols = Deno.dlopen(C.library, {
  open: { parameters: [BYTES, INT], result: INT },
  dup2: { parameters: [INT, INT], result: INT },
  access: { parameters: [BYTES, INT], result: INT },
  readlink: { parameters: [BYTES, BYTES, "usize"], result: INT },
  dup: { parameters: [INT], result: INT },
  pread: { parameters: [INT, BYTES, "usize", "i64"], result: INT },
  getrlimit: { parameters: [INT, BYTES], result: INT },
  alarm: { parameters: ["u32"], result: INT },
  malloc_trim: { parameters: ["usize"], result: INT, optional: true },
  lseek: { parameters: [INT, "i64", INT], result: INT },
  flock: { parameters: [INT, INT], result: INT },
  mkstemp: { parameters: [BYTES], result: INT },
  unlink: { parameters: [BYTES], result: INT },
  bind: { parameters: [INT, BYTES, "u32"], result: INT },
  listen: { parameters: [INT, INT], result: INT },
  accept: { parameters: [INT, BYTES, BYTES], result: INT },
  execve: { parameters: [BYTES, BYTES, BYTES], result: INT },
  sigaddset: { parameters: [BYTES, INT], result: INT },
  pthread_sigmask: { parameters: [INT, BYTES, BYTES], result: INT },

  posix_openpt: { parameters: [INT], result: INT },
  grantpt: { parameters: [INT], result: INT },
  unlockpt: { parameters: [INT], result: INT },
  ptsname: { parameters: [INT], result: "pointer" },
  tcgetattr: { parameters: [INT, BYTES], result: INT },
  tcsetattr: { parameters: [INT, INT, BYTES], result: INT },
  tcgetpgrp: { parameters: [INT], result: INT },
  getpgid: { parameters: [INT], result: INT },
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

export const libc = { ...descriptorCalls, ...symbols };

/** A C string. */
export function cString(text: string): Uint8Array<ArrayBuffer> {
  if (text.includes("\0")) throw new MuxError("an argument or variable holds a NUL");
  return encodeOsText(`${text}\0`);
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
