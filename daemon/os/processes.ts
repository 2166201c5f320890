/** What the system knows about a session's processes. No program is run to find it out. */

import { decodeOsText } from "../../system/os_text.ts";
import { nameOf, namesIn, statOf } from "../../system/paths.ts";
import { C } from "../../system/platform.ts";
import { toText } from "../../term/bytes.ts";
import { cString, libc } from "./libc.ts";

const INT = "i32", BYTES = "buffer";
/** XNU's `PROC_PIDVNODEPATHINFO`, the size of its answer, and where the path is in that. */
const VNODE_PATHS = { flavour: 9, size: 2352, offset: 152 };
/** `CTL_KERN`, `KERN_PROCARGS2`. */
const PROCESS_ARGUMENTS = [1, 49];
/** `PROC_PIDT_SHORTBSDINFO`, which unlike that answers for another user's process. */
const SHORT_INFO = { flavour: 13, size: 64, status: 12, name: 16 };
const ZOMBIE = 5;
/** Of a job's processes, no more are looked at. */
const MAX_MEMBERS = 64;
const MAX_ARGUMENT_BYTES = 256 * 1024;

const darwin = Deno.build.os === "darwin"
  ? Deno.dlopen(C.library, {
    proc_pidinfo: { parameters: [INT, INT, "u64", BYTES, INT], result: INT },
    proc_listpgrppids: { parameters: [INT, BYTES, INT], result: INT },
    sysctl: { parameters: [BYTES, "u32", BYTES, BYTES, BYTES, "usize"], result: INT },
  }).symbols
  : undefined;

/** The working directory of `pid`, if it can be found. */
export function folderOfProcess(pid: number): string | undefined {
  if (darwin) {
    const { flavour, size, offset } = VNODE_PATHS, info = new Uint8Array(size);
    if (darwin.proc_pidinfo(pid, flavour, 0n, info, size) !== size) return undefined;
    return toText(info.subarray(offset, info.indexOf(0, offset)));
  }
  const bytes = new Uint8Array(4096);
  const size = libc.readlink(cString(`/proc/${pid}/cwd`), bytes, BigInt(bytes.length));
  const path = size > 0 ? decodeOsText(bytes.subarray(0, size)) : undefined;
  return path?.endsWith(" (deleted)") && !statOf(path) ? undefined : path;
}

/** The name in a `proc_bsdshortinfo`, unless its process has died. */
export function wordsInShortInfo(info: Uint8Array): string[] | undefined {
  const { status, name } = SHORT_INFO;
  return info[status] === ZOMBIE
    ? undefined
    : [toText(info.subarray(name, name + 16)).split("\0")[0]];
}

/** The processes of `group`, which on Linux are looked for among the descendants of `shell`. */
function membersOf(group: number, shell: number): number[] {
  if (darwin) {
    const pids = new Int32Array(MAX_MEMBERS);
    darwin.proc_listpgrppids(group, pids, pids.byteLength);
    return [...pids].filter(Boolean);
  }
  const found = [shell];
  for (const pid of found) {
    if (found.length > MAX_MEMBERS) break;
    try {
      found.push(
        ...Deno.readTextFileSync(`/proc/${pid}/task/${pid}/children`).split(" ").map(Number).filter(
          Boolean,
        ),
      );
    } catch { /* It has gone. */ }
  }
  return found.filter((pid) => libc.getpgid(pid) === group);
}

/** The words of the job `group`. Its leader may have exited, or be a subshell, which is called `shellName`. */
export function wordsOfJob(
  group: number,
  shell: number,
  shellName: string | undefined,
): string[] | undefined {
  const isProgram = (words: string[] | undefined): boolean =>
    words !== undefined && !(words[0] === shellName && shellName.startsWith("-"));
  const leader = wordsOfProcess(group);
  return isProgram(leader)
    ? leader
    : membersOf(group, shell).map(wordsOfProcess).find(isProgram) ?? leader;
}

/** The words that `pid` was started with; undefined if it has gone. */
export function wordsOfProcess(pid: number): string[] | undefined {
  if (darwin) {
    const answer = new Uint8Array(MAX_ARGUMENT_BYTES),
      size = BigUint64Array.of(BigInt(answer.length));
    const name = Int32Array.of(...PROCESS_ARGUMENTS, pid);
    if (darwin.sysctl(name, name.length, answer, size, null, 0n) < 0) {
      const { flavour, size } = SHORT_INFO, info = new Uint8Array(size);
      return darwin.proc_pidinfo(pid, flavour, 0n, info, size) === size
        ? wordsInShortInfo(info)
        : undefined;
    }
    // The count, the program's path, padding, then the words.
    const words = toText(answer.subarray(4, Number(size[0]))).replace(/^[^\0]*\0+/, "").split("\0");
    return words.slice(0, new Int32Array(answer.buffer)[0]);
  }
  try {
    const text = toText(Deno.readFileSync(`/proc/${pid}/cmdline`)).replace(/\0+$/, "");
    return text === "" ? undefined : text.split("\0");
  } catch {
    return undefined;
  }
}

/** The name of the program that `pid` runs. */
export function nameOfProcess(pid: number): string {
  try {
    if (!darwin) return Deno.readTextFileSync(`/proc/${pid}/comm`).trim();
    return nameOf(wordsOfProcess(pid)![0]).replace(/^-/, "");
  } catch {
    return "a job that is finishing";
  }
}

/** Whether the shell `pid` was started on a script or a command line, rather than for a person. */
export function runsScript(pid: number): boolean {
  return isScript(wordsOfProcess(pid) ?? []);
}

/** Whether a shell that is started with `words` runs a script or a command line. */
export function isScript(words: readonly string[]): boolean {
  const [, first] = words;
  // Busybox takes the shell's name as its first word.
  return words.some((word, i) => i > 0 && /^-[a-z]*c[a-z]*$/.test(word)) ||
    (first !== undefined && !/^([-+]|a?sh$)/.test(first));
}

/** Whether `pid`, or a child of it, runs a terminal of its own. Only Linux tells. */
export function hostsTerminal(pid: number): boolean {
  try {
    const children = Deno.readTextFileSync(`/proc/${pid}/task/${pid}/children`).split(" ").filter(
      Boolean,
    );
    return [pid, ...children].some((one) =>
      namesIn(`/proc/${one}/fd`).some((fd) =>
        Deno.readLinkSync(`/proc/${one}/fd/${fd}`).endsWith("/ptmx")
      )
    );
  } catch {
    return false;
  }
}

/** 0 if that cannot be told. */
export function parentOf(pid: number): number {
  if (darwin) {
    const { flavour, size } = SHORT_INFO, info = new Uint8Array(size);
    return darwin.proc_pidinfo(pid, flavour, 0n, info, size) === size
      ? new Uint32Array(info.buffer)[1]
      : 0;
  }
  try {
    return Number(/.*\) \S (\d+)/s.exec(Deno.readTextFileSync(`/proc/${pid}/stat`))![1]);
  } catch {
    return 0;
  }
}
