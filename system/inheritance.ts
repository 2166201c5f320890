/** What a child of this process's parent would have got: a session that it asks for gets the same. */

import { decodeOsText } from "./os_text.ts";
import { realPathOf } from "./paths.ts";
import { C } from "./platform.ts";
import { FILE_LIMIT_AT_START } from "./program.ts";

/** What a process gets from its parent, besides its variables and its folder. */
export interface Inheritance {
  umask: number;
  niceness: number;
  /** The soft and the hard limit of each resource, by its number on this machine. */
  limits: string[][];
  /** The processors that it may use, as the hex of a `cpu_set_t`. */
  processors?: string;
}

const INT = "i32", BYTES = "buffer";
const MAX_PATH_BYTES = 4096, CPU_SET_BYTES = 128;

const CALLS = {
  environ: { type: "pointer" },
  strlen: { parameters: ["pointer"], result: INT },
  getcwd: { parameters: [BYTES, "usize"], result: "pointer" },
  getrlimit: { parameters: [INT, BYTES], result: INT },
  setrlimit: { parameters: [INT, BYTES], result: INT },
  getpriority: { parameters: [INT, INT], result: INT },
  setpriority: { parameters: [INT, INT, INT], result: INT },
  prlimit: { parameters: [INT, INT, BYTES, BYTES], result: INT, optional: true },
  sched_getaffinity: { parameters: [INT, "usize", BYTES], result: INT, optional: true },
  sched_setaffinity: { parameters: [INT, "usize", BYTES], result: INT, optional: true },
} as const;
let library: Deno.DynamicLibrary<typeof CALLS> | undefined;

function calls(): NonNullable<typeof library>["symbols"] {
  return (library ??= Deno.dlopen(C.library, CALLS)).symbols;
}

/** Deno's own list leaves out those that are not UTF-8. */
export function ownVariables(): Record<string, string> {
  const { environ, strlen } = calls(), entries: string[][] = [];
  const list = new Deno.UnsafePointerView(new Deno.UnsafePointerView(environ!).getPointer()!);
  for (let at = 0, entry; (entry = list.getPointer(at)); at += 8) {
    const bytes = new Uint8Array(Deno.UnsafePointerView.getArrayBuffer(entry, strlen(entry)));
    const [, name, value] = /^([^=]+)=(.*)$/s.exec(decodeOsText(bytes)) ?? [];
    if (name) entries.push([name, value]);
  }
  return Object.fromEntries(entries);
}

/** As the shell spells it, if it was reached through a link. Undefined if it has been deleted. */
export function ownFolder(): string | undefined {
  const spelled = ownVariables().PWD ?? "", bytes = new Uint8Array(MAX_PATH_BYTES);
  if (!calls().getcwd(bytes, BigInt(bytes.length))) return undefined;
  const real = decodeOsText(bytes.subarray(0, bytes.indexOf(0)));
  return spelled.startsWith("/") && realPathOf(spelled) === real ? spelled : real;
}

function limitsOf(resource: number): BigUint64Array<ArrayBuffer> {
  const limits = new BigUint64Array(2);
  calls().getrlimit(resource, limits);
  return limits;
}

export function ownInheritance(): Inheritance {
  const limits = Array.from({ length: C.resources }, (_, i) => Array.from(limitsOf(i), String));
  limits[C.RLIMIT_NOFILE][0] = FILE_LIMIT_AT_START ?? limits[C.RLIMIT_NOFILE][0];
  const set = new Uint8Array(CPU_SET_BYTES);
  const hasSet = calls().sched_getaffinity?.(0, BigInt(set.length), set) === 0;
  const processors = hasSet ? set.toHex() : undefined;
  return { umask: Deno.umask(), niceness: calls().getpriority(0, 0), limits, processors };
}

/**
 * Has the child that `spawn` starts get `wanted`, as far as this process may give that. What
 * programs read as they start is lent to this process meanwhile; the rest could harm it, and is set on the child afterwards.
 * Without `lendsFiles`, the child sets its own limit of open files: XNU opens its terminal at the
 * lowest free descriptor, which in a large daemon is past a user's limit.
 */
export function bequeath(wanted: Inheritance, spawn: () => number, lendsFiles: boolean): number {
  const { setrlimit, prlimit, setpriority, sched_setaffinity } = calls();
  const own = wanted.limits.slice(0, C.resources).map((_, resource) => limitsOf(resource));
  const limits = own.map(([, most], resource) =>
    BigUint64Array.from(
      wanted.limits[resource],
      (limit) => BigInt(limit) < most ? BigInt(limit) : most,
    )
  );
  const lent = [C.RLIMIT_STACK, C.RLIMIT_CORE, ...lendsFiles ? [C.RLIMIT_NOFILE] : []].filter((
    resource,
  ) => own[resource]);
  const umask = Deno.umask(wanted.umask);
  for (const one of lent) setrlimit(one, BigUint64Array.of(limits[one][0], own[one][1]));
  let pid: number;
  try {
    pid = spawn();
  } finally {
    for (const resource of lent) setrlimit(resource, own[resource]);
    Deno.umask(umask);
  }
  limits.forEach(([soft, hard], resource) => {
    const isSet = hard === own[resource][1] &&
      (lent.includes(resource) || soft === own[resource][0]);
    if (!isSet) prlimit?.(pid, resource, limits[resource], null);
  });
  // The process, and then its group, since it may have forked already.
  for (const which of [0, 1]) setpriority(which, pid, wanted.niceness);
  const set = Uint8Array.fromHex(wanted.processors ?? "");
  if (set.length > 0) sched_setaffinity?.(pid, BigInt(set.length), set);
  return pid;
}
