/**
 * Keeping descriptors free. With none the daemon could not log, upgrade or turn a caller away, and
 * Deno aborts the process when it cannot start a thread's runtime.
 */

import { MuxError } from "../../system/errors.ts";
import { log } from "../../system/log.ts";
import { C } from "../../system/platform.ts";
import { cString, libc } from "./libc.ts";

/**
 * The descriptors that have to be free for each thing to begin. Sessions give way first, so that a
 * client can still come and end one; what clients leave is enough for a search and an upgrade.
 */
const NEEDED = { session: 40, client: 24, search: 12, upgrade: 12 };

const NOTHING = cString("/dev/null");

/** Why there is no room for another `thing`, if that is so. */
export function shortageFor(thing: keyof typeof NEEDED): MuxError | undefined {
  const taken: number[] = [];
  while (taken.length < NEEDED[thing]) {
    const fd = libc.open(NOTHING, C.O_RDWR | C.O_CLOEXEC);
    if (fd < 0) break;
    taken.push(fd);
  }
  for (const fd of taken) libc.close(fd);
  if (taken.length === NEEDED[thing]) return undefined;
  log(`another ${thing} was refused: too few file descriptors are left`);
  return new MuxError(`the daemon has too few file descriptors left for another ${thing}`, {
    hint: "end a session or close a client; the limit is the `ulimit -Hn` it was started with",
  });
}

/** Throws unless there is room for another `thing`. */
export function checkHeadroom(thing: keyof typeof NEEDED): void {
  const shortage = shortageFor(thing);
  if (shortage) throw shortage;
}
