/** Noticing changes to a few files with no timer. `Deno.watchFs` would cost a thread and 2 MB. */

import { toBytes } from "../term/bytes.ts";
import { Timer } from "./clock.ts";
import { libc } from "./libc.ts";
import { folderOf, linkTarget } from "./paths.ts";
import { C } from "./platform.ts";
import { reactor, type Watched } from "./reactor.ts";

/** `IN_ATTRIB`, `IN_CLOSE_WRITE`, both `IN_MOVED`, `IN_CREATE`, `IN_DELETE`, and the folder's own end. */
const EVENTS = 0x4 | 0x8 | 0xc0 | 0x100 | 0x200 | 0xc00;
/** Without inotify, files are looked at this often. */
const LOOK_MS = 500;
/** With it, for what it misses: another machine's writes to a shared folder. */
const RARE_LOOK_MS = 20_000;
/** An editor saves in several steps. */
const SETTLE_MS = 10;

interface Inotify {
  fd: number;
  watch(folder: string): boolean;
  close(): void;
}

const CALLS = {
  inotify_init1: { parameters: ["i32"], result: "i32" },
  inotify_add_watch: { parameters: ["i32", "buffer", "u32"], result: "i32" },
  // The kernel takes 10 to 20 ms over closing one.
  close: { parameters: ["i32"], result: "i32", nonblocking: true },
} as const;

let library: Deno.DynamicLibrary<typeof CALLS> | undefined;

function openInotify(): Inotify | undefined {
  if (Deno.build.os !== "linux") return undefined;
  const { inotify_init1, inotify_add_watch, close } =
    (library ??= Deno.dlopen(C.library, CALLS)).symbols;
  const fd = inotify_init1(C.O_NONBLOCK | C.O_CLOEXEC);
  if (fd < 0) return undefined;
  return {
    fd,
    watch: (folder) => inotify_add_watch(fd, toBytes(`${folder}\0`), EVENTS) >= 0,
    close: () => void close(fd),
  };
}

/** Calls `look` whenever one of `paths` may have changed, until the returned function is called. */
export function watchFiles(paths: readonly string[], look: () => void): () => void {
  const inotify = openInotify();
  const arm = (): void => {
    // Files are replaced, not written, so their folders are watched; or the nearest that exists.
    for (const path of inotify ? new Set([...paths, ...paths.map(linkTarget)]) : []) {
      let folder = folderOf(path);
      while (!inotify!.watch(folder) && folder !== "/") folder = folderOf(folder);
    }
    timer.set(inotify ? RARE_LOOK_MS : LOOK_MS);
  };
  const timer = new Timer(() => (arm(), look()));
  arm();
  if (!inotify) return () => timer.clear();
  const events = new Uint8Array(4096);
  const settled = new Timer(timer.action);
  const watched: Watched = {
    fd: inotify.fd,
    interest: C.POLLIN,
    serve(): number {
      libc.read(inotify.fd, events);
      settled.ensure(SETTLE_MS);
      return 0;
    },
  };
  reactor.add(watched);
  return () => {
    timer.clear();
    settled.clear();
    reactor.remove(watched);
    inotify.close();
  };
}
