/** A unix socket that only its owner can reach, and that comes back if it is deleted. */

import { messageOf, MuxError } from "../state/errors.ts";
import { makeFolder } from "../state/files.ts";
import { folderOf } from "../state/paths.ts";
import { checkSocketPath } from "../wire/transports/socket.ts";
import { delay } from "../wire/waiting.ts";
import { log } from "../wire/log.ts";

/** The identity of the file at `path`; undefined if there is none. */
export function inodeOf(path: string): number | undefined {
  try {
    return Deno.lstatSync(path).ino ?? undefined;
  } catch {
    return undefined;
  }
}

/** Listens on `path`, which the caller must have the right to replace. */
export class SocketListener {
  #listener: Deno.UnixListener | undefined;

  constructor(readonly path: string, readonly onConnection: (stream: Deno.UnixConn) => void) {
    this.#bind();
  }

  /** Binds again if the socket has been deleted. */
  repair(): void {
    if (inodeOf(this.path) !== undefined) return;
    // Deno unlinks the path some time after a close, so the bind has to wait for the next call.
    if (this.#listener) return this.close();
    this.#bind();
    log(`${this.path} was deleted, and is bound again`);
  }

  /** Stops listening and removes the socket. */
  close(): void {
    this.#listener?.close();
    this.#listener = undefined;
  }

  #bind(): void {
    const path = this.path;
    makeFolder(folderOf(path));
    checkSocketPath(path);
    if (inodeOf(path) !== undefined) {
      if (!Deno.lstatSync(path).isSocket) throw new MuxError(`${path} exists and is not a socket`);
      Deno.removeSync(path);
    }
    // Shells inherit the mask, so it is narrowed only for the bind.
    const mask = Deno.umask(0o177);
    try {
      this.#listener = Deno.listen({ transport: "unix", path });
    } finally {
      Deno.umask(mask);
    }
    this.#accept(this.#listener);
  }

  async #accept(listener: Deno.UnixListener): Promise<void> {
    while (this.#listener === listener) {
      try {
        this.onConnection(await listener.accept());
      } catch (error) {
        if (this.#listener !== listener) return;
        // Out of descriptors, most likely: the caller stays queued until one is free.
        log(`cannot accept a client: ${messageOf(error)}`);
        await delay(1000);
      }
    }
  }
}
