/** Builds `dist/mux` with `deno compile`, for releases. Arguments, such as `--target`, go to Deno. */

import { removeQuietly } from "../system/paths.ts";
import { RUN_FLAGS } from "../system/program.ts";
import { bundle } from "./bundle.ts";
import { BUNDLE_FOLDER, run } from "./common.ts";

await bundle();
// Deno overwrites only an executable of its own making.
removeQuietly("dist/mux");
await run(Deno.execPath(), [
  "compile",
  ...RUN_FLAGS,
  "--no-check",
  `--include=${BUNDLE_FOLDER}`,
  "--output=dist/mux",
  ...Deno.args,
  `${BUNDLE_FOLDER}/main.js`,
]);
