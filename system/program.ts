/** This program: its version, and how to run it again. */

import manifest from "../deno.json" with { type: "json" };
import { toText } from "../term/bytes.ts";

export const VERSION: string = manifest.version;

/** Variables that the launcher sets for Deno. It keeps the user's own under `MUX_SAVED_`. */
const BORROWED = ["DENO_DIR", "DENO_NO_UPDATE_CHECK"];

/** Variables that would steer Deno, and are meant for the user's own programs. The launcher hides them. */
export const HIDDEN_VARIABLES: readonly string[] = [
  ..."OPTIONS CHANNEL_FD DEBUG DEBUG_NATIVE UNIQUE_ID V8_COVERAGE EXTRA_CA_CERTS USE_ENV_PROXY"
    .split(" ").map((name) => `NODE_${name}`),
  ...("V8_FLAGS COMPAT COVERAGE_DIR AUDIT_PERMISSIONS TRACE_PERMISSIONS PERMISSION_BROKER_PATH " +
    "CERT TLS_CA_STORE CONDITIONS LOG CONNECTED EXTRA_STDIO_FDS STARTUP_PHASES TOKIO_METRICS " +
    "UNSTABLE_CONTROL_SOCK UNSTABLE_CRON_SOCK").split(" ").map((name) => `DENO_${name}`),
  "OTEL_DENO",
];

/** Deno's flags. A small young generation keeps processes small; nothing here makes much garbage. */
export const RUN_FLAGS: readonly string[] = [
  "-A",
  "--quiet",
  "--no-config",
  "--no-lock",
  "--no-npm",
  "--no-remote",
  "--unstable-net",
  // The second keeps a user's pattern from hanging on a program's title.
  "--v8-flags=--max-semi-space-size=1,--enable-experimental-regexp-engine-on-excessive-backtracks",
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

/** The user's soft limit of open files, which Deno raises as it starts. */
export const FILE_LIMIT_AT_START: string | undefined = Deno.env.get("MUX_SAVED_FILES")?.match(
  /^\d+$/,
)?.[0];

const launchVariables = Object.fromEntries(
  ["MUX_LAUNCHER", ...BORROWED.flatMap((name) => [name, `MUX_SAVED_${name}`])]
    .map((name) => [name, Deno.env.get(name) ?? ""]),
);
let uncaughtHandler: ((cause: unknown) => void) | undefined;

/** The variables in what sed's `l` has printed: with C's escapes, and `\001$` after each. */
function variablesListedIn(listing: string): [name: string, value: string][] {
  const unescape = (_: string, code: string): string =>
    code.length === 3
      ? String.fromCharCode(parseInt(code, 8))
      : "\x07\b\f\n\r\t\v\\"["abfnrtv\\".indexOf(code)];
  const decode = (text: string): string =>
    toText(
      Uint8Array.from(text.replace(/\\([0-7]{3}|.)/g, unescape), (char) => char.charCodeAt(0)),
    );
  return [...listing.matchAll(/([^=]+)=((?:\\.|[^\\])*?)\\001\$/g)].map((
    [, name, value],
  ) => [decode(name), decode(value)]);
}

/** Puts the environment back as it was before the launcher, so that children inherit none of it. */
export function forgetLauncher(): void {
  if (launcher === undefined) return;
  Deno.env.delete("MUX_LAUNCHER");
  Deno.env.delete("MUX_SAVED_FILES");
  for (const [name, value] of variablesListedIn(Deno.env.get("MUX_SAVED_ODD") ?? "")) {
    Deno.env.set(name, value);
  }
  Deno.env.delete("MUX_SAVED_ODD");
  for (const name of Deno.env.get("MUX_HIDDEN")?.match(/\w+/g) ?? []) {
    Deno.env.set(name, Deno.env.get(`MUX_SAVED_${name}`) ?? "");
    Deno.env.delete(`MUX_SAVED_${name}`);
  }
  Deno.env.delete("MUX_HIDDEN");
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
  const hidden = HIDDEN_VARIABLES.filter((name) => Deno.env.get(name));
  const env: Record<string, string> = { ...launchVariables, MUX_HIDDEN: hidden.join(" ") };
  // An older daemon only adds these to its own, so a variable can be emptied and not removed.
  for (const name of hidden) [env[`MUX_SAVED_${name}`], env[name]] = [Deno.env.get(name)!, ""];
  return { argv: [RUNTIME_PATH, "run", ...RUN_FLAGS, main, ...args], env };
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
    uncaughtHandler!(cause);
  };
  if (!uncaughtHandler) {
    addEventListener("error", (event) => handle(event, event.error));
    addEventListener("unhandledrejection", (event) => handle(event, event.reason));
  }
  uncaughtHandler = handler;
}
