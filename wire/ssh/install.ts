/** Copying this executable to a host, over one login. */

import { writeAll } from "../../system/byte_stream.ts";
import { folderOf } from "../../system/paths.ts";
import { executablePath } from "../../system/program.ts";
import { restoreUnpacked } from "../../system/unpacked.ts";
import { concatBytes, toBytes } from "../../term/bytes.ts";
import { printable } from "../../term/screen/unicode.ts";
import { packExecutable, packRuntime } from "../packing/pack.ts";
import { runtimeFor } from "../packing/runtime.ts";
import { DENO_VERSION, type Target, targetNamed } from "../packing/targets.ts";
import { INSTALLED_PATH } from "../transports/ssh.ts";
import { sshClient } from "./choice.ts";
import { type SshOptions, throughSh } from "./client.ts";
import { MarkedReader } from "./lines.ts";

const PLATFORM = "mux-platform:";
const INSTALLED = "mux-installed:";
const UPGRADED = "mux-upgraded:";
const CHUNK_BYTES = 256 * 1024;

/** The copy replaces the old executable only once it has arrived whole and has run. */
function script(): string {
  return throughSh([
    `echo "${PLATFORM} $(uname -sm)"`,
    "read -r size || exit",
    `m="${INSTALLED_PATH}"`,
    'new="$m.$$"',
    'tidy() { rm -f "$new"; }',
    "trap tidy EXIT",
    'mkdir -p "$(dirname "$m")" && head -c "$size" >"$new" || exit',
    '[ $(wc -c <"$new") -eq "$size" ] && chmod 755 "$new" || exit',
    'version=$("$new" --version) && mv -f "$new" "$m" || exit',
    `echo "${INSTALLED} $version"`,
    `"$m" d status >/dev/null 2>&1 || { echo "${UPGRADED} none"; exit; }`,
    'said=$("$m" d upgrade 2>&1)',
    `echo "${UPGRADED} $? $said"`,
  ].join("; "));
}

/** This executable, or the same program with the Deno of `target`. */
async function executableFor(target: Target, from: string | undefined): Promise<Uint8Array> {
  if (target.triple === Deno.build.target && from === undefined) {
    return await Deno.readFile(executablePath());
  }
  const runtime = await packRuntime(folderOf(await runtimeFor(target, from)));
  await restoreUnpacked();
  return concatBytes(
    await packExecutable(import.meta.dirname!, runtime, `${DENO_VERSION} ${target.triple}`),
  );
}

/** What the new copy says: its version and, if a daemon was running, how its upgrade went. */
export interface Installation {
  version: string;
  upgrade?: { isDone: boolean; said: string };
}

/** Installs mux on `destination`, and upgrades the daemon that runs there. */
export async function installOn(
  destination: string,
  options: SshOptions & { from?: string },
  progress: (sent: number, total: number) => void,
): Promise<Installation> {
  const stream = await (await sshClient()).exec(destination, script(), options);
  try {
    const output = new MarkedReader(stream);
    const bytes = await executableFor(
      targetNamed(printable((await output.until(PLATFORM)).rest)),
      options.from,
    );
    let flowing = await writeAll(stream, toBytes(`${bytes.length}\n`));
    for (let sent = 0; flowing && sent < bytes.length;) {
      const chunk = bytes.subarray(sent, sent + CHUNK_BYTES);
      flowing = await writeAll(stream, chunk);
      progress(sent += chunk.length, bytes.length);
    }
    const version = (await output.until(INSTALLED)).rest;
    const [, status, said] = /^(\d+) (?:mux: )?(.*)/.exec((await output.until(UPGRADED)).rest) ??
      [];
    return { version, upgrade: status ? { isDone: status === "0", said } : undefined };
  } finally {
    stream.close();
  }
}
