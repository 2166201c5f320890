/** This program: its version, and how to run it again. */

import manifest from "../deno.json" with { type: "json" };

export const VERSION: string = manifest.version;

/** Variables that the launcher sets for Deno. It keeps the user's own under `MUX_SAVED_`. */
const BORROWED = ["DENO_DIR", "DENO_NO_UPDATE_CHECK"];

/** Deno's flags. A small young generation keeps processes small; nothing here makes much garbage. */
export const RUN_FLAGS: readonly string[] = [
  "-A",
  "--quiet",
  "--no-config",
  "--no-lock",
  "--no-npm",
  "--no-remote",
  "--unstable-net",
  "--v8-flags=--max-semi-space-size=1",
];

/** Read now: on Linux it ends in ` (deleted)` once the file has been replaced. */
const RUNTIME_PATH = Deno.execPath();

const launcher = Deno.env.get("MUX_LAUNCHER");
/** It was started through the launcher, not as an executable that Deno compiled. */
export const isLaunched: boolean = launcher !== undefined;
/** Deno drops a CR at the end of an argument, so the launcher pads them all when one has a CR. */
export const ARGUMENTS: string[] = Deno.args[0] === "--padded"
  ? Deno.args.slice(1).map((word) => word.slice(0, -1))
  : Deno.args;

const launchVariables = Object.fromEntries(
  ["MUX_LAUNCHER", ...BORROWED.flatMap((name) => [name, `MUX_SAVED_${name}`])]
    .map((name) => [name, Deno.env.get(name) ?? ""]),
);
let listeners = new AbortController();

/** Puts the environment back as it was before the launcher, so that children inherit none of it. */
export function forgetLauncher(): void {
  if (launcher === undefined) return;
  Deno.env.delete("MUX_LAUNCHER");
  for (const name of BORROWED) {
    const saved = Deno.env.get(`MUX_SAVED_${name}`);
    Deno.env.delete(`MUX_SAVED_${name}`);
    if (saved) Deno.env.set(name, saved);
    else Deno.env.delete(name);
  }
}

/** The single file that this program was started from. */
export function executablePath(): string {
  return launcher ?? RUNTIME_PATH;
}

/** How to start exactly this code with `args`, whatever becomes of the launcher. */
export function invocation(args: string[]): { argv: string[]; env: Record<string, string> } {
  if (!isLaunched) return { argv: [RUNTIME_PATH, ...args], env: {} };
  const main = `${import.meta.dirname}/main.js`;
  return { argv: [RUNTIME_PATH, "run", ...RUN_FLAGS, main, ...args], env: launchVariables };
}

/** Whether `version` came out before this one. */
export function isOlder(version: string): boolean {
  const parts = (text: string): number[] => text.split(".").map((part) => parseInt(part) || 0);
  const theirs = parts(version);
  return (parts(VERSION).map((ours, i) => ours - (theirs[i] ?? 0)).find(Boolean) ?? 0) > 0;
}

/** Hands every fault that nothing catches to `handler`, in place of the last one given. */
export function onUncaught(handler: (cause: unknown) => void): void {
  const handle = (event: Event, cause: unknown): void => {
    event.preventDefault();
    handler(cause);
  };
  listeners.abort();
  const { signal } = listeners = new AbortController();
  addEventListener("error", (event) => handle(event, event.error), { signal });
  addEventListener("unhandledrejection", (event) => handle(event, event.reason), { signal });
}
