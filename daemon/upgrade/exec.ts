/** Becoming another executable, which finds the hand-over on its stdin. */

import { ownVariables } from "../../system/inheritance.ts";
import { fcntl, systemError } from "../../system/libc.ts";
import { C } from "../../system/platform.ts";
import { DescriptorSource } from "../os/descriptor_io.ts";
import { cEnvironment, cString, cStrings, libc } from "../os/libc.ts";
import { IGNORED_SIGNALS } from "../os/signals.ts";
import { descriptorsOf, type Handover, type HandoverReading, readHandover } from "./handover.ts";
import type { Spool } from "./spool.ts";
import type { Proof } from "./trial.ts";

const STDIN = 0;

function emptyStdin(): void {
  const fd = libc.open(cString("/dev/null"), C.O_RDWR);
  libc.dup2(fd, STDIN);
  libc.close(fd);
}

/** Does not return. If it throws, nothing has changed. */
export function become({ argv, env }: Proof, handover: Handover, spool: Spool): never {
  const kept = descriptorsOf(handover), mask = new Uint8Array(C.SIGSET_BYTES);
  const words = [
    cString(argv[0]),
    cStrings(argv),
    cEnvironment({ ...ownVariables(), ...env }),
  ] as const;
  try {
    spool.finish(handover);
    libc.dup2(spool.fd, STDIN);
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
export function receiveHandover(reading: HandoverReading): Handover {
  const handover = readHandover(new DescriptorSource(STDIN), reading);
  emptyStdin();
  return handover;
}

/** Undoes what {@link become} did to the process, once the signals have listeners again. */
export function settleIn(handover: Handover): void {
  for (const fd of descriptorsOf(handover)) fcntl(fd, C.F_SETFD, C.FD_CLOEXEC);
  libc.pthread_sigmask(C.SIG_SETMASK, new Uint8Array(C.SIGSET_BYTES), null);
}
