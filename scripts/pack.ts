/** Writing the single-file executable, for this platform or another. */

import { folderOf } from "../system/paths.ts";
import { packExecutable, packRuntime } from "../wire/packing/pack.ts";
import { runtimeFor } from "../wire/packing/runtime.ts";
import { DENO_VERSION, type Target } from "../wire/packing/targets.ts";
import { run } from "./common.ts";

/** Compressing Deno is slow, so it is kept. */
async function runtimePart(label: string, target: Target | undefined): Promise<Uint8Array> {
  const path = `dist/deno-${label.replace(" ", "-")}.gz`;
  const kept = await Deno.readFile(path).catch(() => undefined);
  if (kept) return kept;
  if (!target) await run("ln", ["-sf", Deno.execPath(), "dist/deno"]);
  const part = await packRuntime(target ? folderOf(await runtimeFor(target)) : "dist");
  await Deno.writeFile(`${path}.new`, part);
  await Deno.rename(`${path}.new`, path);
  return part;
}

/** Packs the bundle in `folder` as the executable `output`. With no `target`, it gets the Deno that runs this. */
export async function pack(folder: string, output: string, target?: Target): Promise<void> {
  const label = target
    ? `${DENO_VERSION} ${target.triple}`
    : `${Deno.version.deno} ${Deno.build.target}`;
  const parts = await packExecutable(folder, await runtimePart(label, target), label);
  await Deno.writeFile(`${output}.new`, ReadableStream.from(parts), { mode: 0o755 });
  await Deno.rename(`${output}.new`, output);
}
