/** Getting Deno for another platform. Whatever it comes from, it has to have the digest that mux knows. */

import { cacheFolder } from "../../state/folders.ts";
import { BAD_INPUT, MuxError } from "../../system/errors.ts";
import {
  absolute,
  folderOf,
  makeFolder,
  namesIn,
  removeQuietly,
  statOf,
} from "../../system/paths.ts";
import { DENO_VERSION, type Target } from "./targets.ts";

const MAX_SOURCE_BYTES = 512 * 1024 * 1024;

async function isGenuine(bytes: Uint8Array<ArrayBuffer>, { digest }: Target): Promise<boolean> {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)).toHex() === digest;
}

/** Nothing is unpacked to the disk, or run. */
const EXTRACT = `case $(head -c 2 "$1") in
  PK) unzip -p "$1" deno ;;
  '#!') tail -c +"$(sed -n '1,60s/.*tail -c +\\([0-9]*\\).*/\\1/p;60q' "$1")" "$1" | tar -xzOf - deno ;;
  *) tar -xzOf "$1" package/deno || cat "$1" ;;
esac | head -c ${MAX_SOURCE_BYTES}`;

/** The Deno in `path`: itself, Deno's own zip, its npm package, or a mux. */
async function denoIn(path: string, target: Target): Promise<Uint8Array> {
  if (!statOf(path)?.isFile) throw new MuxError(`no such file: ${path}`, { status: BAD_INPUT });
  const { stdout } = await new Deno.Command("/bin/sh", {
    args: ["-c", EXTRACT, "sh", path],
    env: { LC_ALL: "C" },
  }).output();
  if (await isGenuine(stdout, target)) return stdout;
  throw new MuxError(
    `${path} does not hold Deno ${DENO_VERSION} for ${target.names[1]}: its hash differs`,
    { hint: adviceFor(target) },
  );
}

function packageOf({ names: [name] }: Target): string {
  return `@deno/${name}@${DENO_VERSION}`;
}

function adviceFor(target: Target): string {
  return `get deno-${target.names[0]}-${DENO_VERSION}.tgz, which \`npm pack ${
    packageOf(target)
  }\` writes, or deno-${target.triple}.zip of Deno ${DENO_VERSION}, and give it to --from`;
}

async function fromNpm(target: Target): Promise<Uint8Array> {
  const cwd = await Deno.makeTempDir({ prefix: "mux-deno-" });
  try {
    const args = ["-c", 'exec npm pack --silent --ignore-scripts "$0"', packageOf(target)];
    await new Deno.Command("/bin/sh", { args, cwd }).output();
    const [name] = namesIn(cwd);
    if (name) return await denoIn(`${cwd}/${name}`, target);
    throw new MuxError(
      `Deno for ${target.names[1]} is not in the cache, and npm did not supply it`,
      { hint: adviceFor(target) },
    );
  } finally {
    removeQuietly(cwd);
  }
}

/** The path of a checked copy: of the file `from`, or else the cache's, or else one from the user's npm. */
export async function runtimeFor(target: Target, from?: string): Promise<string> {
  const path = `${cacheFolder()}/runtimes/${DENO_VERSION}-${target.triple}/deno`,
    draft = `${path}.${Deno.pid}`;
  if (from === undefined && statOf(path) && await isGenuine(await Deno.readFile(path), target)) {
    return path;
  }
  const bytes = from === undefined ? await fromNpm(target) : await denoIn(absolute(from), target);
  makeFolder(folderOf(path));
  await Deno.writeFile(draft, bytes, { mode: 0o755 });
  await Deno.rename(draft, path);
  return path;
}
