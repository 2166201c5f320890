/** Cutting the daemon loose from whatever started it. */

import { fcntl } from "../../system/libc.ts";
import { C } from "../../system/platform.ts";
import { cString, libc } from "./libc.ts";

/** Points leaked descriptors at /dev/null, so that neither daemon nor shell holds a stranger's pipe. */
export function dropInheritedDescriptors(): void {
  const nothing = libc.open(cString("/dev/null"), C.O_RDWR | C.O_CLOEXEC);
  for (const fd of [...Deno.readDirSync("/dev/fd")].map((entry) => Number(entry.name))) {
    if (fd <= 2 || fcntl(fd, C.F_GETFD) !== 0) continue;
    libc.dup2(nothing, fd);
    fcntl(fd, C.F_SETFD, C.FD_CLOEXEC);
  }
  libc.close(nothing);
}
