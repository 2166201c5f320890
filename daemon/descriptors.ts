/** Cutting the daemon loose from whatever started it. */

import { cString, fcntl, libc } from "./libc.ts";
import { C } from "./platform.ts";

/** The descriptors above the standard three that a child would inherit. */
function inheritable(): number[] {
  return [...Deno.readDirSync("/dev/fd")].map((entry) => Number(entry.name))
    .filter((fd) => fd > 2 && fcntl(fd, C.F_GETFD) === 0);
}

/**
 * Points descriptors at /dev/null, so that the daemon holds nobody's pipe open, and keeps those
 * above the standard three from its shells.
 */
function nullify(fds: number[]): void {
  const nothing = libc.open(cString("/dev/null"), C.O_RDWR | C.O_CLOEXEC);
  for (const fd of fds) {
    libc.dup2(nothing, fd);
    if (fd > 2) fcntl(fd, C.F_SETFD, C.FD_CLOEXEC);
  }
  libc.close(nothing);
}

/** Drops what the starter leaked into this process. */
export function dropInheritedDescriptors(): void {
  nullify(inheritable());
}

/** Lets go of the starter's pipes, which tells it that the daemon is listening. */
export function dropStandardStreams(): void {
  nullify([0, 1, 2]);
}
