/** One daemon per socket. */

import { stateFolder } from "../../state/folders.ts";
import { codeOf, MuxError } from "../../system/errors.ts";
import { systemError, wouldBlock } from "../../system/libc.ts";
import { machineId } from "../../system/machine.ts";
import { folderOf, makeFolder, nameOf } from "../../system/paths.ts";
import { C } from "../../system/platform.ts";
import { ALREADY_RUNNING, checkSocketPath } from "../../wire/transports/socket.ts";
import { cString, libc } from "./libc.ts";
import { inodeOf } from "./listener.ts";

/**
 * Holds a lock beside the socket and another in the state folder, so that a cleaner who empties
 * either place does not let a second daemon in.
 */
export class Ownership {
  /** Throws if another daemon owns `socket`. `locks` has the descriptor of each path's lock. */
  constructor(readonly socket: string, readonly locks: Record<string, number> = {}) {
    if (Object.keys(locks).length > 0) return;
    makeFolder(folderOf(socket));
    checkSocketPath(socket);
    const real = `${Deno.realPathSync(folderOf(socket))}/${nameOf(socket)}`;
    // The state folder may be shared between machines.
    const name = `${machineId()}${real}`.replaceAll("/", "%").slice(-240);
    this.#take(`${socket}.lock`);
    try {
      this.#take(`${stateFolder()}/daemons/${name}`);
    } catch (error) {
      // An unwritable state folder costs only the second line of defence.
      if (codeOf(error) === "exists") throw error;
    }
  }

  /**
   * Takes each lock again if its file has been deleted or replaced. The error's code is `exists` if
   * another daemon was quicker.
   */
  repair(): void {
    for (const [path, fd] of Object.entries(this.locks)) {
      if (inodeOf(path) === Deno.statSync(`/dev/fd/${fd}`).ino) continue;
      // The folder may have been made again by someone else.
      checkSocketPath(this.socket);
      try {
        this.#take(path);
      } catch (error) {
        // The lock beside the socket decides, or two daemons could each give way to the other.
        if (path === `${this.socket}.lock` || codeOf(error) !== "exists") throw error;
      }
    }
  }

  #take(path: string): void {
    makeFolder(folderOf(path));
    Deno.writeFileSync(path, new Uint8Array(0), { append: true, mode: 0o600 });
    const fd = libc.open(cString(path), C.O_RDWR | C.O_CLOEXEC);
    if (fd < 0) throw systemError(`cannot open ${path}`);
    if (libc.flock(fd, C.LOCK_EX | C.LOCK_NB) < 0) {
      const failure = wouldBlock()
        ? new MuxError(`${ALREADY_RUNNING} ${this.socket}`, { code: "exists" })
        : systemError(`cannot lock ${path}`);
      libc.close(fd);
      throw failure;
    }
    if (path in this.locks) libc.close(this.locks[path]);
    this.locks[path] = fd;
  }
}
