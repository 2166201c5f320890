/** Becoming another executable, which finds the hand-over on its stdin. */

import { fcntl, systemError } from "../../system/libc.ts";
import { C } from "../../system/platform.ts";
import { ByteWriter } from "../../term/bytes.ts";
import { checkSocketPath } from "../../wire/transports/socket.ts";
import { cEnvironment, cString, cStrings, libc } from "../libc.ts";
import { IGNORED_SIGNALS } from "../signals.ts";
import {
  descriptorsOf,
  type Handover,
  type OnDamage,
  readHandover,
  writeHandover,
} from "./handover.ts";
import type { Proof } from "./trial.ts";

const STDIN = 0;

function replaceStdin(fd: number): void {
  libc.dup2(fd, STDIN);
  libc.close(fd);
}

function emptyStdin(): void {
  replaceStdin(libc.open(cString("/dev/null"), C.O_RDWR));
}

/** The file is its owner's alone, and has lost its name before anything is written to it. */
function putOnStdin(handover: Handover): void {
  checkSocketPath(handover.socket);
  const name = cString(`${handover.socket}.XXXXXX`), fd = libc.mkstemp(name);
  if (fd < 0) throw systemError("cannot write the hand-over");
  libc.unlink(name);
  replaceStdin(fd);
  for (let record of writeHandover(handover)) {
    while (record.length > 0) {
      const count = libc.write(STDIN, record, record.length);
      if (count < 0) throw systemError("cannot write the hand-over");
      record = record.subarray(count);
    }
  }
  libc.lseek(STDIN, 0n, C.SEEK_SET);
}

/** Does not return. If it throws, nothing has changed. */
export function become({ argv, env }: Proof, handover: Handover): never {
  const kept = descriptorsOf(handover), mask = new Uint8Array(C.SIGSET_BYTES);
  const words = [
    cString(argv[0]),
    cStrings(argv),
    cEnvironment({ ...Deno.env.toObject(), ...env }),
  ] as const;
  try {
    putOnStdin(handover);
    for (const fd of kept) fcntl(fd, C.F_SETFD, 0);
    // Until the new program listens for them, these would end the process.
    const fatal = new Uint8Array(C.SIGSET_BYTES);
    for (const signal of IGNORED_SIGNALS) libc.sigaddset(fatal, C[signal]);
    libc.pthread_sigmask(C.SIG_BLOCK, fatal, mask);
    libc.execve(...words);
    const failure = systemError(`cannot run ${argv[0]}`);
    libc.pthread_sigmask(C.SIG_SETMASK, mask, null);
    throw failure;
  } finally {
    for (const fd of kept) fcntl(fd, C.F_SETFD, C.FD_CLOEXEC);
    emptyStdin();
  }
}

/** Reads the hand-over that is on stdin. */
export function receiveHandover(onDamage?: OnDamage): Handover {
  const buffer = new ByteWriter();
  const handover = readHandover((count) => {
    const bytes = buffer.reserve(count).subarray(0, count);
    for (let at = 0; at < count;) {
      const got = libc.read(STDIN, bytes.subarray(at), count - at);
      if (got <= 0) throw new RangeError("it ends too soon");
      at += got;
    }
    return bytes;
  }, onDamage);
  emptyStdin();
  return handover;
}

/** Undoes what {@link become} did to the process, once the signals have listeners again. */
export function settleIn(handover: Handover): void {
  for (const fd of descriptorsOf(handover)) fcntl(fd, C.F_SETFD, C.FD_CLOEXEC);
  libc.pthread_sigmask(C.SIG_SETMASK, new Uint8Array(C.SIGSET_BYTES), null);
}
