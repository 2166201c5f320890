/** Other builds of mux, made from this one's bundle. */

import { cpSync, existsSync } from "node:fs";
import { BUNDLE_FOLDER } from "../../scripts/common.ts";
import { pack } from "../../scripts/pack.ts";
import { VERSION } from "../../system/program.ts";
import { toText } from "../../term/bytes.ts";
import { MUX } from "./laptop.ts";
import { everyCopyOf } from "./programs.ts";

/** Builds the executable `path`, with each of `changes` made to the bundled code. */
export async function buildVariant(path: string, changes: Record<string, string>): Promise<string> {
  const folder = `${path}.bundle`, unmade = new Set(Object.keys(changes));
  cpSync(BUNDLE_FOLDER, folder, { recursive: true });
  for (const { name } of Deno.readDirSync(folder)) {
    let text = Deno.readTextFileSync(`${folder}/${name}`);
    for (const [from, to] of Object.entries(changes)) {
      if (text.includes(from)) unmade.delete(from);
      text = text.replaceAll(from, to);
    }
    Deno.writeTextFileSync(`${folder}/${name}`, text);
  }
  if (unmade.size > 0) throw new Error(`the bundle has no ${[...unmade]}`);
  await pack(folder, path);
  return path;
}

/** Builds the executable `path`, which says that it is `version`. */
export function buildVersion(path: string, version: string): Promise<string> {
  return buildVariant(path, { [`version:\`${VERSION}\``]: `version:\`${version}\`` });
}

/** The launcher's first kilobyte, which names its folder in the cache. */
export function headOf(executable: string): string {
  using file = Deno.openSync(executable);
  const head = new Uint8Array(1024);
  file.readSync(head);
  return toText(head);
}

/** `deno task compile` made the executable under test, so it unpacks nothing. */
export const isCompiled: boolean = !headOf(MUX).startsWith("#!");

const ROOT = new URL("../..", import.meta.url).pathname;

function git(...args: string[]): Deno.CommandOutput {
  return new Deno.Command("git", { args, cwd: ROOT }).outputSync();
}

/** Whether the repository's history is here, and has `commit`. An archive of the source has none. */
export function hasCommit(commit: string): boolean {
  return everyCopyOf("git").length > 0 && git("cat-file", "-e", `${commit}^{commit}`).success;
}

/** The executable that `commit` builds. It is kept, since that never changes. */
export async function buildCommit(commit: string): Promise<string> {
  const path = `${ROOT}dist/releases/${commit}/mux`;
  if (existsSync(path)) return path;
  const folder = Deno.makeTempDirSync({ prefix: "mux-release-" });
  try {
    const steps =
      'git -C "$1" archive "$2" | tar x && "$3" run -A scripts/build.ts && mkdir -p "${4%/*}" && cp dist/mux "$4.$$" && mv "$4.$$" "$4"';
    const args = ["-c", steps, "sh", ROOT, commit, Deno.execPath(), path];
    const { success, stderr } = await new Deno.Command("sh", { args, cwd: folder }).output();
    if (!success) throw new Error(`${commit} does not build: ${toText(stderr)}`);
    return path;
  } finally {
    Deno.removeSync(folder, { recursive: true });
  }
}
