/** Builds `dist/mux` with nothing but Deno and npm's packages. */

import { bundle, BUNDLE_FOLDER } from "./bundle.ts";
import { pack } from "./pack.ts";

await bundle();
await pack(BUNDLE_FOLDER, "dist/mux");
console.log("built dist/mux");
