/** The known_hosts format, and what it says of a key. Keys are in base64, as the file has them. */

import { Buffer } from "node:buffer";
import { createHash, createHmac, randomBytes } from "node:crypto";
import { matchesList } from "./patterns.ts";

/** The length of a SHA-1 digest, which OpenSSH requires of a salt. */
const SALT_BYTES = 20;

/** A line that names the host. */
export interface KnownKey {
  type: string;
  key: string;
  revoked: boolean;
}

export type Verdict = "known" | "unknown" | "changed" | "revoked";

/** How the file spells a host. */
export function knownName(host: string, port: number): string {
  return port === 22 ? host : `[${host}]:${port}`;
}

/** The type that a key gives itself, such as `ssh-ed25519`. */
export function typeOf(key: string): string {
  const bytes = Buffer.from(key, "base64");
  return bytes.length < 4 ? "" : bytes.toString("latin1", 4, 4 + bytes.readUInt32BE(0));
}

/** As `ssh-keygen -l` prints it. */
export function fingerprint(key: string): string {
  const digest = createHash("sha256").update(Buffer.from(key, "base64")).digest("base64");
  return `SHA256:${digest.replace(/=+$/, "")}`;
}

function hashed(name: string, salt: string): string {
  const digest = createHmac("sha1", Buffer.from(salt, "base64")).update(name).digest("base64");
  return `|1|${salt}|${digest}`;
}

function names(hosts: string, name: string): boolean {
  if (hosts.startsWith("|")) return hosts === hashed(name, hosts.split("|")[2] ?? "");
  return matchesList(hosts.toLowerCase().split(","), name);
}

/** The keys that `text` lists for `name`. Damaged lines and certificate authorities are skipped. */
export function keysFor(text: string, name: string): KnownKey[] {
  return text.split("\n").flatMap((line) => {
    const words = line.trim().split(/[ \t]+/), revoked = words[0] === "@revoked";
    const [hosts, type, key] = words.slice(revoked ? 1 : 0);
    const counts = key && !/^[#@]/.test(hosts) && names(hosts, name) && typeOf(key) === type;
    return counts ? [{ type, key, revoked }] : [];
  });
}

/** A host that is known by any other key, of whatever type, has changed. */
export function judge(known: readonly KnownKey[], key: string): Verdict {
  const same = known.filter((entry) => entry.key === key);
  if (same.length > 0) return same.some(({ revoked }) => revoked) ? "revoked" : "known";
  return known.some(({ revoked }) => !revoked) ? "changed" : "unknown";
}

/** The line that records `key` for `name`. */
export function knownLine(name: string, key: string, hash: boolean): string {
  const host = hash ? hashed(name, randomBytes(SALT_BYTES).toString("base64")) : name;
  return `${host} ${typeOf(key)} ${key}\n`;
}
