/** Which id each host of this machine has, so that a workspace names a host however each machine spells it. */

import { hashOf } from "../system/ids.ts";
import { absolute } from "../system/paths.ts";
import { folderIdOf, hostIdOf } from "./daemon_places.ts";
import { readText, replaceFile, splitLines, withLock } from "./files.ts";
import { type Host, isAway, parseHost } from "./host.ts";
import type { HostNames } from "./host_names.ts";

/** The oldest are forgotten. */
const MAX_KNOWN = 1024;

export function hostIdsPath(folder: string): string {
  return `${folder}/host_ids`;
}

/** The oldest first. A host that has been set up afresh keeps its old id too, since layouts have that. */
function knownIn(folder: string): [id: string, line: string][] {
  return splitLines(readText(hostIdsPath(folder))).flatMap((text) => {
    const [, id, line] = /^([0-9a-f]+) (.+)$/.exec(text.trim()) ?? [];
    return id ? [[id, line] as [string, string]] : [];
  });
}

export async function recordHostId(folder: string, line: string, id: string): Promise<void> {
  if (knownIn(folder).findLast((one) => one[1] === line)?.[0] === id) return;
  await withLock(folder, () => {
    const all = [...knownIn(folder).filter((one) => one[0] !== id || one[1] !== line), [id, line]];
    return replaceFile(
      hostIdsPath(folder),
      all.slice(-MAX_KNOWN).map((one) => `${one.join(" ")}\n`).join(""),
    );
  });
}

/** It reads nothing until it is asked, and then once. */
export class HostIds {
  #all: [id: string, line: string][] | undefined;

  constructor(readonly folder: string, readonly names: HostNames) {}

  idOf(line: string): string | undefined {
    return this.#pairs.findLast((one) => one[1] === line)?.[0];
  }

  /** How a workspace that other machines read names the host of `line`. */
  tokenFor(line: string): string {
    if (isAway(line)) return line;
    const own = `~${Deno.hostname().replace(/[^\w.-]/g, "") || "laptop"}`;
    return `@${this.idOf(line)}:${parseHost(line).kind === "sock" ? own : line}`;
  }

  /** This machine's line for `token`, or else the token itself. */
  resolve(token: string): string {
    const { id, spelling } = parseHost(token) as Host & { kind: "away" };
    const lines = this.#pairs.filter((one) => one[0] === id).map(([, line]) => line);
    // No other host can pass for this machine by giving its id.
    const [first = token] = lines;
    return parseHost(first).kind !== "sock" && lines.includes(spelling!) ? spelling! : first;
  }

  get #pairs(): [id: string, line: string][] {
    if (this.#all) return this.#all;
    const { folder, names } = this, own = folderIdOf(folder);
    const first = [...new Set([names.local, ...names.lines])].flatMap(
      (line): [string, string][] => {
        const path = /^--sock[ \t]+(.+)$/.exec(line)?.[1];
        // Until a host has been reached, it has an id that only this machine knows it by.
        return [[
          path ? hostIdOf(absolute(path), folder) : hashOf(`${own} ${line}`).padStart(16, "0"),
          line,
        ]];
      },
    );
    return this.#all = [
      ...first,
      ...knownIn(folder).filter(([, line]) => names.lines.includes(line)),
    ];
  }
}
