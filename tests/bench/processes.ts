/** Finding, weighing and ending the processes that the benchmark started. Linux only. */

import { libc } from "../../daemon/os/libc.ts";
import { namesIn } from "../../system/paths.ts";
import { C } from "../../system/platform.ts";

const PR_SET_CHILD_SUBREAPER = 36n;

/** Makes a server that detaches a child of this process, so that its descent stays known. */
export function adoptOrphans(): void {
  const symbols = { prctl: { parameters: ["u64", "u64"], result: "i32" } } as const;
  Deno.dlopen(C.library, symbols).symbols.prctl(PR_SET_CHILD_SUBREAPER, 1n);
}

/** Empty for a process that has just gone. */
function about(pid: number, file: string): string {
  try {
    return Deno.readTextFileSync(`/proc/${pid}/${file}`);
  } catch {
    return "";
  }
}

/** The fields after the program's name. */
function statOf(pid: number): number[] {
  return about(pid, "stat").replace(/^.*\) /s, "").split(" ").map(Number);
}

function childrenByParent(): Map<number, number[]> {
  const pids = [...Deno.readDirSync("/proc")].map(({ name }) => Number(name)).filter(Boolean);
  return Map.groupBy(pids, (pid) => statOf(pid)[1]);
}

/** The processes that this one starts from now on, and all that they start. */
export class Family {
  readonly #earlier = childrenByParent().get(Deno.pid) ?? [];

  members(): number[] {
    const children = childrenByParent();
    const line = (pid: number): number[] => [pid, ...children.get(pid)?.flatMap(line) ?? []];
    return (children.get(Deno.pid) ?? []).filter((pid) => !this.#earlier.includes(pid))
      .flatMap(line);
  }

  /** The multiplexer's own processes, without the programs in its panes. */
  multiplexer(): number[] {
    return this.members().filter((pid) => !/^(sh|cat)\n$/.test(about(pid, "comm")));
  }

  end(): void {
    for (let left; (left = this.members()).length > 0;) {
      for (const pid of left) libc.kill(pid, C.SIGKILL);
      for (const pid of left) libc.waitpid(pid, new Int32Array(1), C.WNOHANG);
    }
  }
}

/** Proportional set size, which counts a shared page once between its users. */
export function megabytesOf(pids: readonly number[]): number {
  const kib = (pid: number) => Number(/^Pss:\s+(\d+)/m.exec(about(pid, "smaps_rollup"))?.[1] ?? 0);
  return pids.reduce((sum, pid) => sum + kib(pid), 0) * 1024 / 1e6;
}

/** The time that their living threads have run. The scheduler's count sees wakings that ticks miss. */
export function cpuMsOf(pids: readonly number[]): number {
  const times = pids.flatMap((pid) =>
    namesIn(`/proc/${pid}/task`).map((thread) =>
      parseInt(about(pid, `task/${thread}/schedstat`)) || 0
    )
  );
  return times.reduce((sum, ns) => sum + ns, 0) / 1e6;
}
