/** Builds `dist/mux` with nothing but Deno and npm's packages; with `--target TARGET|all`, `dist/mux-TARGET`. */

import { reportFailure } from "../cli/report.ts";
import { MuxError } from "../system/errors.ts";
import { targetNamed, TARGETS } from "../wire/packing/targets.ts";
import { bundle } from "./bundle.ts";
import { BUNDLE_FOLDER } from "./common.ts";
import { pack } from "./pack.ts";

const [flag, target, ...rest] = Deno.args.flatMap((word) => word.split("="));
if (flag !== undefined && (flag !== "--target" || !target || rest.length > 0)) {
  console.error("usage: deno task build [--target TARGET|all]");
  Deno.exit(2);
}

try {
  const names = target === "all" ? TARGETS.map(({ triple }) => triple) : [target];
  const targets = names.map((name) => name === undefined ? undefined : targetNamed(name));
  await bundle();
  for (const [i, name] of names.entries()) {
    const output = name === undefined ? "dist/mux" : `dist/mux-${name}`;
    await pack(BUNDLE_FOLDER, output, targets[i]);
    console.log(`built ${output}`);
  }
} catch (error) {
  if (!(error instanceof MuxError)) throw error;
  reportFailure(error);
  Deno.exit(error.status);
}
