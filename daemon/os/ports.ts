/** The ports that a session's programs listen on. Only Linux tells. */

import { namesIn } from "../../system/paths.ts";
import type { Result } from "../../wire/protocol.ts";
import { libc } from "./libc.ts";
import { nameOfProcess } from "./processes.ts";

const LISTENING = "0A";

function readOrNothing(path: string): Promise<string> {
  return Deno.readTextFile(path).catch(() => "");
}

/** `leader` is the process that leads the session. */
export async function portsOf(leader: number): Promise<Result<"ports">["ports"]> {
  const bySocket = new Map<string, number>(), programs = new Map<number, string>();
  for (const table of ["tcp", "tcp6"]) {
    for (const line of (await readOrNothing(`/proc/net/${table}`)).split("\n")) {
      const { 1: address, 3: state, 9: inode } = line.trim().split(/\s+/);
      if (state === LISTENING) {
        bySocket.set(`socket:[${inode}]`, parseInt(address.split(":")[1], 16));
      }
    }
  }
  for (
    const pid of namesIn("/proc").map(Number).filter((pid) =>
      pid > 0 && libc.getsid(pid) === leader
    )
  ) {
    for (const fd of namesIn(`/proc/${pid}/fd`)) {
      const port = bySocket.get(await Deno.readLink(`/proc/${pid}/fd/${fd}`).catch(() => ""));
      if (port) programs.set(port, nameOfProcess(pid));
    }
  }
  return [...programs].sort(([a], [b]) => a - b).map(([port, program]) => ({ port, program }));
}
