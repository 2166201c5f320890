/** How this user's processes on this machine find each other's private sockets. */

import { libc } from "./libc.ts";
import { machineId } from "./machine.ts";
import {
  folderOf,
  linkTarget,
  makeFolder,
  nameOf,
  namesIn,
  removeQuietly,
  statOf,
} from "./paths.ts";

/** `Deno.kill` takes 2 ms to load. */
export function isRunning(pid: number): boolean {
  return pid > 0 && libc.getsid(pid) >= 0;
}

/** The machine is part of each name, since the folder may be shared between machines. */
function stemOf(key: string): string {
  return `${key}@${machineId()}.`;
}

/** A place for a socket that only this user can reach, announced in `folder` under `key`. */
export class Rendezvous {
  /** Under /tmp, because the path of a socket must be short. */
  readonly #private = Deno.makeTempDirSync({ dir: "/tmp", prefix: "mux-socket-" });
  readonly path: string = `${this.#private}/socket`;
  readonly #link: string;
  readonly #closed = new AbortController();

  constructor(folder: string, key: string) {
    this.#link = `${folder}/${stemOf(key)}${Deno.pid}.${nameOf(this.#private)}`;
    addEventListener("unload", () => this.close(), { signal: this.#closed.signal });
    try {
      makeFolder(folder);
      Deno.symlinkSync(this.path, this.#link);
    } catch { /* Without a folder to announce it in, nobody else finds it. */ }
  }

  close(): void {
    this.#closed.abort();
    removeQuietly(this.#link);
    removeQuietly(this.#private);
  }
}

/** The sockets that running processes have announced in `folder` under `key`. */
export function findRendezvous(folder: string, key: string): string[] {
  const stem = stemOf(key);
  return namesIn(folder).filter((name) => name.startsWith(stem)).flatMap((name) => {
    const link = `${folder}/${name}`, path = linkTarget(link);
    // Once its folder has gone, another user could make one of the same name.
    const isOurs = statOf(folderOf(path))?.uid === Deno.uid() &&
      /\/mux-socket-\w+\/socket$/.test(path);
    if (isRunning(parseInt(name.slice(stem.length)))) {
      return isOurs && statOf(path)?.isSocket ? path : [];
    }
    removeQuietly(link);
    if (isOurs) removeQuietly(folderOf(path));
    return [];
  });
}
