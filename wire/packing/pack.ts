/** The single-file executable: the launcher script, followed by gzipped tar data holding Deno and a bundle. */

import { MuxError } from "../../system/errors.ts";
import { namesIn, removeQuietly } from "../../system/paths.ts";
import { HIDDEN_VARIABLES, RUN_FLAGS } from "../../system/program.ts";
import { concatBytes, toBytes, toText } from "../../term/bytes.ts";
import { lastLine } from "../child.ts";

const TAR_BLOCK = 512;
/** What an unpacked folder has besides the bundle. */
const NOT_BUNDLED = ["deno", "cache"];

async function tar(folder: string, names: string[]): Promise<Uint8Array<ArrayBuffer>> {
  // bsdtar would add each file's attributes, which GNU tar warns of.
  const options = {
    args: ["-chf", "-", "--no-xattrs", "--no-acls", "-b", "1", "-C", folder, ...names],
    env: { COPYFILE_DISABLE: "1" },
  };
  const { success, stdout, stderr } = await new Deno.Command("tar", options).output();
  if (!success) throw new MuxError(`tar failed: ${lastLine(toText(stderr))}`);
  return stdout;
}

function gzip(bytes: Uint8Array<ArrayBuffer>): Promise<Uint8Array> {
  return new Response(new Blob([bytes]).stream().pipeThrough(new CompressionStream("gzip")))
    .bytes();
}

/** The file `deno` in `folder`, as an unterminated archive, which another can follow. */
export async function packRuntime(folder: string): Promise<Uint8Array> {
  return gzip((await tar(folder, ["deno"])).subarray(0, -2 * TAR_BLOCK));
}

/** The executable of the bundle in `folder`, in parts. `runtime` is from {@link packRuntime}, and `label` tells it from any other. */
export async function packExecutable(
  folder: string,
  runtime: Uint8Array,
  label: string,
): Promise<Uint8Array[]> {
  const names = namesIn(folder).filter((name) => !NOT_BUNDLED.includes(name)).sort(),
    hashed: Uint8Array[] = [toBytes(label)];
  // A compiled executable's files are not on the disk, where tar could read them.
  const copy = await Deno.makeTempDir({ prefix: "mux-bundle-" });
  try {
    for (const name of names) {
      hashed.push(toBytes(name), Deno.readFileSync(`${folder}/${name}`));
      Deno.writeFileSync(`${copy}/${name}`, hashed.at(-1)!);
    }
    const hash = await crypto.subtle.digest(
      "SHA-256",
      concatBytes(hashed) as Uint8Array<ArrayBuffer>,
    );
    const template = Deno.readTextFileSync(`${copy}/launcher.sh`)
      .replaceAll("@HASH@", new Uint8Array(hash, 0, 8).toHex())
      .replace("@CR@", "\r")
      .replace("@HIDDEN@", () => HIDDEN_VARIABLES.map((name) => `\${${name}+${name}}`).join(" "))
      .replace("@FLAGS@", RUN_FLAGS.join(" "));
    // The number takes the placeholder's width, so writing it does not move the archive.
    const offset = `${template.length + 1}`.padEnd("@OFFSET@".length);
    return [
      toBytes(template.replace("@OFFSET@", offset)),
      runtime,
      await gzip(await tar(copy, names)),
    ];
  } finally {
    removeQuietly(copy);
  }
}
