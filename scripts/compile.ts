/** Builds `dist/mux` with `deno compile`, for releases. Arguments, such as `--target`, go to Deno. */

import { bundle, BUNDLE_FOLDER, run, RUN_FLAGS } from "./bundle.ts";

await bundle();
await run(Deno.execPath(), [
  "compile",
  ...RUN_FLAGS,
  "--no-check",
  `--include=${BUNDLE_FOLDER}`,
  "--output=dist/mux",
  ...Deno.args,
  `${BUNDLE_FOLDER}/main.js`,
]);
