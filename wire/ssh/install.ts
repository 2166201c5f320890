/** Copying this executable to a host, over one login. */

import { writeAll } from "../../system/byte_stream.ts";
import { MuxError } from "../../system/errors.ts";
import { executablePath } from "../../system/program.ts";
import { toBytes } from "../../term/bytes.ts";
import { INSTALLED_PATH } from "../transports/ssh.ts";
import { sshClient } from "./choice.ts";
import { type SshOptions, throughSh } from "./client.ts";
import { MarkedReader } from "./lines.ts";

const PLATFORM = "mux-platform:";
const INSTALLED = "mux-installed:";
const UPGRADED = "mux-upgraded:";
const CHUNK_BYTES = 256 * 1024;

/** The copy replaces the old executable only once it has arrived whole and has run. */
function script(size: number): string {
  return throughSh([
    `echo "${PLATFORM} $(uname -sm)"`,
    "read -r go || exit",
    `m="${INSTALLED_PATH}"`,
    'new="$m.$$"',
    'tidy() { rm -f "$new"; }',
    "trap tidy EXIT",
    `mkdir -p "$(dirname "$m")" && head -c ${size} >"$new" || exit`,
    `[ $(wc -c <"$new") -eq ${size} ] && chmod 755 "$new" || exit`,
    'version=$("$new" --version) && mv -f "$new" "$m" || exit',
    `echo "${INSTALLED} $version"`,
    `"$m" d status >/dev/null 2>&1 || { echo "${UPGRADED} none"; exit; }`,
    'said=$("$m" d upgrade 2>&1)',
    `echo "${UPGRADED} $? $said"`,
  ].join("; "));
}

/** `uname -sm`, in Deno's words. */
function platformOf(uname: string): string {
  return uname.toLowerCase().replace("arm64", "aarch64").replace("amd64", "x86_64");
}

/** What the new copy says: its version and, if a daemon was running, how its upgrade went. */
export interface Installation {
  version: string;
  upgrade?: { isDone: boolean; said: string };
}

/** Installs mux on `destination`, and upgrades the daemon that runs there. */
export async function installOn(
  destination: string,
  options: SshOptions,
  progress: (sent: number, total: number) => void,
): Promise<Installation> {
  using file = await Deno.open(executablePath());
  const { size } = await file.stat();
  const stream = await (await sshClient()).exec(destination, script(size), options);
  try {
    const output = new MarkedReader(stream);
    const theirs = platformOf((await output.until(PLATFORM)).rest);
    const ours = `${Deno.build.os} ${Deno.build.arch}`;
    if (theirs !== ours) {
      throw new MuxError(`${destination} is ${theirs}, and this executable is for ${ours}`, {
        hint: "put the release for that platform in ~/.local/bin there",
      });
    }
    const buffer = new Uint8Array(CHUNK_BYTES);
    let flowing = await writeAll(stream, toBytes("go\n"));
    for (let sent = 0, count; flowing && (count = await file.read(buffer));) {
      flowing = await writeAll(stream, buffer.slice(0, count));
      progress(sent += count, size);
    }
    const version = (await output.until(INSTALLED)).rest;
    const [, status, said] = /^(\d+) (?:mux: )?(.*)/.exec((await output.until(UPGRADED)).rest) ??
      [];
    return { version, upgrade: status ? { isDone: status === "0", said } : undefined };
  } finally {
    stream.close();
  }
}
