/** What this user has let layouts do beyond this machine: run commands on other hosts, and forward ports. */

import { toBytes } from "../term/bytes.ts";
import { readText, replaceFile, splitLines, withLock } from "./files.ts";
import { parseHost } from "./host.ts";
import type { HostNames } from "./host_names.ts";
import { allLeaves, type Layout } from "./layout/layout.ts";

/** The oldest is forgotten, and asked for again. */
const MAX_APPROVALS = 4096;

/** In place of a source, for what this user's own `save` has printed. */
export const ANY_SOURCE = "";

/** Each thing that `layout` does beyond this machine, in words that say all of it. */
export function farSteps(layout: Layout, names: HostNames): string[] {
  const runs = allLeaves(layout).filter(({ host, run }) =>
    run !== undefined && parseHost(host).kind !== "sock"
  )
    .map(({ host, cwd, run }) =>
      `run on ${names.proper(host)}${cwd ? ` in ${JSON.stringify(cwd)}` : ""}: ${run}`
    );
  const forwards = layout.tabs.flatMap(({ forwards }) => forwards).map((
    { host, port, localPort },
  ) => `forward localhost:${localPort} to port ${port} of ${names.proper(host)}`);
  return [...new Set([...runs, ...forwards])];
}

/** Only digests are stored, since a command can hold a secret. */
async function digestOf(source: string, step: string): Promise<string> {
  return new Uint8Array(
    await crypto.subtle.digest("SHA-256", toBytes(`${source}\n${step}`) as BufferSource),
  ).toHex();
}

function stored(folder: string): string[] {
  return splitLines(readText(`${folder}/approved`));
}

/** Those of `steps` that the user has not agreed to for `source`. */
export async function unapproved(
  folder: string,
  source: string,
  steps: readonly string[],
): Promise<string[]> {
  const known = new Set(stored(folder)), left: string[] = [];
  for (const step of steps) {
    if (!known.has(await digestOf(source, step)) && !known.has(await digestOf(ANY_SOURCE, step))) {
      left.push(step);
    }
  }
  return left;
}

export async function approve(
  folder: string,
  source: string,
  steps: readonly string[],
): Promise<void> {
  if (steps.length === 0) return;
  const digests = await Promise.all(steps.map((step) => digestOf(source, step)));
  await withLock(folder, () => {
    const all = [...new Set([...stored(folder), ...digests])].slice(-MAX_APPROVALS);
    return replaceFile(`${folder}/approved`, `${all.join("\n")}\n`);
  });
}
