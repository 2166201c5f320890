/** What to tell someone whose daemon is older than their mux. */

import { type Host, isLocalDaemon } from "../state/host.ts";

/** The command that brings the daemon of `host` up to this version, keeping its sessions. */
export function howToUpgrade(host: Host): string {
  if (host.kind === "ssh") return `run \`mux install ${host.line}\``;
  if (host.kind !== "sock") return "update mux there, and run `mux d upgrade`";
  return `run \`mux d upgrade${isLocalDaemon(host) ? "" : ` ${host.line}`}\``;
}
