/** The single-file executable: the launcher script, followed by gzipped tar data holding Deno and a bundle. */

import { createHash } from "node:crypto";
import { basename, dirname } from "node:path";
import { HIDDEN_VARIABLES, RUN_FLAGS } from "../system/program.ts";
import { run } from "./bundle.ts";

const TAR_BLOCK = 512;

async function tar(folder: string, names: string[]): Promise<Uint8Array<ArrayBuffer>> {
  const args = ["-chf", "-", "-b", "1", "-C", folder, ...names];
  const { success, stdout } = await new Deno.Command("tar", { args, stderr: "inherit" }).output();
  if (!success) Deno.exit(1);
  return stdout;
}

function gzip(bytes: Uint8Array<ArrayBuffer>): Promise<Uint8Array> {
  return new Response(new Blob([bytes]).stream().pipeThrough(new CompressionStream("gzip")))
    .bytes();
}

/** Deno as an unterminated archive, which another can follow. Compressing it is slow, so it is kept. */
async function runtimePart(): Promise<Uint8Array> {
  const path = `dist/deno-${Deno.version.deno}-${Deno.build.target}.gz`;
  const kept = await Deno.readFile(path).catch(() => undefined);
  if (kept) return kept;
  const deno = Deno.execPath();
  if (basename(deno) !== "deno") await run("ln", ["-sf", deno, "dist/deno"]);
  const archive = await tar(basename(deno) === "deno" ? dirname(deno) : "dist", ["deno"]);
  const part = await gzip(archive.subarray(0, -2 * TAR_BLOCK));
  await Deno.writeFile(`${path}.new`, part);
  await Deno.rename(`${path}.new`, path);
  return part;
}

/** Packs the bundle in `folder` as the executable `output`. */
export async function pack(folder: string, output: string): Promise<void> {
  const names = [...Deno.readDirSync(folder)].map((entry) => entry.name).sort();
  const hash = createHash("sha256").update(`${Deno.version.deno} ${Deno.build.target}`);
  for (const name of names) hash.update(name).update(Deno.readFileSync(`${folder}/${name}`));

  const template = (await Deno.readTextFile("scripts/launcher.sh"))
    .replaceAll("@HASH@", hash.digest("hex").slice(0, 16))
    .replace("@CR@", "\r")
    .replace("@HIDDEN@", () => HIDDEN_VARIABLES.map((name) => `\${${name}+${name}}`).join(" "))
    .replace("@FLAGS@", RUN_FLAGS.join(" "));
  // The number takes the placeholder's width, so writing it does not move the archive.
  const offset = `${template.length + 1}`.padEnd("@OFFSET@".length);
  const launcher = new TextEncoder().encode(template.replace("@OFFSET@", offset));

  const parts = [launcher, await runtimePart(), await gzip(await tar(folder, names))];
  await Deno.writeFile(`${output}.new`, ReadableStream.from(parts), { mode: 0o755 });
  await Deno.rename(`${output}.new`, output);
}
