/** Reaching a daemon on this machine, and starting it when asked to. */

import { delay } from "../../system/clock.ts";
import { codeOf, MuxError } from "../../system/errors.ts";
import { errno, libc, makePrivate, systemError, unixAddress } from "../../system/libc.ts";
import { folderOf } from "../../system/paths.ts";
import { C } from "../../system/platform.ts";
import { executablePath } from "../../system/program.ts";
import { SocketStream } from "../../system/socket_stream.ts";
import { toText } from "../../term/bytes.ts";

/** The exit status of `mux d run` when another daemon owns the socket is 1, with this in its message. */
export const ALREADY_RUNNING = "a daemon already runs on";
/** What a daemon prints on stderr once it takes connections. */
export const LISTENING = "listening on";
/** Covers the first unpacking of the executable on a slow disk. */
const START_PATIENCE_MS = 20_000;
/** `sun_path`, less its terminator, on Linux and on macOS. */
const MAX_SOCKET_PATH = Deno.build.os === "darwin" ? 103 : 107;

function ownerOf(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.statSync(path);
  } catch {
    return undefined;
  }
}

/** Refuses a socket that another user could have put there, or could replace. */
export function checkSocketPath(path: string): void {
  const hint = "choose another socket with MUX_SOCK or --sock";
  if (new TextEncoder().encode(path).length > MAX_SOCKET_PATH) {
    throw new MuxError(`${path} is longer than a socket's ${MAX_SOCKET_PATH} bytes`, { hint });
  }
  for (const name of [folderOf(path), path]) {
    const info = ownerOf(name);
    const isSharedTemp = info?.uid === 0 && info.isDirectory && (info.mode! & 0o1000) !== 0;
    if (info && info.uid !== Deno.uid() && !isSharedTemp) {
      throw new MuxError(`${name} is owned by another user (uid ${info.uid})`, { hint });
    }
    if (info?.isDirectory && (info.mode! & 0o1002) === 0o0002) {
      throw new MuxError(`anyone can replace what is in ${name}`, { hint });
    }
  }
}

/** Connects to the daemon on `path`; the error's code is `no daemon` when nothing listens. */
export function connectSocket(path: string): SocketStream {
  checkSocketPath(path);
  const fd = libc.socket(C.AF_UNIX, C.SOCK_STREAM, 0), address = unixAddress(path);
  if (fd < 0) throw systemError(`cannot connect to ${path}`);
  makePrivate(fd);
  if (libc.connect(fd, address, address.length) === 0) return new SocketStream(fd);
  const code = errno();
  libc.close(fd);
  if (code !== C.ENOENT && code !== C.ECONNREFUSED) {
    throw systemError(`cannot connect to ${path}`, code);
  }
  const hint = "start one with `mux` or `mux d start`";
  throw new MuxError(`no daemon is running on ${path}`, { code: "no daemon", hint });
}

/** Starts a detached daemon. Resolves, with what it had to say, once it listens or has given up. */
async function spawnDaemon(path: string): Promise<string> {
  const child = new Deno.Command(executablePath(), {
    args: ["d", "run", "--sock", path],
    cwd: "/",
    stdin: "null",
    stdout: "null",
    stderr: "piped",
    detached: true,
  }).spawn();
  let said = "";
  for await (const chunk of child.stderr) if ((said += toText(chunk)).includes(LISTENING)) break;
  child.unref();
  return said.trim();
}

/** Connects, starting a daemon first if nothing listens. */
export async function connectOrStart(path: string, signal?: AbortSignal): Promise<SocketStream> {
  const deadline = performance.now() + START_PATIENCE_MS;
  for (let said: string | undefined;; said = await spawnDaemon(path)) {
    // The owner may be starting, stopping, or about to bind a deleted socket again.
    const contested = said?.includes(ALREADY_RUNNING);
    if (contested) await delay(100, signal);
    try {
      return connectSocket(path);
    } catch (error) {
      if (codeOf(error) !== "no daemon") throw error;
      signal?.throwIfAborted();
      if (said !== undefined && (!contested || performance.now() > deadline)) {
        const cause = said.split("\n")[0].replace(/^mux: /, "") || "it exited";
        throw new MuxError(`the daemon did not start: ${cause}`);
      }
    }
  }
}
