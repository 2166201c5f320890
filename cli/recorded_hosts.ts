/** The hosts file, for commands that go on whatever state it is in. */

import { stateFolder } from "../state/folders.ts";
import { type Host, parseHost } from "../state/host.ts";
import { HostsFile, MAX_HOSTS } from "../state/hosts_file.ts";

/** What `read` returns, or nothing if it throws. */
export function orNone<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch {
    return [];
  }
}

/** The hosts on the good lines. */
export function recordedHosts(): Host[] {
  return orNone(() => new HostsFile(stateFolder()).lines())
    .flatMap((line) => orNone(() => [parseHost(line)])).slice(0, MAX_HOSTS);
}
