/** Where the daemon of a socket keeps what outlives it. */

import { readText } from "./files.ts";
import { stateFolder } from "./folders.ts";
import { hashOf, ID_PATTERN, newId } from "../system/ids.ts";
import { installationId } from "../system/machine.ts";
import { folderOf, makeFolder, removeQuietly, statOf } from "../system/paths.ts";

/** The socket's path need not fit in a name, so it is hashed. */
function keyFor(socketPath: string): string {
  return hashOf(installationId() + socketPath);
}

export function recordsFolder(socketPath: string): string {
  return `${stateFolder()}/sessions/${keyFor(socketPath)}`;
}

/** The lasting id of the host. */
export function hostIdOf(socketPath: string, folder: string = stateFolder()): string {
  return lastingId(`${folder}/daemons/${keyFor(socketPath)}.id`);
}

/** The same for all the daemons and walls that share `folder`. */
export function folderIdOf(folder: string): string {
  return lastingId(`${folder}/daemons/folder.id`);
}

/** The id at `path`, made now if there is none. A folder that cannot be written costs only its lasting. */
export function lastingId(path: string): string {
  const made = newId(), draft = `${path}.${made}`, stored = (): string => readText(path).trim();
  try {
    if (ID_PATTERN.test(stored())) return stored();
    makeFolder(folderOf(path));
    Deno.writeTextFileSync(draft, `${made}\n`, { mode: 0o600 });
    if (statOf(path) && !ID_PATTERN.test(stored())) removeQuietly(path);
    // Of two that start together, only the first gets its link made.
    Deno.linkSync(draft, path);
    return made;
  } catch (error) {
    return error instanceof Deno.errors.AlreadyExists ? stored() : made;
  } finally {
    removeQuietly(draft);
  }
}
