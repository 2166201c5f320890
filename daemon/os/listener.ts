/** A unix socket that only its owner can reach, and that comes back if it is deleted. */

import { MuxError } from "../../system/errors.ts";
import { makePrivate, systemError, unixAddress, wouldBlock } from "../../system/libc.ts";
import { log } from "../../system/log.ts";
import { folderOf, makeFolder } from "../../system/paths.ts";
import { C } from "../../system/platform.ts";
import { reactor, type Watched } from "../../system/reactor.ts";
import { SocketStream } from "../../system/socket_stream.ts";
import { checkSocketPath } from "../../wire/transports/socket.ts";
import { cString, libc } from "./libc.ts";

/** Callers that can wait to be accepted, as they do throughout an upgrade. */
const BACKLOG = 1024;

/** The identity of the file at `path`; undefined if there is none. */
export function inodeOf(path: string): number | undefined {
  try {
    return Deno.lstatSync(path).ino ?? undefined;
  } catch {
    return undefined;
  }
}

function bind(path: string): number {
  makeFolder(folderOf(path));
  checkSocketPath(path);
  if (inodeOf(path) !== undefined) {
    if (!Deno.lstatSync(path).isSocket) throw new MuxError(`${path} exists and is not a socket`);
    Deno.removeSync(path);
  }
  const fd = libc.socket(C.AF_UNIX, C.SOCK_STREAM, 0);
  if (fd < 0) throw systemError(`cannot listen on ${path}`);
  makePrivate(fd);
  const address = unixAddress(path);
  // Shells inherit the mask, so it is narrowed only for the bind.
  const mask = Deno.umask(0o177);
  const isBound = libc.bind(fd, address, address.length) === 0 && libc.listen(fd, BACKLOG) === 0;
  const failure = isBound ? undefined : systemError(`cannot listen on ${path}`);
  Deno.umask(mask);
  if (!failure) return fd;
  libc.close(fd);
  throw failure;
}

/** Listens on `path`, which the caller must have the right to replace, or on a handed-over `fd`. */
export class SocketListener implements Watched {
  interest: number = C.POLLIN;
  /** Of the file that leads here. */
  #inode: number | undefined;

  constructor(
    readonly path: string,
    readonly onConnection: (stream: SocketStream) => void,
    public fd: number = bind(path),
  ) {
    this.#inode = inodeOf(path);
    reactor.add(this);
  }

  /** Listens again after a failure, and binds again if the socket has been deleted or replaced. */
  repair(): void {
    if (this.interest === 0) this.#want(C.POLLIN);
    if (this.#isAtPath()) return;
    const old = this.fd;
    this.fd = bind(this.path);
    this.#inode = inodeOf(this.path);
    libc.close(old);
    reactor.refresh();
    log(`${this.path} was deleted, and is bound again`);
  }

  /** The path is another daemon's now. */
  disown(): void {
    this.#inode = undefined;
  }

  /** Stops listening and removes the socket. */
  close(): void {
    reactor.remove(this);
    if (this.#isAtPath()) libc.unlink(cString(this.path));
    libc.close(this.fd);
  }

  serve(): number {
    const fd = libc.accept(this.fd, null, null);
    if (fd >= 0) {
      makePrivate(fd);
      this.onConnection(new SocketStream(fd));
    } else if (!wouldBlock()) {
      // Out of descriptors, most likely: the caller stays queued until one is free.
      log(systemError("cannot accept a client").message);
      this.#want(0);
    }
    return 0;
  }

  #isAtPath(): boolean {
    return this.#inode !== undefined && inodeOf(this.path) === this.#inode;
  }

  #want(interest: number): void {
    this.interest = interest;
    reactor.refresh();
  }
}
