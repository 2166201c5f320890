/** One daemon per socket. */

import { MuxError } from "../state/errors.ts";
import { makeFolder, tryLock } from "../state/files.ts";
import { folderOf, nameOf, stateFolder } from "../state/paths.ts";
import { ALREADY_RUNNING, checkSocketPath } from "../wire/transports/socket.ts";
import { inodeOf } from "./listener.ts";

/**
 * Holds a lock beside the socket and another in the state folder, so that a cleaner who empties
 * either place does not let a second daemon in.
 */
export class Ownership {
  readonly #locks = new Map<string, Deno.FsFile | undefined>();

  /** Throws if another daemon owns `socket`. */
  constructor(readonly socket: string) {
    makeFolder(folderOf(socket));
    checkSocketPath(socket);
    const real = `${Deno.realPathSync(folderOf(socket))}/${nameOf(socket)}`;
    // The state folder may be shared between machines.
    const name = `${Deno.hostname()}${real}`.replaceAll("/", "%").slice(-240);
    this.#take(`${socket}.lock`);
    try {
      this.#take(`${stateFolder()}/daemons/${name}`);
    } catch (error) {
      // An unwritable state folder costs only the second line of defence.
      if (error instanceof MuxError) throw error;
    }
  }

  /** Takes each lock again if its file has been deleted. */
  repair(): void {
    for (const path of this.#locks.keys()) if (inodeOf(path) === undefined) this.#take(path);
  }

  #take(path: string): void {
    makeFolder(folderOf(path));
    const lock = tryLock(path);
    if (!lock) throw new MuxError(`${ALREADY_RUNNING} ${this.socket}`);
    this.#locks.get(path)?.close();
    this.#locks.set(path, lock);
  }
}
