/** How hosts and sessions are spelled. */

import { BAD_INPUT, MuxError } from "../system/errors.ts";
import { absolute } from "../system/paths.ts";
import { localSocket } from "./folders.ts";

const DEFAULT_QUIC_PORT = 4433;
/** Room for the longest path. */
export const MAX_HOST_LENGTH = 4096;

/** A way to reach a daemon. `line` is its spelling in the hosts file. */
export type Host =
  | { kind: "sock"; line: string; path: string }
  | { kind: "ssh"; line: string }
  | { kind: "quic"; line: string; name: string; port: number }
  | { kind: "via"; line: string; command: string }
  /** Another machine has put it in a workspace, and this one does not know it. It is never dialled. */
  | { kind: "away"; line: string; id: string; label: string; spelling?: string };

const SPELLINGS = "a host is `--sock PATH`, an ssh destination or `quic://HOST[:PORT]`";

function refuse(cause: string): never {
  throw new MuxError(cause, { status: BAD_INPUT, hint: SPELLINGS });
}

/** Whether `name` can name a session. */
export function isSessionName(name: string): boolean {
  return /^[A-Za-z0-9_][A-Za-z0-9._-]{0,63}$/.test(name);
}

/** `name`, if it can name a session. */
export function checkSessionName(name: string): string {
  if (isSessionName(name)) return name;
  throw new MuxError(`bad session name ${JSON.stringify(name.slice(0, 80))}`, {
    status: BAD_INPUT,
    hint: "use up to 64 letters, digits, `_`, `.` and `-`, and do not start with `.` or `-`",
  });
}

/** As much of `text` as can name a session, with room left for a suffix. */
export function sessionNameFrom(text: string): string {
  return text.replace(/[^\w.-]+/g, "-").replace(/^[.-]+|-+$/g, "").slice(0, 56) || "session";
}

/** Splits `HOST[:PORT]`, where HOST may be a bracketed IPv6 address. */
export function parseAddress(text: string): { name: string; port: number } {
  const match = /^(?:\[([0-9A-Fa-f:.]+)\]|(\w[\w.-]*))(?::(\d{1,5}))?$/.exec(text);
  const port = Number(match?.[3] ?? DEFAULT_QUIC_PORT);
  if (!match || port > 65535) refuse("expected HOST or HOST:PORT, with a port up to 65535");
  return { name: match[1] ?? match[2], port };
}

/** Whether `line` is `@ID:SPELLING`, or for a machine's own daemon, `@ID:~NAME`. Only layouts have those. */
export function isAway(line: string): boolean {
  return line.startsWith("@");
}

/** The host that a trimmed hosts-file line spells. */
export function parseHost(line: string): Host {
  if (line.length > MAX_HOST_LENGTH) refuse(`a host is at most ${MAX_HOST_LENGTH} characters`);
  const path = /^--sock[ \t]+(.+)$/.exec(line)?.[1];
  if (/\p{C}/u.test(path ?? line.replaceAll("\t", " "))) {
    refuse("it holds a control or invisible character");
  }
  if (/\s#/.test(line)) refuse("a comment needs a line of its own");
  if ((path === undefined ? /#/ : /#[^/]*$/).test(line)) {
    refuse("a host has no #SESSION; only the layout names sessions");
  }
  if (path !== undefined) return { kind: "sock", line, path: absolute(path) };
  const [, id, isOwn, label] = /^@([0-9a-f]{8,32}):(~?)([^@\s]\S*)$/.exec(line) ?? [];
  if (id) {
    return { kind: "away", line, id, label, spelling: isOwn ? undefined : parseHost(label).line };
  }
  if (line === "--sock") refuse("--sock needs a path");
  if (line.startsWith("-")) refuse("an ssh destination cannot start with `-`");
  if (line.startsWith("quic://")) return { kind: "quic", line, ...parseAddress(line.slice(7)) };
  const destination = line.replace(/^ssh:\/\//, "");
  if (destination.includes("://")) refuse("the only schemes are ssh:// and quic://");
  if (/\s/.test(line)) refuse("an ssh destination has no spaces; options belong in ~/.ssh/config");
  // ssh pastes the destination into ProxyCommand's shell, so no shell character may pass.
  if (!/^[\p{L}\p{N}_[:][\p{L}\p{N}_.@:%+=[\]/-]*$/u.test(destination) || /@-|@$/.test(line)) {
    refuse("it is not an ssh destination (alias, user@name or ssh://user@name:port)");
  }
  return { kind: "ssh", line };
}

/** The daemon on `path`, spelled so that it means the same from any folder. */
export function socketHost(path: string = localSocket()): Host {
  return parseHost(`--sock ${absolute(path)}`);
}

/** Whether `host` is the default daemon of this machine. */
export function isLocalDaemon(host: Host): boolean {
  return host.kind === "sock" && host.path === localSocket();
}

/** `hosts`, after the default daemon of this machine unless they name it. */
export function withLocalDaemon(hosts: Host[]): Host[] {
  return hosts.some(isLocalDaemon) ? hosts : [socketHost(), ...hosts];
}

/** Cuts `HOST#SESSION` at its `#`, which a socket's path may also hold. */
export function splitTarget(target: string): [host: string, session: string | undefined] {
  const match = (target.startsWith("--sock") ? /^(.*)#([^/]*)$/s : /^([^#]*)#(.*)$/s).exec(target);
  return match ? [match[1], match[2]] : [target, undefined];
}

/** Whether two lines lead to one daemon, as far as their spelling tells. */
export function isSameHost(a: Host, b: Host): boolean {
  return a.kind === "sock" && b.kind === "sock" ? a.path === b.path : a.line === b.line;
}
